package diagnose

import (
	"context"
	"fmt"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// A first-time cost gives one look a process. These bound the looking.
	freshCap       = 15 * time.Second
	freshProcesses = 20
	// freshCPU is how many of those processes take a CPU profile, before a lack
	// of samples is taken to mean anything.
	freshCPU = 2
	// freshShare is how much of its excess those few samples must account for.
	freshShare = 1.0 / 3
	// A spike that the machine made worse is still the game's if remainsShare of it comes
	// back in a loop, and that doubles the tick.
	remainsShare = 0.1
)

// freshRuns is what profiling a tick's first execution has brought so far.
type freshRuns struct {
	looped
	processes, cameBack int
	last                int64         // the time of the tick in the last process
	wallTime            time.Duration // under the wall profiler
}

// firstTime profiles a tick whose excess a loop does not show, in one fresh
// process after another.
func (p *profiler) firstTime(ctx context.Context, c *profiledCase) error {
	var runs freshRuns
	kind, start := superpause.FineCPU, time.Now()
	for {
		if err := p.runFresh(ctx, c, kind, &runs); err != nil {
			return err
		}
		// What no replay has confirmed must come back every time.
		if p.unconfirmed && runs.processes <= budget.Quorum && runs.cameBack < runs.processes {
			if excess := c.loopExcess(); excess > max(float64(c.Rest), remainsShare*float64(c.Excess)) {
				c.Evidence += fmt.Sprintf("; %s of its excess comes back, and the rest was the machine's", wording.Duration(int64(excess)))
				c.Excess = int64(excess)
				return p.untilFirm(ctx, c, false)
			}
			c.Clear(c.goneEvidence(runs))
			return nil
		}
		// Only a busy machine can delay the same step in every replay.
		if runs.processes == budget.Quorum && runs.cameBack == 0 && !c.Suspect && analysis.Contended(p.Figures) {
			c.Clear(c.goneEvidence(runs))
			return nil
		}
		f := c.weigh(runs.cpu, runs.wall)
		enough := freshShare * float64(c.Excess)
		// Work on other threads says nothing of where the tick waited for it.
		found := f.Firm && f.Totals.Excess > enough && (!f.delegated || f.waits.Firm)
		hopeless := c.unsampled() && f.cause != result.CauseBlocked || runs.cameBack == 0 && !c.Suspect
		if runs.processes > freshCPU && (found || hopeless) || runs.processes == freshProcesses || runs.processes > 1 && time.Since(start) > freshCap {
			runs.elapsed = time.Since(start)
			return p.concludeFresh(ctx, c, f, runs)
		}
		// What takes time but no processor time is waiting.
		kind = superpause.FineCPU
		if runs.processes >= freshCPU && (f.delegated || c.computing(runs.cpu).Totals.Excess < enough) && f.cause != result.CauseGC &&
			(runs.wall.Profile == nil || f.waits.Totals.Excess > 0 || f.delegated || runs.processes%2 == 0) {
			kind = superpause.Wall
		}
	}
}

func (c *profiledCase) goneEvidence(runs freshRuns) string {
	return fmt.Sprintf("it does not come back: the tick now takes %s in a fresh process and %s in a loop",
		wording.Duration(runs.last), wording.Duration(c.slow.median))
}

func (p *profiler) runFresh(ctx context.Context, c *profiledCase, kind superpause.Kind, runs *freshRuns) error {
	into := &runs.cpu
	if kind == superpause.Wall {
		into = &runs.wall
	}
	played, err := p.profileFresh(ctx, kind, c.Tick, c.Tick, into)
	if err != nil {
		return err
	}
	runs.processes, runs.last = runs.processes+1, played.last
	excess, limit := played.last-min(c.slow.median, c.Rest), p.Figures.Settings.Budget
	// What breaks the budget by itself is the game's, however much a busy machine added to it.
	if runs.processes == 1 && limit > 0 && busyShare*float64(excess) > float64(limit) && float64(excess) < ComesBack*float64(c.Excess) && analysis.Contended(p.Figures) {
		c.Excess = excess
	}
	if float64(excess) >= ComesBack*float64(c.Excess) {
		runs.cameBack++
	}
	if kind == superpause.Wall {
		runs.wallTime += played.profiled
	} else {
		runs.kernel.Add(played.kernel)
	}
	return nil
}

// concludeFresh gives the incident the cause that fresh processes show, and their
// profiles in place of the loop's.
func (p *profiler) concludeFresh(ctx context.Context, c *profiledCase, f finding, runs freshRuns) error {
	if c.Ordinary == c.Tick {
		c.Ordinary, c.Usual = -1, nil // the usual steps were in the loop
	}
	c.slow = &looped{tick: c.Tick, cpu: runs.cpu, wall: c.slow.wall, median: c.slow.median, steps: c.slow.steps, elapsed: c.slow.elapsed + runs.elapsed, kernel: runs.kernel}
	if runs.wall.Profile != nil {
		c.slow.wall = runs.wall
	}
	enough := freshShare * float64(c.Excess)
	c.Cause, c.Loop = result.CauseUnknown, new(result.Loop)
	c.Evidence += "; a loop does not show it, so it was profiled in " + wording.Count(runs.processes, "fresh process")
	switch {
	case runs.cameBack == 0 && !c.Suspect:
		c.Evidence += ", where it did not come back"
		return nil
	case c.concludeJIT(f, runs.cpu):
		return nil
	case f.cause == result.CauseGC && !c.Repeats():
		c.Evidence += ", where most of the excess is garbage collection"
		return p.allocationSites(ctx, c)
	case f.cause == result.CauseBlocked && f.Totals.Excess > enough || f.delegated && f.Totals.Excess > enough:
		c.name(f.waits, c.Excess)
		how := ", where it waits, in a sleep, a lock or I/O"
		if f.delegated {
			how = ", where it waits for work on the game's own threads"
		}
		c.Cause, c.Evidence = result.CauseBlocked, c.Evidence+how
		c.findHolder(f, int64(float64(runs.wallTime)/max(1, runs.wall.Iterations)))
		// A short wait has few samples by the wall clock, and more of processor time.
		holder := f.beside
		if f.delegated {
			holder = f.Culprit
		}
		if c.Holder == "" && holder.Firm && float64(holder.Excess) > enough && (f.delegated || c.onLock(runs.wall, f.waits.Totals.Excess)) {
			c.Holder, c.HolderFile, c.HolderLine = holder.Function, holder.File, holder.Line
		}
		return nil
	}
	named := f.Function != "" && f.Totals.Excess > enough && (f.Firm || 2*runs.cameBack > runs.processes && !c.Repeats())
	if named {
		c.name(f.Culprit, c.Excess)
	}
	_, inZone := grownZone(p.Figures, c.Case)
	inKernel := c.noteKernel(float64(c.Excess), 0)
	if !named && inKernel && f.Firm {
		loop := *c.Loop
		c.name(f.Culprit, c.Excess-loop.Kernel)
		c.Loop.Kernel, c.Loop.PageFaults = loop.Kernel, loop.PageFaults
	}
	switch {
	case c.Function == "" && c.Loop.PageFaults == 0 && (!inZone || !c.unsampled()):
		c.Evidence += ", whose profiles do not show why"
	case c.Repeats() || c.Period > 0 && !c.SeldomHeavy():
		c.Cause = result.CauseCode // it is paid again and again
	default:
		c.Cause = result.CauseFirstTime
	}
	return nil
}
