package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// A zone explains an excess only if it grew by at least one part in so many
	// of it. Zones seldom cover all of a game.
	zoneParts = 4
	// Zones around the guilty one grow as much as it does, but take longer. Any
	// that grew by this share of the most is taken for one of that nest.
	nestedShare = 2.0 / 3
)

// grownZone is the evidence of a tick whose function has no name. found says
// whether a zone holds the excess.
func grownZone(figures *result.Result, c *analysis.Case) (evidence string, found bool) {
	type zone struct {
		name       string
		time, grew int64
	}
	var zones []zone
	var most int64
	for _, z := range figures.Zones {
		times := budget.EvidenceOf(figures, "zone."+z.Name)
		if times.RunsTo(0) == 0 {
			continue
		}
		grew := times.Best(c.Tick)
		if c.HasOrdinaryTick() {
			grew -= times.Best(c.Ordinary)
		}
		zones, most = append(zones, zone{z.Name, times.Best(c.Tick), grew}), max(most, grew)
	}
	if most <= max(0, c.Excess/zoneParts) {
		return "; no zone holds the excess", false
	}
	zones = slices.DeleteFunc(zones, func(z zone) bool { return float64(z.grew) < nestedShare*float64(most) })
	z := slices.MinFunc(zones, func(a, b zone) int { return cmp.Compare(a.time, b.time) })
	if !c.HasOrdinaryTick() {
		return fmt.Sprintf("; zone %s takes %s", z.name, wording.Duration(z.time)), true
	}
	return fmt.Sprintf("; zone %s grew most, by %s", z.name, wording.Duration(z.grew)), true
}
