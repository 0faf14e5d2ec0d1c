package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// A game has grown if its first ticks of the same depth took under grownShare of
	// the time. Less growth could be the machine's drift.
	grownShare = 2.0 / 3
	// A wait for a core is too small to mention below waitShare of the excess.
	waitShare = 0.1
)

// wholeTick makes a case in which no one step is to blame.
func wholeTick(tick int) *Case {
	return &Case{Incident: result.Incident{Ticks: []int{tick}, Tick: tick, Cause: result.CauseCode}, Ordinary: -1}
}

// Slowest makes a case of the whole of the slowest tick.
func (f *Finder) Slowest() *Case {
	return f.finish(wholeTick(slices.Index(f.floor, slices.Max(f.floor))))
}

func (f *Finder) sustained(ticks []int) *Case {
	c := wholeTick(f.typical(ticks))
	c.Ticks, c.Cause, c.Excess = ticks, result.CauseSustained, max(0, f.floor[c.Tick]-f.budget)
	c.Evidence = "no one frame stands out"
	if c.Excess == 0 {
		c.Evidence += ": the game sits on its budget, and any delay takes a tick over"
	}
	// If the game was once well within its budget, what grew is the answer.
	var early []int
	for tick := 0; tick < c.Tick && len(early) < f.costs.near; tick++ {
		if f.res.Series[tick].Depth == f.res.Series[c.Tick].Depth {
			early = append(early, tick)
		}
	}
	if len(early) > 0 {
		if tick := f.typical(early[:(len(early)+1)/2]); f.floor[tick] < min(f.budget, share(f.floor[c.Tick], grownShare)) {
			c.Ordinary, c.Excess = tick, f.floor[c.Tick]-f.floor[tick]
			c.Evidence += fmt.Sprintf("; it has grown from %s at tick %d", wording.Duration(f.floor[tick]), tick)
		}
	}
	return c
}

func (f *Finder) worst(ticks []int) int {
	return slices.MaxFunc(ticks, func(a, b int) int { return cmp.Compare(f.res.Series[a].Total, f.res.Series[b].Total) })
}

// unknown makes a case of ticks that are slow in every run, each time in other steps.
func (f *Finder) unknown(ticks []int) *Case {
	c := wholeTick(slices.MaxFunc(ticks, func(a, b int) int { return cmp.Compare(f.evidence.Best(a), f.evidence.Best(b)) }))
	c.Ticks, c.Cause, c.Weight, c.Rest = ticks, result.CauseUnknown, f.evidence.Best(c.Tick), f.floor[c.Tick]
	c.Excess = max(0, c.Weight-c.Rest)
	c.Evidence = "the tick was slow in the replays too, but not in the same steps" + f.waitedForCore(c)
	return c
}

func (f *Finder) machine(ticks []int) *Case {
	c := wholeTick(f.worst(ticks))
	c.Ticks, c.Cause = ticks, result.CauseMachine
	best := f.evidence.Best(c.Tick)
	c.Rest = min(best, f.floor[c.Tick])
	c.Excess = f.finish(c).Worst - c.Rest
	c.Evidence = fmt.Sprintf("tick %d took %s, and as little as %s in %s", c.Tick, wording.Duration(c.Worst),
		wording.Duration(best), wording.Count(len(f.res.Replays), "replay")) + f.waitedForCore(c)
	return c
}

func (f *Finder) waitedForCore(c *Case) string {
	// Throttling is told by its own name.
	if t := f.res.Series[c.Tick]; t.Throttled == 0 && t.RunQueue > share(c.Excess, waitShare) {
		return fmt.Sprintf("; its threads waited %s for a core", wording.Duration(t.RunQueue))
	}
	return ""
}
