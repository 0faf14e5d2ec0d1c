package analysis

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// A player's spike has come back with returnShare of its excess, once that is scaled
	// to this machine. Cold caches and a game's other threads add to it in real play.
	returnShare = 0.4
	// This machine is taken to need at least leastTimeShare of a player's time for the
	// same work. With no ordinary pass to tell by, it is taken to need guessedTimeShare.
	leastTimeShare, guessedTimeShare = 0.1, 0.5
)

// Here is the least that the passes of a player's slow tick took in this run.
func (f *Finder) Here(slow *SlowTick) (time int64) {
	for tick := slow.first; tick <= slow.last; tick++ {
		time += f.floor[tick]
	}
	return time
}

// Returned makes a case of a player's slow tick, whatever the budget. It is nil unless
// the same steps stand out here, by about as much for this machine's speed: so a
// stall on the player's machine is not put down to whatever the tick happens to do.
// The run must have reached the tick.
func (f *Finder) Returned(slow *SlowTick) *Case {
	usual, here := f.usualSteps(slow.first), f.Here(slow)
	scale := guessedTimeShare
	if slow.usualPass > 0 {
		scale = min(max(float64(usual.pass)/float64(slow.usualPass), leastTimeShare), 1)
	}
	least := share(slow.excess, scale*returnShare)
	if slow.Shape == result.ShapeUsual {
		if here < least {
			return nil
		}
		return f.usualWork(slow)
	}
	var heavy []heavyStep
	for _, h := range f.suspects(slow) {
		if h.excess = h.Time - usual.of(h.Step); h.excess >= max(1, share(usual.of(h.Step), stepShare)) {
			heavy = append(heavy, h)
		}
	}
	// What is over the threshold by itself needs no likeness in size.
	excess := excessOf(heavy)
	if excess < max(1, share(here, tickShare)) || excess < least && (here <= slow.threshold || 2*excess < here) {
		return nil
	}
	return f.spikeAgain(heavy, usual)
}

// stepRole is what makes two steps alike.
type stepRole struct {
	phase        timing.Phase
	afterRestore bool
}

// usualSteps holds the median times of a run's earlier steps.
type usualSteps struct {
	byRole map[stepRole]int64
	pass   int64
}

func (u usualSteps) of(s Step) int64 {
	time, known := u.byRole[stepRole{s.Phase, s.AfterRestore}]
	if !known && isPass(s.Phase) {
		return u.pass
	}
	return time
}

// usualSteps reads the ticks before end as SlowTickOf reads the player's, so that the
// two excesses mean the same.
func (f *Finder) usualSteps(end int) usualSteps {
	var passes []int64
	times := map[stepRole][]int64{}
	for tick := range end {
		for s := range f.steps.All(tick) {
			role := stepRole{s.Phase, s.AfterRestore}
			if times[role] = append(times[role], s.Time); isPass(s.Phase) {
				passes = append(passes, s.Time)
			}
		}
	}
	u := usualSteps{byRole: map[stepRole]int64{}, pass: medianOr(passes, 0)}
	for role, all := range times {
		u.byRole[role] = medianOr(all, 0)
	}
	return u
}

// suspects lists the steps that may hold the player's excess. The time of a player's pass
// takes in the restore before it, and the save on one side or the other.
func (f *Finder) suspects(slow *SlowTick) (steps []heavyStep) {
	left := slices.Clone(slow.Heavy)
	// Under other rollbacks than the clip's, a frame's last pass may be in an earlier tick.
	for tick := slow.last; tick >= 0 && (len(left) > 0 || slow.Holds(tick)); tick-- {
		all := slices.Collect(f.steps.All(tick))
		isHeavy := func(i int) bool {
			return 0 <= i && i < len(all) && isPass(all[i].Phase) && slices.Contains(left, all[i].Frame)
		}
		for i, s := range all {
			outside := slow.Shape == result.ShapeOutside && (s.Phase == timing.Save || s.Phase == timing.Confirm)
			if outside || isHeavy(i) || s.Phase.OnParts() && (isHeavy(i-1) || isHeavy(i+1)) {
				steps = append(steps, heavyStep{Step: s, tick: tick})
			}
		}
		left = slices.DeleteFunc(left, func(frame int) bool {
			return slices.ContainsFunc(all, func(s Step) bool { return isPass(s.Phase) && s.Frame == frame })
		})
	}
	return steps
}

// spikeAgain makes a case of the heaviest step, and those of its tick that are like it.
func (f *Finder) spikeAgain(heavy []heavyStep, usual usualSteps) *Case {
	peak := slices.MaxFunc(heavy, byExcess)
	f.study([]int{peak.tick})
	c := &Case{passCount: f.passesOf(peak)}
	c.Tick, c.Phase, c.Cause, c.Clip = peak.tick, peak.Phase.Name(), result.CauseCode, true
	for _, h := range heavy {
		if h.excess < share(peak.excess, lesserShare) {
			continue
		}
		if c.Ticks = append(c.Ticks, h.tick); h.tick == peak.tick && sameKind(h.Phase, peak.Phase) {
			c.Heavy, c.Excess = append(c.Heavy, h.Step), c.Excess+h.excess
		}
	}
	first, last := c.Heavy[0], c.Heavy[len(c.Heavy)-1]
	c.Frame, c.From, c.To, c.Rest = new(first.Frame), first.origin(), last.origin(), f.floor[c.Tick]-c.Excess
	if last.Frame > first.Frame {
		c.LastFrame = new(last.Frame)
	}
	// A cost that built up to the slow tick must not be in the tick to compare with.
	for c.From > 0 && f.costs.cost[trackOf(peak.Step)][c.From-1]-usual.of(peak.Step) > share(peak.excess, cancelShare) {
		c.From--
	}
	c.Evidence = fmt.Sprintf("as for the player, this step stands out: it takes %s, and usually %s", wording.Duration(peak.Time), wording.Duration(usual.of(peak.Step)))
	f.findUsual(c, c.From, c.To)
	return f.finish(c)
}

// usualWork makes a case of a tick that the player found slow with no spike.
func (f *Finder) usualWork(slow *SlowTick) *Case {
	held := f.floor[slow.first : slow.last+1]
	c := wholeTick(slow.first + slices.Index(held, slices.Max(held)))
	c.Cause, c.Clip = result.CauseSustained, true
	c.Evidence = "as for the player, no step stands out: this is the usual work of " + wording.Count(slow.Passes, "pass")
	return f.finish(c)
}

// Covers reports whether another case has the same cause as the case of a player's slow
// tick, by their timings.
func (c *Case) Covers(other *Case) bool {
	switch {
	case !slices.Contains(other.Ticks, c.Tick):
		return false
	case other.Frame == nil:
		return len(other.Ticks) <= len(c.Ticks) || other.Cause == c.Cause && len(c.Heavy) == 0
	}
	return slices.ContainsFunc(c.Heavy, func(s Step) bool { return holdsFrame(other.Incident, s.Frame) })
}
