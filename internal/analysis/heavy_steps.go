package analysis

import (
	"cmp"
	"slices"
)

const (
	// A step stands out if its excess is spikeScatters standard deviations of the
	// frames around it. Lest a very steady game make anything stand out, it must
	// also be stepShare of the usual step and tickShare of the usual tick.
	spikeScatters, stepShare, tickShare = 6, 0.25, 0.04
	// Another pass of a heavy step's frame is heavy with heavyPassShare of its
	// excess, and the frame repeats if repeatShare of its passes are. The collector
	// can return to the same place in every run, but not on pass after pass.
	heavyPassShare, repeatShare = 0.5, 0.75
	// The median of so many passes is the frame's own cost, and of more on a busy
	// machine, where a long step often waits for a core.
	witnessPasses, busyWitnessPasses = 2, 4
	// A busy machine stretches a long step, in its best run, by under longestWait times its length.
	longestWait = 10
)

// heavyStep is a step that took much longer than the play around it would have it.
type heavyStep struct {
	Step
	tick   int
	excess int64
	passCount
}

// passCount says how often a frame's step ran, and how often it was heavy.
type passCount struct{ passes, heavyPasses int }

// Repeats reports whether the frame was heavy on most of its several passes.
func (p passCount) Repeats() bool {
	return p.passes > 1 && float64(p.heavyPasses) >= float64(p.passes)*repeatShare
}

// SeldomHeavy reports whether the frame had several passes, and too few were heavy to repeat.
func (p passCount) SeldomHeavy() bool { return p.passes > 1 && !p.Repeats() }

// track is where the step's excess shows from frame to frame.
func (h heavyStep) track() track {
	if k, has := surchargeOf(h.Step); has && h.SeldomHeavy() {
		return k
	}
	return trackOf(h.Step)
}

func byExcess(a, b heavyStep) int { return cmp.Compare(a.excess, b.excess) }

func excessOf(steps []heavyStep) (sum int64) {
	for _, h := range steps {
		sum += h.excess
	}
	return sum
}

func share(of int64, part float64) int64 { return int64(float64(of) * part) }

// usualTime is what a tick would take with no spike.
func (f *Finder) usualTime(tick int) (total int64) {
	for step := range f.steps.All(tick) {
		total += f.costs.usual(step)
	}
	return total
}

// expectedTime is what a tick takes by the costs of its frames, spikes included.
func (f *Finder) expectedTime(tick int) (total int64) {
	for step := range f.steps.All(tick) {
		total += sumOf(step, &f.costs.cost)
	}
	return total
}

// heavyIn returns the steps that stand out in a tick.
func (f *Finder) heavyIn(tick int) (heavy []heavyStep) {
	if known, found := f.heavy[tick]; found {
		return slices.Clone(known)
	}
	usual := f.usualTime(tick)
	for step := range f.steps.All(tick) {
		if h, standsOut := f.weigh(heavyStep{Step: step, tick: tick, excess: step.Time - f.costs.usual(step)}, usual); standsOut {
			heavy = append(heavy, h)
		}
	}
	f.heavy[tick] = heavy
	return slices.Clone(heavy)
}

// weigh says whether a step's excess stands out in a tick that usually takes so
// long, and if so counts its passes.
func (f *Finder) weigh(h heavyStep, usualTick int64) (heavyStep, bool) {
	if h.excess < max(1, share(usualTick, tickShare), share(f.costs.usual(h.Step), stepShare)) {
		return h, false
	}
	h.passCount = f.passesOf(h)
	return h, h.excess >= spikeScatters*max(f.costs.scatter(trackOf(h.Step), h.origin()), f.costs.scatter(h.track(), h.origin()))
}

// credible keeps of some steps' excess what a busy machine cannot have caused, even
// in every run. That is what most passes of the frame share, and beyond that only
// what shows in the time that replays confirm for the tick.
func (f *Finder) credible(heavy []heavyStep, usual int64) (kept []heavyStep) {
	leastPasses := witnessPasses
	if f.contended {
		leastPasses = busyWitnessPasses
	}
	shared, explained := make([]int64, len(heavy)), usual
	for i, h := range heavy {
		if k := trackOf(h.Step); h.passes >= leastPasses {
			shared[i] = min(h.excess, f.costs.cost[k][h.origin()]-f.costs.level[k][h.origin()])
		}
		explained += shared[i]
	}
	for i, h := range heavy {
		beyond := h.excess - shared[i]
		shows := f.confirmed(h.tick) && f.reproduced[h.tick] >= explained+share(beyond, heavyPassShare)
		// No wait for a core is that long beside its step in every run.
		shows = shows || f.replayed(h.tick) && beyond >= max(f.budget, longestWait*(h.Time-beyond))
		if !shows {
			h.excess = shared[i]
			h, shows = f.weigh(h, usual)
		}
		if shows {
			kept = append(kept, h)
		}
	}
	return kept
}

// passesOf counts the steps of h's kind and frame, and those about as heavy as it.
func (f *Finder) passesOf(h heavyStep) (count passCount) {
	reach := f.res.Settings.Rollback + 1
	for tick := max(0, h.tick-reach); tick < min(h.tick+reach+1, len(f.floor)); tick++ {
		for s := range f.steps.All(tick) {
			if s.Frame == h.Frame && sameKind(s.Phase, h.Phase) {
				count.passes++
				if s.Time-f.costs.usual(s) >= share(h.excess, heavyPassShare) {
					count.heavyPasses++
				}
			}
		}
	}
	return count
}

// take removes from items, and returns, those that match.
func take[T any](items *[]T, match func(T) bool) (taken []T) {
	*items = slices.DeleteFunc(*items, func(item T) bool {
		matches := match(item)
		if matches {
			taken = append(taken, item)
		}
		return matches
	})
	return taken
}
