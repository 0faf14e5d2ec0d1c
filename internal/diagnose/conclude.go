package diagnose

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// mentionShare is the part of an excess from which the collector, the kernel or
	// another thread is worth a mention.
	mentionShare = 0.3
	// The costliest task of a game that has many has leastTaskShare of its tick.
	leastTaskShare = 0.05
	// faultTime is about the least that a page fault costs, with the page's clearing.
	faultTime = 500 * time.Nanosecond
	// Fewer page faults than leastFaults could be the profiler's own.
	leastFaults = 100
)

// conclude gives the incident the cause, culprit and evidence that its loop shows.
func (c *profiledCase) conclude(f finding) {
	if len(c.Heavy) == 0 {
		c.concludeWhole(f)
		return
	}
	c.name(f.Culprit, c.Excess)
	c.Cause, c.delegated = result.CauseCode, f.delegated
	switch {
	case f.cause == result.CauseBlocked:
		c.Cause = f.cause
		c.Evidence += "; in a loop it waits, in a sleep, a lock or I/O"
		c.findHolder(f, c.slow.median)
		return
	case f.delegated:
		c.Evidence += "; in a loop the excess is processor time on the game's own threads"
		if f.waits.Firm {
			c.Evidence += ", which the tick waits for in " + path.Base(wording.Function(f.waits.Function))
		}
	case c.unsampled():
		c.Evidence += "; it repeats in a loop, but its processor time could not be sampled"
	case f.Totals.Excess <= 0 && !c.slow.kernel.Hidden:
		c.name(superpause.Culprit{}, 0)
		c.Cause, c.Evidence = result.CauseUnknown, c.Evidence+"; it repeats in a loop, whose profiles do not show why"
	default:
		c.Evidence += "; in a loop the excess is processor time"
	}
	// A frame that sets the collector off is still the thing to fix.
	if f.collecting >= mentionShare {
		c.Evidence += fmt.Sprintf(", about %.0f%% of it in collecting its garbage", 100*f.collecting)
	}
	var rest float64
	if c.ordinary.steps == nil {
		rest = max(0, float64(c.slow.median)-c.loopExcess())
	}
	c.noteKernel(c.loopExcess(), rest)
}

// concludeWhole lists the largest costs of a tick in which no step stands out,
// whatever grew.
func (c *profiledCase) concludeWhole(f finding) {
	whole, culprit := blame(&c.slow.cpu, nil), f.Culprit
	if f.cause == result.CauseBlocked {
		whole = blame(only(c.slow.wall, func(s superpause.Sample) bool { return !s.Beside() }), nil)
		c.Evidence += "; most of it is spent waiting"
	}
	// With nothing to compare with, the function to name is the costliest task's.
	if c.ordinary.steps == nil && f.cause != result.CauseBlocked && !f.delegated {
		inTask := blame(only(c.slow.cpu, func(s superpause.Sample) bool { return inStep(s) && s.Label("task") == c.Task }), nil)
		if inTask.Function != "" && inTask.Totals.Excess >= leastTaskShare*whole.Totals.Excess {
			culprit = inTask
		} else if culprit.Task != "" && culprit.Task != c.Task && inTask.Totals.Excess < whole.Totals.Excess {
			c.Task, c.Phase = culprit.Task, "" // a stall in the one run chose the other
		}
	}
	// What grew by chance, while the tick as a whole did not, is not the answer.
	if culprit.Totals.Excess <= 0 {
		culprit = superpause.Culprit{}
	}
	if culprit.Function == "" && c.ordinary.steps != nil && !c.unsampled() {
		c.Evidence += "; a loop does not show what grew"
	}
	culprit.Chain = scaledChain(culprit.Chain, min(1, culprit.Totals.Excess/max(1, whole.Totals.Excess)))
	if c.Excess == 0 && c.Cause != result.CauseSustained {
		c.Rest = min(c.Rest, c.slow.median) // with no replays, the loop may be its best time
	}
	culprit.Costs, culprit.Totals = whole.Costs, whole.Totals
	c.name(culprit, c.Excess+c.Rest)
	if f.cause == result.CauseBlocked {
		c.findHolder(f, c.slow.median)
	} else {
		c.noteKernel(float64(c.slow.median-c.ordinary.median), 0)
	}
}

// concludeUnexplained looks at a tick that is slow in other steps each time. Only a
// wait, which can fall anywhere, is to be told from such a tick's usual work.
func (c *profiledCase) concludeUnexplained(f finding) {
	c.Loop = new(result.Loop)
	if f.waits.Firm && f.waits.Totals.Excess >= majority*float64(c.Excess) {
		c.name(f.waits, c.Excess)
		c.Cause, c.Evidence = result.CauseBlocked, c.Evidence+"; in a loop it waits, in a sleep, a lock or I/O"
		c.findHolder(f, c.slow.median)
		return
	}
	c.Evidence += "; a loop does not show why"
}

// name gives the incident its culprit. A profile is of another moment than the
// measurement, and slows the game, so only its shares are used: of whole.
func (c *profiledCase) name(culprit superpause.Culprit, whole int64) {
	c.Function, c.File, c.Line, c.Stack, c.Chain = culprit.Function, culprit.File, culprit.Line, culprit.Stack, withSource(culprit.Chain)
	c.Event, c.Loop, c.unnamed = culprit.Event, &result.Loop{Firm: culprit.Firm}, culprit.Unnamed
	var listed float64
	for _, cost := range culprit.Costs {
		listed += float64(cost.Time)
	}
	c.Costs = slices.Clone(culprit.Costs)
	for i, cost := range c.Costs {
		c.Costs[i].Time = int64(float64(cost.Time) * float64(whole) / max(1, listed, culprit.Totals.Excess))
	}
}

// scaledChain makes shares of a part into shares of the whole.
func scaledChain(chain []result.Link, part float64) []result.Link {
	for i := range chain {
		chain[i].Share *= part
		for j := range chain[i].Source {
			chain[i].Source[j].Share *= part
		}
	}
	return chain
}

// findHolder says what the game's other threads did while the tick waited: what
// they do not do in an ordinary tick or, if the wait is for a lock, whatever they
// ran. length is that of one iteration of the wall profile.
func (c *profiledCase) findHolder(f finding, length int64) {
	waiting := f.waits.Totals.Excess
	running := func(s superpause.Sample) bool { return s.Beside() && !s.Blocked() }
	var holder superpause.Culprit
	if c.ordinary.steps != nil {
		holder = c.busier(c.slow.wall, c.ordinary.wall, length, superpause.Sample.Beside)
	}
	if float64(holder.Excess) < mentionShare*waiting && c.onLock(c.slow.wall, waiting) {
		holder = blame(only(c.slow.wall, running), nil)
		holder.Excess = time.Duration(holder.Totals.Excess)
	}
	if float64(holder.Excess) >= mentionShare*waiting {
		c.Holder, c.HolderFile, c.HolderLine = holder.Function, holder.File, holder.Line
	}
}

// noteKernel says so if page faults or the kernel are much of an excess, and if the
// sampler did not see that. They are counted for whole ticks, so with no ordinary tick
// to take off, only what the rest of the tick has no room for is known to be the excess.
func (c *profiledCase) noteKernel(excess, rest float64) bool {
	per := func(l *looped) (faults, kernel float64) {
		n := max(1, l.cpu.Iterations)
		return float64(l.kernel.PageFaults) / n, float64(l.kernel.Time) / n
	}
	faults, kernel := per(c.slow)
	usualFaults, usualKernel := per(c.ordinary)
	faults, kernel = faults-usualFaults, kernel-usualKernel
	// The kernel's time is counted in its own ticks, so a short profile may have none.
	inKernel := (max(kernel, faults*float64(faultTime)) - rest) / max(1, excess)
	if inKernel < mentionShare || excess <= 0 {
		return false
	}
	whole := c.Excess
	if len(c.Heavy) == 0 && c.ordinary.steps == nil {
		whole += c.Rest
	}
	c.Loop.Kernel = int64(min(1, inKernel) * float64(whole))
	c.Evidence += fmt.Sprintf("; about %s of it is in the kernel", wording.Duration(c.Loop.Kernel))
	if faults >= leastFaults {
		c.Loop.PageFaults = int64(faults)
		c.Evidence += fmt.Sprintf(", with %s, as when memory is touched for the first time", wording.Count(int(faults), "page fault"))
	}
	if c.slow.kernel.Hidden && !c.unsampled() {
		c.Evidence += "; that time is hidden from the sampler (it takes kernel.perf_event_paranoid=1 or less), so any function is named from the rest"
	}
	return true
}
