package straight

import (
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine/zonesink"
)

// zoneTimer charges time to the innermost zone that is open.
type zoneTimer struct {
	open  []string
	since time.Duration
	spent map[string]time.Duration

	// A library's zones come when its step is over, innermost first, on the wall clock.
	names     []string
	outermost []zonesink.Zone // so far
}

func (z *zoneTimer) charge() {
	now := threadTime()
	if len(z.open) > 0 {
		z.spent[z.open[len(z.open)-1]] += now - z.since
	}
	z.since = now
}

func (z *zoneTimer) begin(name string) (id int) {
	z.charge()
	z.open = append(z.open, name)
	return len(z.open) - 1
}

func (z *zoneTimer) end(id int) {
	z.charge()
	z.open = z.open[:id]
}

// ZoneID, AddZone and NeedsThreads make z a [zonesink.Sink].
func (z *zoneTimer) ZoneID(name string) int32 {
	if !slices.Contains(z.names, name) {
		z.names = append(z.names, name)
	}
	return int32(slices.Index(z.names, name))
}

func (z *zoneTimer) AddZone(zone zonesink.Zone) {
	own := zone.End - zone.Start
	for n := len(z.outermost); n > 0 && z.outermost[n-1].Start >= zone.Start; n-- {
		own -= z.outermost[n-1].End - z.outermost[n-1].Start
		z.outermost = z.outermost[:n-1]
	}
	z.outermost = append(z.outermost, zone)
	z.spent[z.names[zone.ID]] += time.Duration(own)
}

func (z *zoneTimer) NeedsThreads() bool { return false }
