package analysis

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
)

const (
	// The tick to compare with lies within ordinarySeconds. A shallower one has fewer
	// steps to compare, so a frame less counts as shallowPenalty frames more.
	ordinarySeconds, shallowPenalty = 5, 4
	// It has no spike of over cancelShare of the excess, which would cancel what is
	// looked for. A pass's surcharge of under that share makes no difference either.
	cancelShare = 0.1
	// Ticks within typicalShare of the median are alike, so the one that is
	// quickest to reach can stand for them.
	typicalShare = 0.03
)

// findUsual gives a case the steps to compare its heavy ones with. They are in
// an ordinary tick or, if none will do, in its own.
func (f *Finder) findUsual(c *Case, first, last int) {
	c.Ordinary = f.ordinary(c, first, last)
	if c.Ordinary >= 0 {
		c.Usual = f.stepsLike(c, c.Ordinary, nil)
	}
	// A loop must restore even a tick that had no rollback, which can slow its pass.
	if len(c.Usual) > 0 && (f.res.Series[c.Ordinary].Depth > 0 || f.res.Series[c.Tick].Depth == 0) {
		return
	}
	heavy := slices.Clone(c.Heavy)
	for _, h := range f.heavyIn(c.Tick) {
		heavy = append(heavy, h.Step)
	}
	if usual := f.stepsLike(c, c.Tick, heavy); len(usual) > 0 {
		c.Ordinary, c.Usual = c.Tick, usual
	}
}

// stepsLike lists the steps of a tick that do the same work as a case's heavy ones
// usually do, but for some. Failing those, any of their kind will serve.
func (f *Finder) stepsLike(c *Case, tick int, but []Step) []Step {
	// A role is the surcharge that a step has, if it matters, and else its track.
	role := func(s Step) track {
		if k, has := surchargeOf(s); has && f.costs.level[k][s.origin()] > share(c.Excess, cancelShare) {
			return k
		}
		return trackOf(s)
	}
	kind := f.steps.where(tick, func(s Step) bool { return sameKind(s.Phase, c.Heavy[0].Phase) && !slices.Contains(but, s) })
	like := slices.DeleteFunc(slices.Clone(kind), func(s Step) bool {
		return !slices.ContainsFunc(c.Heavy, func(h Step) bool { return role(h) == role(s) })
	})
	if len(like) == 0 {
		return kind
	}
	return like
}

// ordinary finds the nearest unremarkable tick that touches none of the frames
// from first to last: an earlier one of equal depth if there is one.
func (f *Finder) ordinary(c *Case, first, last int) int {
	best, bestCost := -1, 0
	reach := int(float64(f.costs.near) * ordinarySeconds / nearSeconds)
	consider := func(tick, distance int) {
		deeper := f.res.Series[tick].Depth - f.res.Series[c.Tick].Depth
		cost := distance + 2*reach*max(deeper, -shallowPenalty*deeper) // outweighs any distance
		if best >= 0 && cost >= bestCost {
			return
		}
		touches := func(s Step) bool { return s.Phase != timing.Confirm && first <= s.origin() && s.origin() <= last }
		if tick != c.Tick && len(f.steps.where(tick, touches)) == 0 && excessOf(f.heavyIn(tick)) <= share(c.Excess, cancelShare) {
			best, bestCost = tick, cost
		}
	}
	from := min(first, c.Tick)
	for tick := min(from, len(f.floor)) - 1; tick >= max(0, from-reach); tick-- {
		consider(tick, from-tick)
	}
	for tick := last + 1; tick < min(last+reach, len(f.floor)); tick++ {
		consider(tick, reach+tick-last)
	}
	return best
}

// typical returns the earliest of the ticks that is close to their median.
func (f *Finder) typical(ticks []int) int {
	sorted := slices.SortedFunc(slices.Values(ticks), func(a, b int) int { return cmp.Compare(f.floor[a], f.floor[b]) })
	median := f.floor[sorted[len(sorted)/2]]
	return slices.Min(slices.DeleteFunc(sorted, func(tick int) bool {
		return f.floor[tick] < share(median, 1-typicalShare) || f.floor[tick] > median+share(median, typicalShare)
	}))
}
