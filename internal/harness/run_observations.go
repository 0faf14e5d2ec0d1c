package harness

import (
	"fmt"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/wording"
)

// observationNotices says what a settled process left out of its observations.
// The words hold no counts of values, so that a sweep's variants share them.
func observationNotices(p *child.Process) (notices []string) {
	if p.DroppedObservations > 0 {
		notices = append(notices, fmt.Sprintf("the game observes more than %d names, and only the first %[1]d are kept: use a fixed set of names", engine.MaxObservations))
	}
	var spoiled []string
	for _, o := range p.Observations {
		if o.Ignored > 0 {
			spoiled = append(spoiled, o.Name)
		}
	}
	if len(spoiled) == 0 {
		return notices
	}
	names := fmt.Sprintf("%.40q", spoiled[0])
	if len(spoiled) > 1 {
		names += " and " + wording.Count(len(spoiled)-1, "other name")
	}
	return append(notices, "the game observed NaN, an infinity or a value beyond ±1e290 under "+names+": the figures leave those out")
}
