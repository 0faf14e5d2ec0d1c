package diagnose

import (
	"cmp"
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
	// loopCap bounds the looping for one incident, its ordinary tick included.
	loopCap = 3300 * time.Millisecond
	// A first-time cost gives one look a process. These bound the looking.
	freshCap       = 15 * time.Second
	freshProcesses = 20
	// freshCPU is how many of those processes take a CPU profile, before a lack
	// of samples is taken to mean anything.
	freshCPU = 2
	// freshShare is how much of its excess those few samples must account for.
	freshShare = 1.0 / 3
	// ComesBack is the share of its excess that a spike must show again. A loop's
	// warm caches take off some of a real one.
	ComesBack = 0.4
	// confirmShare is the part of a tick from which confirmation tasks are
	// looped too. They act on the world, so they are left out where they can be.
	confirmShare = 0.25
	// gcLeadUp is how many ticks before a collection are taken to have fed it: a
	// second's worth at the usual rate.
	gcLeadUp = 60
)

// profiler super-pauses cases, to find the cause and the culprit of each.
type profiler struct {
	seeker
	live     Live
	ordinary *looped // the last one, which the next case may share
	// unconfirmed says that no replay has shown the spike to be the game's.
	unconfirmed bool
}

// profile completes the incident of a case.
func (p *profiler) profile(ctx context.Context, timed *analysis.Case) error {
	c := &profiledCase{Case: timed, slow: &looped{tick: timed.Tick, confirm: needsConfirmation(p.Figures, timed)}, ordinary: new(looped)}
	live := p.useLive(c)
	if err := p.loopOrdinary(ctx, c); err != nil {
		return err
	}
	if !live {
		for _, kind := range []superpause.Kind{superpause.CPU, superpause.Wall} {
			if err := p.loop(ctx, c.slow, kind, Round); err != nil {
				return err
			}
		}
	}
	var err error
	switch {
	case c.Cause == result.CauseGC:
	case len(c.Heavy) > 0 && c.loopExcess() < ComesBack*float64(c.Excess):
		err = p.firstTime(ctx, c)
	default:
		err = p.untilFirm(ctx, c, live)
	}
	if err == nil && c.Cause == result.CauseGC {
		err = p.allocationSites(ctx, c)
	}
	if err != nil {
		return err
	}
	if c.Cause != result.CauseMachine && (c.unsampled() && c.Function == "" || c.unnamed) {
		c.Evidence += grownZone(p.Figures, c.Case)
	}
	NoteHints(p.Notes, &c.slow.cpu, &c.slow.wall)
	return p.writeProfiles(c)
}

// needsConfirmation reports whether a case cannot be understood without looping
// its confirmation tasks.
func needsConfirmation(figures *result.Result, c *analysis.Case) bool {
	tick := figures.Series[c.Tick]
	return c.Phase == result.PhaseConfirm || len(c.Heavy) == 0 && float64(tick.Confirm) > confirmShare*float64(tick.Total)
}

// useLive makes a tick that was looped live the incident's tick.
func (p *profiler) useLive(c *profiledCase) bool {
	for _, tick := range c.Ticks {
		if p.live[tick] == nil || c.slow.confirm {
			continue
		}
		heavy := p.Steps.Matching(tick, c.Heavy)
		if len(heavy) > 0 || len(c.Heavy) == 0 {
			c.slow, c.Tick, c.Heavy = p.live[tick], tick, heavy
			if len(heavy) > 0 {
				c.Phase = heavy[0].Phase.Name()
			}
			return true
		}
	}
	return false
}

func (p *profiler) loopOrdinary(ctx context.Context, c *profiledCase) error {
	if c.Ordinary < 0 {
		return nil
	}
	if p.ordinary == nil || p.ordinary.tick != c.Ordinary || p.ordinary.confirm != c.slow.confirm {
		// It is looped only once, so its CPU profile must match several of the
		// slow tick's. It hardly waits, so a short wall profile will do.
		const cpuTime, wallTime = 2 * Round, Round / 2
		l := &looped{tick: c.Ordinary, confirm: c.slow.confirm}
		if err := p.loop(ctx, l, superpause.CPU, cpuTime); err != nil {
			return err
		}
		if err := p.loop(ctx, l, superpause.Wall, wallTime); err != nil {
			return err
		}
		p.ordinary = l
	}
	c.ordinary = p.ordinary
	for _, step := range c.Heavy {
		c.usual = append(c.usual, p.Steps.In(c.Ordinary, step.Phase))
	}
	return nil
}

// untilFirm loops on until two rounds in a row name the same function beyond
// doubt, or time is up.
func (p *profiler) untilFirm(ctx context.Context, c *profiledCase, live bool) error {
	var last string
	for {
		cause, culprit := c.cause(c.slow.cpu, c.slow.wall)
		spent := c.slow.elapsed + c.ordinary.elapsed
		hopeless := c.unsampled() && cause != result.CauseBlocked
		if live || hopeless || cause == result.CauseGC || culprit.Firm && culprit.Function == last || spent+Round > loopCap {
			c.conclude(cause, culprit)
			return nil
		}
		last = culprit.Function
		kind := superpause.CPU
		if cause == result.CauseBlocked {
			kind = superpause.Wall
		}
		if err := p.loop(ctx, c.slow, kind, Round); err != nil {
			return err
		}
	}
}

// firstTime profiles the tick's first execution in one fresh process after
// another.
func (p *profiler) firstTime(ctx context.Context, c *profiledCase) error {
	var cpu, wall superpause.Capture
	kind, into, start := superpause.CPU, &cpu, time.Now()
	for n := 1; ; n++ {
		took, err := p.profileFresh(ctx, kind, c.Tick, c.Tick, into)
		if err != nil {
			return err
		}
		if p.unconfirmed && n <= budget.Quorum && float64(took-c.slow.median) < ComesBack*float64(c.Excess) {
			c.Cause, c.Frame, c.Task, c.Phase, c.Loop = result.CauseMachine, nil, "", "", new(result.Loop)
			c.Evidence = fmt.Sprintf("it does not come back: the tick now takes %s in a fresh process and %s in a loop",
				wording.Duration(took), wording.Duration(c.slow.median))
			return nil
		}
		cause, culprit := c.cause(cpu, wall)
		found := culprit.Firm && culprit.Totals.Excess > freshShare*float64(c.Excess)
		hopeless := c.unsampled() && cause != result.CauseBlocked
		if n > freshCPU && (found || hopeless) || n == freshProcesses || n > 1 && time.Since(start) > freshCap {
			c.name(culprit)
			c.Cause = result.CauseFirstTime
			c.Evidence = fmt.Sprintf("it comes back in every fresh process, but in a loop the tick takes %s; profiled in %s",
				wording.Duration(c.slow.median), wording.Count(n, "process"))
			if cause == result.CauseGC {
				c.Cause, c.Evidence = cause, c.Evidence+", where most of the excess is garbage collection"
			}
			break
		}
		// What takes time but no processor time is waiting.
		if n >= freshCPU && c.computing(cpu).Totals.Excess < freshShare*float64(c.Excess) && cause != result.CauseGC {
			kind, into = superpause.Wall, &wall
		}
	}
	c.slow.cpu, c.slow.elapsed = cpu, c.slow.elapsed+time.Since(start)
	if wall.Profile != nil {
		c.slow.wall = wall
	}
	return nil
}

// allocationSites names what feeds the collector: in the heavy frame's tick,
// or else in the ticks that lead up to the slow one.
func (p *profiler) allocationSites(ctx context.Context, c *profiledCase) error {
	first := c.Tick
	if !c.Repeats() {
		first = max(0, c.Tick-gcLeadUp)
	}
	if _, err := p.profileFresh(ctx, superpause.Heap, first, c.Tick, &c.heap); err != nil {
		return err
	}
	sites := blame(&c.heap, nil)
	for i, site := range sites.Costs {
		sites.Costs[i].Bytes, sites.Costs[i].Time = site.Time, 0
	}
	if forced := c.waiting(c.slow.wall, func(s superpause.Sample) bool { return s.Calls("runtime.GC") }); forced.Function != "" {
		forced.Costs = sites.Costs
		c.name(forced)
		c.Evidence += "; the game calls runtime.GC"
		return nil
	}
	c.name(sites)
	c.Evidence += fmt.Sprintf("; the game allocates %s a tick", wording.Bytes(int64(sites.Totals.Excess)))
	return nil
}

// writeProfiles also notes the loop's figures.
func (p *profiler) writeProfiles(c *profiledCase) (err error) {
	c.Chain = withSource(c.Chain)
	loop := c.Loop
	loop.Iterations, loop.Median = int(c.slow.cpu.Iterations), c.slow.median
	loop.Elapsed = int64(c.slow.elapsed + c.ordinary.elapsed)
	var diff []byte
	if c.ordinary.steps != nil {
		loop.OrdinaryTick, loop.OrdinaryMedian = &c.Ordinary, c.ordinary.median
		slow, ordinary := &c.slow.cpu, &c.ordinary.cpu
		if c.Cause == result.CauseBlocked {
			slow, ordinary = &c.slow.wall, &c.ordinary.wall
		}
		if diff, err = superpause.Diff(slow, ordinary); err != nil {
			return err
		}
	}
	name := fmt.Sprintf("tick-%d", c.Tick)
	if c.Frame != nil {
		name += fmt.Sprintf("-frame-%d", *c.Frame)
	}
	write := func(kind string, profile []byte) string {
		path, failed := p.Profiles.Write(name+"-"+kind, profile)
		err = cmp.Or(err, failed)
		return path
	}
	c.CPUProfile, c.WallProfile = write("cpu", c.slow.cpu.Profile), write("wall", c.slow.wall.Profile)
	c.DiffProfile, c.HeapProfile = write("diff", diff), write("heap", c.heap.Profile)
	return err
}
