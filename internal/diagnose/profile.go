package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// ComesBack is the share of its excess that a spike must show again. A loop's
	// warm caches take off some of a real one.
	ComesBack = 0.4
	// confirmShare is the part of a tick from which confirmation tasks are
	// looped too. They act on the world, so they are left out where they can be.
	confirmShare = 0.25
	// busyShare is the part of a thread's own time that counts on a busy machine, whose
	// shared caches and cores slow it even while it runs.
	busyShare = 0.7
	// Steps are alike if they differ by under alikeShare. One of less than
	// 1/alikeDivisor of its tick says too little of the machine's speed.
	alikeShare, alikeDivisor = 0.25, 50
)

const busyEvidence = "the tick was over in every run, but on a machine so busy that waiting for a core may explain it"

// profiler super-pauses cases, to find the cause and the culprit of each.
type profiler struct {
	seeker
	live     Live
	round    time.Duration // of looping
	ordinary *looped       // the last one, which the next case may share
	// unconfirmed says that no replay has shown the spike to be the game's.
	unconfirmed bool
	// blameless says that the tick is only the slowest, and no incident.
	blameless bool
	profiled  map[*analysis.Case]*profiledCase
	// joined has, for a case that others were joined to, each as it was.
	joined map[*analysis.Case][]analysis.Case
	// matching is the time spent on finding which cases have the same culprit.
	matching time.Duration
}

func newProfiler(m job.Measured, live Live) *profiler {
	return &profiler{seeker: seeker{Measured: m, quick: true}, live: live, round: Round, profiled: map[*analysis.Case]*profiledCase{}, joined: map[*analysis.Case][]analysis.Case{}}
}

func (p *profiler) begin(timed *analysis.Case) *profiledCase {
	return &profiledCase{Case: timed, origin: p.Figures.Settings.FrameOf(0), slow: &looped{tick: timed.Tick, confirm: needsConfirmation(p.Figures, timed)}, ordinary: new(looped)}
}

// profile completes the incident of a case.
func (p *profiler) profile(ctx context.Context, timed *analysis.Case) error {
	c := p.begin(timed)
	live := p.useLive(c)
	if err := p.loopOrdinary(ctx, c); err != nil {
		return err
	}
	if !live {
		if err := p.firstRounds(ctx, c); err != nil {
			return err
		}
	}
	var err error
	switch {
	case c.Cause == result.CauseGC && p.slowBetweenCollections(c):
		c.Cause, c.Evidence = result.CauseSustained, "the collector was at work in these ticks, but a loop shows the game's own work to be over budget"
		c.Rest = p.Figures.Settings.Budget
		c.Excess = c.slow.better() - c.Rest
		err = p.untilFirm(ctx, c, live)
	case c.Cause == result.CauseGC:
		err = p.allocationSites(ctx, c)
	case len(c.Heavy) == 0 && c.Cause == result.CauseUnknown:
		c.concludeUnexplained(c.weigh(c.slow.cpu, c.slow.wall))
	case len(c.Heavy) == 0 || c.loopExcess() >= ComesBack*float64(c.Excess) && !p.loopsInCollection(c) || p.overWhenWarm(c):
		err = p.untilFirm(ctx, c, live)
	case p.isLongCollection(c):
		c.DropFrame()
		c.Evidence = "the garbage collector was at work in these ticks, and a loop of them shows no other cause"
		err = p.allocationSites(ctx, c)
	case len(c.Heavy) > 1 && c.Frame != nil && c.Rest > p.Figures.Settings.Budget:
		c.Cause, c.Evidence = result.CauseUnknown, c.Evidence+"; a loop does not show it"
	case p.unconfirmed && p.isMinor(c):
		*timed = *analysis.NewFinder(p.Figures, p.Steps).Whole(c.Tick, "a loop does not show the one step that was a little slow")
		return p.profile(ctx, timed)
	default:
		err = p.firstTime(ctx, c)
	}
	if err == nil && c.Suspect && c.Cause != result.CauseMachine {
		p.trySuspect(c)
	}
	if err != nil || c.Cause == result.CauseMachine && !p.unconfirmed {
		return err
	}
	if c.Cause != result.CauseMachine && (c.unsampled() && c.Function == "" || c.unnamed) {
		zone, _ := grownZone(p.Figures, c.Case)
		c.Evidence += zone
	}
	NoteHints(p.Notes, &c.slow.cpu, &c.slow.wall)
	p.profiled[timed] = c
	return p.writeProfiles(c)
}

// isMinor reports whether a case's tick is within the budget, and mostly its ordinary work.
// Measured once, many such ticks have a step that stands out by chance.
func (p *profiler) isMinor(c *profiledCase) bool {
	limit := p.Figures.Settings.Budget
	return (limit == 0 || p.Figures.Series[c.Tick].Total <= limit) && c.Excess < c.Rest
}

// slowBetweenCollections reports whether a tick that was put down to the collector is
// over budget in its better iterations too, and mostly in the game's own work.
func (p *profiler) slowBetweenCollections(c *profiledCase) bool {
	f := c.weigh(c.slow.cpu, c.slow.wall)
	own := f.Totals.Excess - f.Totals.Collecting
	return c.slow.better() > p.Figures.Settings.Budget && f.collecting < majority && own > float64(p.Figures.Settings.Budget) && !analysis.Contended(p.Figures)
}

// loopsInCollection reports whether a rise with no sharp edge shows in its loop only
// as the collector's work.
func (p *profiler) loopsInCollection(c *profiledCase) bool {
	return !c.Repeats() && p.isLongCollection(c) && c.weigh(c.slow.cpu, c.slow.wall).cause == result.CauseGC
}

// isLongCollection reports whether a rise that a loop does not show is of ticks in
// which the collector worked. The game's own would show, as its frames are the same.
func (p *profiler) isLongCollection(c *profiledCase) bool {
	collecting := 0
	for _, tick := range c.Ticks {
		if p.Figures.Series[tick].GC {
			collecting++
		}
	}
	return c.LastFrame != nil && len(c.Heavy) > 1 && float64(collecting) > majority*float64(len(c.Ticks))
}

// trySuspect clears the game unless the time that it ran or slept, which no wait for
// a core adds to, takes the tick over budget.
func (p *profiler) trySuspect(c *profiledCase) {
	tick := p.Figures.Series[c.Tick]
	own := c.weigh(c.slow.cpu, c.slow.wall).sampled
	if c.slow.kernel.Hidden || c.unsampled() {
		own += float64(c.slow.kernel.Time) / max(1, c.slow.cpu.Iterations)
	}
	own *= busyShare / max(1, float64(tick.Work)/float64(max(1, tick.Total)))
	if len(c.Heavy) > 0 || c.HasOrdinaryTick() {
		own += float64(c.Rest) * busyShare
	}
	if c.Cause == result.CauseUnknown || own <= float64(p.Figures.Settings.Budget) {
		c.Clear(busyEvidence)
		return
	}
	c.Suspect, c.Evidence = false, c.Evidence+"; the machine was busy, but the game's own time in the profile is over budget too"
}

// needsConfirmation reports whether a case cannot be understood without looping
// its confirmation tasks.
func needsConfirmation(figures *result.Result, c *analysis.Case) bool {
	tick := figures.Series[c.Tick]
	return c.Phase == result.PhaseConfirm || len(c.Heavy) == 0 && float64(tick.Confirm) > confirmShare*float64(tick.Total)
}

// useLive makes a tick that was looped live the incident's tick, if it has all of
// the heavy steps.
func (p *profiler) useLive(c *profiledCase) bool {
	for _, tick := range c.Ticks {
		if p.live[tick] == nil || c.slow.confirm || c.Ordinary == c.Tick && tick != c.Tick {
			continue
		}
		if heavy := p.Steps.Matching(tick, c.Heavy); len(heavy) == len(c.Heavy) {
			c.slow, c.Tick, c.Heavy = p.live[tick], tick, heavy
			if len(heavy) > 0 {
				c.Phase = heavy[0].Phase.Name()
			}
			return true
		}
	}
	return false
}

// compareWith gives a case the loop of its ordinary tick.
func (p *profiler) compareWith(c *profiledCase, ordinary *looped) {
	c.ordinary = ordinary
	others := slices.Collect(p.Steps.All(ordinary.tick))
	for step := range p.Steps.All(c.Tick) {
		// Either loop may leave out the confirmations, which come last.
		confirms := step.Phase.Name() == result.PhaseConfirm && !c.slow.confirm
		if confirms || step.Index >= min(len(others), len(ordinary.steps)) || len(c.Heavy) == 0 || slices.Contains(c.Heavy, step) {
			continue
		}
		other := others[step.Index]
		if other.Phase == step.Phase && other.Time > c.Rest/alikeDivisor && float64(max(step.Time-other.Time, other.Time-step.Time)) < alikeShare*float64(other.Time) {
			c.alike = append(c.alike, step.Index)
		}
	}
}

// writeProfiles also notes the loop's figures.
func (p *profiler) writeProfiles(c *profiledCase) (err error) {
	c.Chain = withSource(c.Chain)
	c.Loop = cmp.Or(c.Loop, new(result.Loop))
	loop := c.Loop
	loop.Iterations, loop.Median = int(c.slow.cpu.Iterations), c.slow.median
	loop.Sampler = cmp.Or(c.slow.cpu.Sampler(), c.slow.wall.Sampler())
	loop.Elapsed = int64(c.slow.elapsed + c.ordinary.elapsed)
	if c.ordinary.steps != nil {
		loop.OrdinaryTick, loop.OrdinaryMedian = new(c.Ordinary), c.ordinary.median
	}
	diff, err := c.difference()
	if err != nil {
		return err
	}
	name := fmt.Sprintf("tick-%d", c.Tick)
	if c.Frame != nil {
		name += fmt.Sprintf("-frame-%d", c.origin+*c.Frame)
	} else if c.AfterRestore {
		name += "-after-restore"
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

// difference is the profile of the excess, or nil if there is nothing to compare with.
func (c *profiledCase) difference() ([]byte, error) {
	switch {
	case c.Ordinary < 0:
		return nil, nil
	case c.Cause == result.CauseBlocked && c.HasOrdinaryTick():
		inTick := func(s superpause.Sample) bool { return !s.Beside() }
		return superpause.Diff(only(c.slow.wall, inTick), only(c.ordinary.wall, inTick))
	case c.Cause == result.CauseBlocked:
		return nil, nil
	case c.delegated || len(c.Heavy) == 0:
		if c.HasOrdinaryTick() {
			return superpause.Diff(&c.slow.cpu, &c.ordinary.cpu)
		}
		return nil, nil
	}
	return superpause.Diff(c.views(c.slow.cpu))
}
