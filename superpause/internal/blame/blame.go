// Package blame compares two profiles and names the function that accounts
// for the difference.
package blame

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
)

// A score is an excess in standard errors.
const (
	// firmScore rules out chance among the few hundred functions of a profile.
	firmScore = 4

	// A finding lists maxCosts functions at most, and none below the largest
	// divided by minorCostDivisor, so that stray samples do not fill the list.
	maxCosts, minorCostDivisor = 8, 50

	// Large ordinary costs differ by chance, so a suspect needs a firm score or
	// this share of the best one.
	suspectScoreShare = 0.5
	// A suspect holds majorityNum/majorityDen of the largest excess. Being over
	// half, that keeps one call chain, and not functions side by side.
	majorityNum, majorityDen = 2, 3
	// Functions whose growth is within this factor of the largest count as tied,
	// and the innermost wins, so that noise does not pick its caller instead.
	growthTie = 1.5

	// A caller that brings less than bystanderShare of a function's excess has no
	// part in it. If such callers take over 1/helperDivisor of its ordinary time,
	// the function is a common helper, whose name would not say what got slower.
	bystanderShare, helperDivisor = 0.25, 10
)

// The sides, as indexes.
const slowSide, ordinarySide = 0, 1

// sign is how each side counts towards the excess.
var sign = [2]float64{slowSide: 1, ordinarySide: -1}

// Side is one of the two profiles.
type Side struct {
	Profile *profile.Profile // nil for an empty side
	// Iterations divides the profile's values.
	Iterations float64
	// Keep, if set, picks the samples that count.
	Keep func(*profile.Sample) bool
}

// Finding is the difference between two sides, for one iteration.
type Finding struct {
	Function string // empty if no function of the game's grew
	File     string
	Line     int
	Stack    []string
	Event    string // the one of Stack that Function is a part of, if any
	Chain    []result.Link
	Excess   float64 // in Function and what it calls
	Firm     bool    // chance does not explain Excess

	// Total is the whole excess. Collecting and SystemCalls are parts of it.
	Total, Collecting, SystemCalls float64
	Error                          float64 // the standard error of Total
	Ordinary                       float64 // all of the ordinary side
	// Costs charge each sample to the innermost function outside the standard library.
	Costs []result.Cost
}

// tally is the time in one place, on the slow side and the ordinary side.
type tally struct {
	time     [2]float64
	variance float64
}

func (t *tally) add(side int, time, samples float64) {
	t.time[side] += time
	// Sample counts are taken as Poisson, which errs on the safe side.
	t.variance += time * time / samples
}

func (t *tally) excess() float64 { return t.time[slowSide] - t.time[ordinarySide] }

func (t *tally) score() float64 { return t.excess() / math.Sqrt(t.variance) }

// function gathers what the samples say about one function.
type function struct {
	name, file      string
	all, self       tally // with and without the game's functions that it calls
	lines           map[int]float64
	callers, usual  map[string]float64 // by caller: the excess, and the ordinary time
	ordinarySamples float64            // anywhere on the ordinary side, kept or not
	depth           float64            // summed over the slow side, weighted by time
}

// tallies is the time of both sides, by function and in all.
type tallies struct {
	functions map[string]*function
	total     tally
}

// Compare finds what the slow side does beyond the ordinary one, and names the
// game's function that a programmer would open. Against an empty side, it names
// the largest cost.
func Compare(slow, ordinary Side) Finding {
	stacks := readStacks(slow, ordinary)
	f := changed(stacks, ordinary.Profile != nil, func(bySelf []*function, _ []stack) (*function, *tally) {
		blamed := culprit(bySelf)
		return blamed, &blamed.all
	})
	if f.Function != "" {
		f.forProgrammer(stacks, ordinary.Profile != nil)
	}
	return f
}

// Changed is Compare for two builds. It names the function that changed, which
// may be a helper or a dependency's, and gives no Chain.
func Changed(head, base Side) Finding {
	return changed(readStacks(head, base), base.Profile != nil, changedFunction)
}

// changed has pick choose a function and its time that grew, if there are two sides to compare.
func changed(stacks []stack, compared bool, pick func(bySelf []*function, own []stack) (*function, *tally)) Finding {
	own := project(stacks, withoutStandard)
	t := count(own)
	f := Finding{Total: t.total.excess(), Error: math.Sqrt(t.total.variance), Ordinary: t.total.time[ordinarySide]}
	for _, s := range stacks {
		switch {
		case !s.kept:
		case Collecting(s.Sample):
			f.Collecting += s.excess()
		case InSystemCall(s.Sample):
			f.SystemCalls += s.excess()
		}
	}
	bySelf := t.bySelf()
	for _, fn := range bySelf[:min(len(bySelf), maxCosts)] {
		if excess := fn.self.excess(); excess > 0 && excess >= bySelf[0].self.excess()/minorCostDivisor {
			f.Costs = append(f.Costs, result.Cost{Function: fn.name, File: fn.file, Line: largest(fn.lines), Time: int64(excess)})
		}
	}
	switch {
	case len(f.Costs) == 0:
	case compared:
		blamed, share := pick(bySelf, own)
		f.name(blamed, share, t)
	default:
		f.name(bySelf[0], &bySelf[0].self, t)
	}
	return f
}

func (f *Finding) name(blamed *function, share *tally, t *tallies) {
	f.Function, f.File, f.Line = blamed.name, blamed.file, largest(blamed.lines)
	f.Excess, f.Firm, f.Stack = share.excess(), share.score() >= firmScore, t.callersOf(blamed)
}

func count(stacks []stack) *tallies {
	t := &tallies{functions: map[string]*function{}}
	for _, s := range stacks {
		t.add(s)
	}
	return t
}

func (t *tallies) add(s stack) {
	if s.kept {
		t.total.add(s.side, s.time, s.count)
	}
	for depth, c := range s.calls {
		if slices.ContainsFunc(s.calls[depth+1:], named(c.name)) { // a recursive function counts once, innermost
			continue
		}
		fn := t.function(c.code)
		if s.side == ordinarySide {
			fn.ordinarySamples += s.count
		}
		if !s.kept {
			continue
		}
		fn.all.add(s.side, s.time, s.count)
		if depth == len(s.calls)-1 {
			fn.self.add(s.side, s.time, s.count)
		}
		fn.lines[cmp.Or(c.line, c.start)] += s.excess()
		if depth > 0 {
			fn.callers[s.calls[depth-1].name] += s.excess()
			fn.usual[s.calls[depth-1].name] += s.time * float64(s.side)
		}
		if s.side == slowSide {
			fn.depth += s.time * float64(depth)
		}
	}
}

func (t *tallies) function(c *code) *function {
	fn := t.functions[c.name]
	if fn == nil {
		fn = &function{name: c.name, file: c.file, lines: map[int]float64{}, callers: map[string]float64{}, usual: map[string]float64{}}
		t.functions[c.name] = fn
	}
	return fn
}

// bySelf lists the functions by their own excess, largest first.
func (t *tallies) bySelf() []*function {
	return slices.SortedFunc(maps.Values(t.functions), func(a, b *function) int {
		return cmp.Or(cmp.Compare(b.self.excess(), a.self.excess()), cmp.Compare(a.name, b.name))
	})
}

// culprit picks among the functions that hold most of the excess. They form a
// call chain, from a step function that everything passes through to a helper
// that everything calls, and neither end is of use. The culprit is the
// innermost one that ordinary ticks do not run or, if they run them all, the
// one that grew by the largest factor, short of any helper that others share.
func culprit(functions []*function) *function {
	var bestScore, most float64
	for _, fn := range functions {
		if fn.all.excess() > 0 {
			bestScore = max(bestScore, fn.all.score())
		}
	}
	suspects := slices.DeleteFunc(slices.Clone(functions), func(fn *function) bool {
		return fn.all.excess() <= 0 || fn.all.score() < min(bestScore*suspectScoreShare, firmScore)
	})
	if len(suspects) == 0 {
		return functions[0]
	}
	for _, fn := range suspects {
		most = max(most, fn.all.excess())
	}
	// A new function's excess is known far better than that of its callers.
	suspects = slices.DeleteFunc(suspects, func(fn *function) bool {
		return fn.all.excess() < most*majorityNum/majorityDen && fn.all.score() < bestScore
	})
	// Innermost first.
	slices.SortStableFunc(suspects, func(a, b *function) int {
		return cmp.Compare(b.depth/b.all.time[slowSide], a.depth/a.all.time[slowSide])
	})
	for _, fn := range suspects {
		if fn.ordinarySamples == 0 {
			return fn
		}
	}
	// Drop the outermost common helper, and all that it calls.
	for i := len(suspects) - 2; i >= 0; i-- {
		if suspects[i].isCommonHelper() {
			suspects = suspects[i+1:]
			break
		}
	}
	// The inverse of growth, which is finite.
	steadiness := func(fn *function) float64 { return fn.all.time[ordinarySide] / fn.all.excess() }
	best := slices.MinFunc(suspects, func(a, b *function) int { return cmp.Compare(steadiness(a), steadiness(b)) })
	return suspects[slices.IndexFunc(suspects, func(fn *function) bool { return steadiness(fn) <= growthTie*steadiness(best) })]
}

// isCommonHelper reports whether ordinary ticks call fn from places that have no part
// in the excess.
func (fn *function) isCommonHelper() bool {
	var elsewhere float64
	for caller, time := range fn.usual {
		if fn.callers[caller] < fn.all.excess()*bystanderShare {
			elsewhere += time
		}
	}
	return elsewhere > fn.all.time[ordinarySide]/helperDivisor
}

// callersOf follows the callers that brought the most excess.
func (t *tallies) callersOf(fn *function) []string {
	var names []string
	for fn != nil && !slices.Contains(names, fn.name) {
		names = append(names, fn.name)
		fn = t.functions[largest(fn.callers)]
	}
	slices.Reverse(names)
	return names
}

// largest returns the key with the largest value, or the zero key.
func largest[K cmp.Ordered](values map[K]float64) (key K) {
	best := math.Inf(-1)
	for _, k := range slices.Sorted(maps.Keys(values)) {
		if values[k] > best {
			key, best = k, values[k]
		}
	}
	return key
}

// Diff returns the slow side minus the ordinary side, each scaled to one
// iteration. Subtracting the totals would compare the lengths of the loops.
func Diff(slow, ordinary Side) (*profile.Profile, error) {
	var scaled []*profile.Profile
	for side, s := range []Side{slow, ordinary} {
		p := s.Profile.Copy()
		if s.Keep != nil {
			p.Sample = slices.DeleteFunc(p.Sample, func(sample *profile.Sample) bool { return !s.Keep(sample) })
		}
		if IsWall(p) {
			p.Sample = slices.DeleteFunc(p.Sample, WaitsBeside)
		}
		// Sample counts mean nothing once scaled, so only the time stays.
		p.SampleType, p.DurationNanos = p.SampleType[1:2], 0
		for _, sample := range p.Sample {
			sample.Value = []int64{int64(sign[side] * float64(sample.Value[1]) / s.Iterations)}
			for _, label := range []string{"frame", LibraryLabel, EntryLabel, CratesLabel, ProgramLabel} {
				delete(sample.Label, label)
			}
		}
		scaled = append(scaled, p)
	}
	return profile.Merge(scaled)
}
