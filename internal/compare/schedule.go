package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// namedOrderings is as many as fit a reason.
const namedOrderings = 3

// lostParallelism explains a slower tick whose tasks, saves and restore take no longer,
// by what has changed in its graph. It returns "" for any other.
func lostParallelism(c *result.Comparison, base, head *timing.Layout) string {
	var grew float64
	for _, change := range c.Changes[1:] {
		grew += growth(change)
	}
	if len(c.Spikes) > 0 || grew >= majority*growth(c.Changes[0]) {
		return ""
	}
	was := orderings(base)
	added := slices.DeleteFunc(orderings(head), func(o string) bool { return slices.Contains(was, o) })
	if len(added) == 0 {
		return ""
	}
	return ": the tasks take no longer, but now " + strings.Join(added[:min(len(added), namedOrderings)], ", and ")
}

// orderings words all that keeps a pass's calls from running side by side.
func orderings(l *timing.Layout) (all []string) {
	for _, e := range l.Edges[timing.Render] {
		all = append(all, fmt.Sprintf("%s runs after %s", l.Tasks[e.To].Name, l.Tasks[e.From].Name))
	}
	for _, task := range l.Tasks {
		all = append(all, fmt.Sprintf("%s runs in %s", task.Name, wording.Count(task.Chunks, "piece")))
	}
	return all
}

// growth is what a quantity adds to a tick, in nanoseconds.
func growth(c result.Change) float64 {
	if c.Base == 0 || c.Head == 0 {
		return float64(c.Head - c.Base)
	}
	return float64(c.Base) * c.Change
}
