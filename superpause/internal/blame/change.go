package blame

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A function is a candidate if it holds candidateShare of the largest excess.
	candidateShare = 0.5
	// Chance decides among candidates whose scores are within tiedShare of the best.
	tiedShare = 0.75
	// A caller has grown apart from a callee if the rest of it has ownScore, and
	// ownShare of its excess.
	ownScore, ownShare = 2.5, 0.1
)

// changedFunction picks the function that differs between two builds.
//
// Its samples are those that grew most surely. A caller's also hold work that did not
// grow, a callee's hold only part of the growth, and a shared helper's hold the work of
// other callers, so all of those score less. Of functions that score alike, it is the
// innermost, short of a caller that has grown by itself or merely calls it more.
func changedFunction(functions []*function, stacks []stack) (*function, *tally) {
	discountMoves(functions)
	var surest, most float64
	for _, fn := range functions {
		surest = max(surest, fn.all.sureness())
	}
	candidates := slices.DeleteFunc(slices.Clone(functions), func(fn *function) bool {
		return max(fn.all.sureness(), fn.self.sureness()) <= min(surest*suspectScoreShare, firmScore)
	})
	if len(candidates) == 0 {
		return functions[0], &functions[0].all
	}
	for _, fn := range candidates {
		most = max(most, fn.all.excess(), fn.self.excess())
	}
	score := func(fn *function) (best float64) {
		for _, t := range []*tally{&fn.all, &fn.self} {
			if t.excess() >= candidateShare*most {
				best = max(best, t.sureness())
			}
		}
		return best
	}
	best := slices.MaxFunc(candidates, func(a, b *function) int { return cmp.Compare(score(a), score(b)) })
	// What is left is the best one's callers and callees, outermost first.
	candidates = slices.DeleteFunc(candidates, func(fn *function) bool {
		apart := outside(stacks, best, fn)
		return score(fn) < tiedShare*score(best) || fn != best && apart.excess() > (1-candidateShare)*best.all.excess()
	})
	slices.SortStableFunc(candidates, func(a, b *function) int {
		return cmp.Compare(a.depth/a.all.time[slowSide], b.depth/b.all.time[slowSide])
	})
	blamed := candidates[0]
	for _, callee := range candidates[1:] {
		rest := outside(stacks, blamed, callee)
		if (rest.sureness() < ownScore || rest.excess() < ownShare*blamed.all.excess()) && !onlyCalledMore(callee, blamed, stacks) {
			blamed = callee
		}
	}
	if blamed.self.sureness() > blamed.all.sureness() {
		return blamed, &blamed.self
	}
	return blamed, &blamed.all
}

// onlyCalledMore reports whether a callee has stayed as it was for its other callers.
func onlyCalledMore(callee, caller *function, stacks []stack) bool {
	if callee.ordinarySamples == 0 || caller.ordinarySamples == 0 {
		return callee.ordinarySamples > 0
	}
	elsewhere := outside(stacks, callee, caller)
	if elsewhere.time[ordinarySide] == 0 {
		return false
	}
	// Had the callee itself changed, it would have grown alike everywhere.
	expected := callee.all.excess() * elsewhere.time[ordinarySide] / callee.all.time[ordinarySide]
	return elsewhere.excess() < bystanderShare*expected && expected-elsewhere.excess() > firmScore*math.Sqrt(elsewhere.variance)
}

// sureness is the score of what grew, and 0 for the rest.
func (t *tally) sureness() float64 {
	if t.excess() <= 0 {
		return 0
	}
	return t.score()
}

// outside is the time in one function that is not also in another.
func outside(stacks []stack, fn, other *function) (t tally) {
	for _, s := range stacks {
		if s.kept && slices.ContainsFunc(s.calls, named(fn.name)) && !slices.ContainsFunc(s.calls, named(other.name)) {
			t.add(s.side, s.time, s.count)
		}
	}
	return t
}

// discountMoves takes a function that only the head has for old work, as far as its
// caller has lost as much: it was renamed, or split off from that caller.
func discountMoves(functions []*function) {
	lost := map[string]float64{} // by caller
	for _, fn := range functions {
		if fn.all.time[slowSide] == 0 {
			lost[largest(fn.usual)] += fn.all.time[ordinarySide]
		} else if fn.self.excess() < 0 && -fn.self.score() >= firmScore {
			lost[fn.name] -= fn.self.excess()
		}
	}
	for _, fn := range functions {
		if caller := largest(fn.callers); fn.ordinarySamples == 0 && fn.all.excess() > 0 {
			moved := min(lost[caller], fn.all.excess())
			lost[caller] -= moved
			for _, t := range []*tally{&fn.self, &fn.all} {
				share := moved / fn.all.time[slowSide]
				t.time[ordinarySide], t.variance = share*t.time[slowSide], (1+share)*t.variance
			}
		}
	}
}
