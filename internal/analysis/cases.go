package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// A burst is named for its first frame with nearPeakPercent of the peak's
	// excess, so that neither a slow build-up nor a chance peak names it. A pass of
	// that frame is heavy with heavyPassPercent, which is less, so one always is.
	nearPeakPercent, heavyPassPercent = 60, 50
	// The tick to compare with lies within ordinaryReach ticks. It exceeds its usual
	// time by ordinaryPercent of that, or of the slow tick's excess, at most, or it
	// would cancel what is looked for. A shallower tick has fewer steps to compare,
	// so a frame less counts as shallowPenalty frames more.
	ordinaryReach, ordinaryPercent, shallowPenalty = 300, 10, 4
	// Ticks within typicalPercent of the median are alike, so the one that is
	// quickest to reach can stand for them.
	typicalPercent = 3
	// A game has grown if its first earlyTicks of the same depth took under
	// grownThirds thirds of the time. Less growth could be the machine's drift.
	earlyTicks, grownThirds = 20, 2
	// Up to fewGCSpikes that fall in collections may be chance, and stay apart.
	fewGCSpikes = 2
	// A wait for a core is too small to mention below waitPercent of the excess.
	waitPercent = 10
)

// spike makes a case of the heavy steps of one frame, or of a burst.
func (f *Finder) spike(group []heavyStep) *Case {
	c := &Case{Incident: result.Incident{Cause: result.CauseCode}}
	for _, h := range group {
		c.Ticks = append(c.Ticks, h.tick)
	}
	peak := slices.MaxFunc(group, byExcess)
	group = slices.DeleteFunc(slices.Clone(group), func(h heavyStep) bool { return !sameKind(h.Phase, peak.Phase) })
	frame := group[slices.IndexFunc(group, func(h heavyStep) bool { return h.excess >= peak.excess*nearPeakPercent/100 })].Frame
	c.Frame = &frame
	if group[len(group)-1].Frame > frame {
		c.LastFrame = &group[len(group)-1].Frame
	}

	own, excess := map[int]int{}, map[int]int64{}
	var showing []int
	for _, h := range group {
		own[h.tick]++
		excess[h.tick] += h.excess
		if h.Frame == frame && h.excess >= peak.excess*heavyPassPercent/100 {
			showing = append(showing, h.tick)
		}
	}
	// Loop the tick with the fewest heavy steps of other incidents, then the
	// deepest, and then the first, which is the quickest to reach.
	c.Tick = slices.MinFunc(showing, func(a, b int) int {
		return cmp.Or(cmp.Compare(f.heavyCount[a]-own[a], f.heavyCount[b]-own[b]),
			cmp.Compare(f.res.Series[b].Depth, f.res.Series[a].Depth), cmp.Compare(a, b))
	})
	c.Excess = excess[c.Tick]
	for _, h := range group {
		if h.tick == c.Tick {
			c.Heavy = append(c.Heavy, h.Step)
			if h.Frame == frame {
				c.Phase = h.Phase.Name()
			}
		}
	}
	c.heavyPasses, c.passes = f.passesOf(c.Tick, peak.Phase, frame, peak.excess*heavyPassPercent/100)
	c.Evidence = fmt.Sprintf("%d of the %d times that this step ran were slow, in the run and its replays", c.heavyPasses, c.passes)
	c.Ordinary = f.ordinary(c.Tick, group[0].origin(), group[len(group)-1].origin())
	return c
}

// passesOf counts the steps of one kind and frame near a tick, and those of
// them with at least so much excess.
func (f *Finder) passesOf(near int, phase timing.Phase, frame int, least int64) (heavy, all int) {
	usual, reach := f.steps.usualNear(near), f.res.Settings.Rollback+1
	for tick := max(0, near-reach); tick < min(near+reach+1, len(f.floor)); tick++ {
		for _, s := range f.steps.of(tick) {
			if s.frame() == frame && sameKind(s.phase(), phase) {
				all++
				if int64(s.time)-usual[s.phase()] >= least {
					heavy++
				}
			}
		}
	}
	return heavy, all
}

// ordinary finds the nearest unremarkable tick that touches none of the frames
// from first to last: an earlier one of equal depth if there is one.
func (f *Finder) ordinary(slow, first, last int) int {
	best, bestCost := -1, 0
	for tick := max(0, slow-ordinaryReach); tick < min(slow+ordinaryReach, len(f.floor)); tick++ {
		usual := f.steps.usualTime(tick)
		if tick == slow || f.floor[tick] > usual+max(usual, f.floor[slow]-usual)*ordinaryPercent/100 ||
			slices.ContainsFunc(f.steps.of(tick), func(s packedStep) bool { return first <= s.frame() && s.frame() <= last+1 }) {
			continue
		}
		cost := slow - tick
		if tick > slow {
			cost = ordinaryReach + tick - slow
		}
		deeper := f.res.Series[tick].Depth - f.res.Series[slow].Depth
		cost += 2 * ordinaryReach * max(deeper, -shallowPenalty*deeper) // outweighs any distance
		if best < 0 || cost < bestCost {
			best, bestCost = tick, cost
		}
	}
	return best
}

// typical returns the earliest of the ticks that is close to their median.
func (f *Finder) typical(ticks []int) int {
	sorted := slices.SortedFunc(slices.Values(ticks), func(a, b int) int { return cmp.Compare(f.floor[a], f.floor[b]) })
	median := f.floor[sorted[len(sorted)/2]]
	return slices.Min(slices.DeleteFunc(sorted, func(tick int) bool {
		return f.floor[tick] < median*(100-typicalPercent)/100 || f.floor[tick] > median*(100+typicalPercent)/100
	}))
}

func (f *Finder) sustained(ticks []int) *Case {
	c := wholeTick(f.typical(ticks))
	c.Ticks, c.Cause, c.Excess = ticks, result.CauseSustained, max(0, f.floor[c.Tick]-f.budget)
	c.Evidence = fmt.Sprintf("no one frame stands out: an ordinary tick there takes %s", wording.Duration(f.floor[c.Tick]))
	// If the game was once well within its budget, what grew is the answer.
	var early []int
	for tick := 0; tick < c.Tick && len(early) < earlyTicks; tick++ {
		if f.res.Series[tick].Depth == f.res.Series[c.Tick].Depth {
			early = append(early, tick)
		}
	}
	if len(early) > 0 {
		if tick := f.typical(early); f.floor[tick] < min(f.budget, f.floor[c.Tick]*grownThirds/3) {
			c.Ordinary, c.Excess = tick, f.floor[c.Tick]-f.floor[tick]
			c.Evidence += fmt.Sprintf(", against %s at tick %d", wording.Duration(f.floor[tick]), tick)
		}
	}
	return c
}

// gatherGC makes one case of the ticks that the collector slowed. A collection
// that returns to the same place looks like a spike, but is heavy on few of the
// frame's passes. If there are only a few such, their profiles decide.
func (f *Finder) gatherGC(cases []*Case, unconfirmed *[]int) []*Case {
	ticks, others := take(unconfirmed, f.collecting), slices.Clone(cases)
	spikes := take(&others, func(c *Case) bool { return c.seldomHeavy() && f.collecting(c.Tick) })
	if len(ticks) == 0 && len(spikes) <= fewGCSpikes {
		return cases
	}
	for _, c := range spikes {
		ticks = append(ticks, c.Ticks...)
	}
	return append(others, f.collections(ticks))
}

// fitsBetweenCollections reports whether nine in ten of the ticks in which the
// collector was idle are within the budget. The first ones are too shallow to tell.
func (f *Finder) fitsBetweenCollections() bool {
	var idle []int64
	for _, t := range f.res.Series[min(f.res.Settings.Rollback, len(f.res.Series)):] {
		if !t.GC {
			idle = append(idle, t.Total)
		}
	}
	return len(idle) > 0 && result.Summarize(idle).P90 <= f.budget
}

func (f *Finder) collections(ticks []int) *Case {
	c := wholeTick(f.worst(ticks))
	c.Ticks, c.Cause = ticks, result.CauseGC
	c.Excess = f.res.Series[c.Tick].Total - f.steps.usualTime(c.Tick)
	c.Evidence = "the garbage collector was at work in these ticks, and took ticks over budget in every replay"
	return c
}

func (f *Finder) worst(ticks []int) int {
	return slices.MaxFunc(ticks, func(a, b int) int { return cmp.Compare(f.res.Series[a].Total, f.res.Series[b].Total) })
}

func (f *Finder) machine(ticks []int, e budget.Evidence) *Case {
	c := wholeTick(f.worst(ticks))
	c.Ticks, c.Cause = ticks, result.CauseMachine
	f.finish(c)
	best := e.Best(c.Tick)
	c.Excess = c.Worst - min(best, f.floor[c.Tick], f.steps.usualTime(c.Tick))
	c.Evidence = fmt.Sprintf("tick %d took %s, and as little as %s in %s", c.Tick, wording.Duration(c.Worst),
		wording.Duration(best), wording.Count(len(f.res.Replays), "replay"))
	if waited := f.res.Series[c.Tick].RunQueue; waited > c.Excess*waitPercent/100 {
		c.Evidence += fmt.Sprintf("; its threads waited %s for a core", wording.Duration(waited))
	}
	return c
}
