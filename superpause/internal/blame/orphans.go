package blame

import (
	"cmp"
	"slices"
)

// Work on a dependency's threads goes to a call of the game's only if that call's
// own time grew by leadShare of the work. Otherwise it may be any other call.
const leadShare = 0.05

// orphan is a kind of stack without the game's code. One from a dependency's worker
// thread has that dependency, and one that was cut short its outermost function.
type orphan struct{ dependency, function string }

// orphanOf returns the zero orphan for a stack that needs no owner.
func orphanOf(s stack) (o orphan) {
	for _, c := range s.calls {
		if c.ofGame() {
			return orphan{}
		}
		o.dependency = cmp.Or(o.dependency, c.dependency)
	}
	if o.dependency != "" && !Beside(s.Sample) {
		return orphan{function: withoutStandard(s)[0].name}
	}
	return o
}

// withoutPools drops the game's calls from its own worker threads where these run a
// dependency's jobs: functions that the tick reaches only from inside that dependency.
func withoutPools(stacks []stack) []stack {
	entry := func(s stack) int { return slices.IndexFunc(s.calls, func(c call) bool { return c.dependency != "" }) }
	inner, outer := map[string]bool{}, map[string]bool{}
	for _, s := range stacks {
		if at := entry(s); at >= 0 && !Beside(s.Sample) && !isCut(s.Sample) {
			outer[s.calls[at].name] = true
			for _, c := range s.calls[at+1:] {
				inner[c.name] = true
			}
		}
	}
	return project(stacks, func(s stack) []call {
		if at := entry(s); at >= 0 && Beside(s.Sample) && inner[s.calls[at].name] && !outer[s.calls[at].name] {
			return s.calls[at:]
		}
		return s.calls
	})
}

// adoptOrphans puts each stack without the game's code below the game's call that
// most likely led to it. Where there is none, a dependency's function is the best
// answer, and counts as the game's.
func adoptOrphans(stacks []stack) []stack {
	work := map[orphan]float64{}
	for _, s := range stacks {
		if o := orphanOf(s); o != (orphan{}) {
			work[o] += s.excess()
		}
	}
	leads := map[orphan][]call{}
	for o, excess := range work {
		leads[o] = o.lead(stacks, excess)
	}
	return project(stacks, func(s stack) []call {
		o := orphanOf(s)
		if o == (orphan{}) {
			return s.calls
		}
		// A whole stack of the tick's lacks the game only if that ended in a jump.
		jumped := !Beside(s.Sample) && !isCut(s.Sample)
		if leads[o] != nil && !jumped {
			return slices.Concat(leads[o], s.calls)
		}
		calls := slices.Clone(s.calls)
		for i, c := range calls {
			if c.dependency != "" && (!jumped || c.name == o.function) {
				adopted := *c.code
				adopted.dependency, calls[i].code = "", &adopted
			}
		}
		return calls
	})
}

// lead returns the calls by which the tick came to o's function or dependency, in
// the way that gained most time. It counts the samples that are not kept too.
func (o orphan) lead(stacks []stack, work float64) []call {
	gains, leads := map[string]float64{}, map[string][]call{}
	for _, s := range stacks {
		at := slices.IndexFunc(s.calls, func(c call) bool { return c.name == o.function || o.function == "" && c.dependency == o.dependency })
		if at < 0 || Beside(s.Sample) && o.function == "" {
			continue
		}
		if from := lastIndex(s.calls[:at], func(c call) bool { return c.ofGame() }); from >= 0 {
			key := s.calls[from].name + " " + s.calls[at].name
			gains[key], leads[key] = gains[key]+s.time*sign[s.side], s.calls[:at+1]
		}
	}
	if best := largest(gains); o.function != "" || gains[best] > max(0, leadShare*work) {
		return leads[best]
	}
	return nil
}
