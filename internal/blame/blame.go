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

const (
	// firmScore is the excess, in standard errors, that rules out chance among
	// the few hundred functions of a profile.
	firmScore = 4
	maxCosts  = 8
)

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
	Excess   float64 // in Function and what it calls
	Firm     bool

	// Total is the whole excess. Collecting and SystemCalls are parts of it.
	Total, Collecting, SystemCalls float64
	Error                          float64 // the standard error of Total
	Ordinary                       float64 // all of the ordinary side
	// Costs charge each sample to the innermost function of the game's.
	Costs []result.Cost
}

// tally is the time in one place, on the slow side and the ordinary side.
type tally struct {
	time, samples [2]float64
	variance      float64
}

func (t *tally) add(side int, time, samples float64) {
	t.time[side] += time
	t.samples[side] += samples
	// Sample counts are taken as Poisson, which errs on the safe side.
	t.variance += time * time / samples
}

func (t *tally) excess() float64 { return t.time[0] - t.time[1] }

func (t *tally) score() float64 { return t.excess() / math.Sqrt(t.variance) }

// function gathers what the samples say about one function.
type function struct {
	name, file      string
	all, self       tally // with and without the game's functions that it calls
	lines           map[int64]float64
	callers, usual  map[string]float64 // by caller: the excess, and the ordinary time
	ordinarySamples float64            // anywhere on the ordinary side, kept or not
	depth           float64            // summed over the slow side, weighted by time
}

type ledger struct {
	functions                      map[string]*function
	total, collecting, systemCalls tally
}

// Compare finds what the slow side does beyond the ordinary one. Against an
// empty side, it names the largest cost.
func Compare(slow, ordinary Side) Finding {
	l := ledger{functions: map[string]*function{}}
	l.read(0, slow)
	l.read(1, ordinary)
	f := Finding{Total: l.total.excess(), Collecting: l.collecting.excess(), SystemCalls: l.systemCalls.excess(), Error: math.Sqrt(l.total.variance)}
	f.Ordinary = l.total.time[1]
	bySelf := slices.SortedFunc(maps.Values(l.functions), func(a, b *function) int {
		return cmp.Or(cmp.Compare(b.self.excess(), a.self.excess()), cmp.Compare(a.name, b.name))
	})
	for _, fn := range bySelf[:min(len(bySelf), maxCosts)] {
		if excess := fn.self.excess(); excess > 0 && excess >= bySelf[0].self.excess()/50 {
			f.Costs = append(f.Costs, result.Cost{Function: fn.name, File: fn.file, Line: int(largest(fn.lines)), Time: int64(excess)})
		}
	}
	if len(f.Costs) == 0 {
		return f
	}
	guilty, share := bySelf[0], &bySelf[0].self
	if ordinary.Profile != nil {
		guilty = culprit(bySelf)
		share = &guilty.all
	}
	f.Function, f.File, f.Line = guilty.name, guilty.file, int(largest(guilty.lines))
	f.Excess, f.Firm, f.Stack = share.excess(), share.score() >= firmScore, l.chain(guilty)
	return f
}

func (l *ledger) read(side int, s Side) {
	if s.Profile == nil || s.Iterations <= 0 {
		return
	}
	standard := map[*profile.Function]bool{}
	for _, sample := range s.Profile.Sample {
		// CPU, wall and heap profiles all start with a count and an amount.
		if len(sample.Value) < 2 || sample.Value[0] <= 0 {
			continue
		}
		count, time := float64(sample.Value[0]), float64(sample.Value[1])/s.Iterations
		kept := s.Keep == nil || s.Keep(sample)
		if kept {
			l.total.add(side, time, count)
			if Collecting(sample) {
				l.collecting.add(side, time, count)
			} else if InSystemCall(sample) {
				l.systemCalls.add(side, time, count)
			}
		}
		var stack []profile.Line
		if isNative(sample) {
			stack = nativeFrames(sample, standard)
		} else {
			stack = gameFrames(sample)
		}
		seen := map[*function]bool{} // a recursive function counts once, innermost
		for depth, line := range slices.Backward(stack) {
			fn := l.function(line.Function)
			if seen[fn] {
				continue
			}
			seen[fn] = true
			if side == 1 {
				fn.ordinarySamples += count
			}
			if !kept {
				continue
			}
			fn.all.add(side, time, count)
			if depth == len(stack)-1 {
				fn.self.add(side, time, count)
			}
			signed := time * float64(1-2*side)
			fn.lines[line.Line] += signed
			if depth > 0 {
				fn.callers[stack[depth-1].Function.Name] += signed
				fn.usual[stack[depth-1].Function.Name] += time * float64(side)
			}
			if side == 0 {
				fn.depth += time * float64(depth)
			}
		}
	}
}

func (l *ledger) function(f *profile.Function) *function {
	fn := l.functions[f.Name]
	if fn == nil {
		fn = &function{name: f.Name, file: f.Filename, lines: map[int64]float64{}, callers: map[string]float64{}, usual: map[string]float64{}}
		l.functions[f.Name] = fn
	}
	return fn
}

// culprit picks among the functions that hold most of the excess. They form a
// call chain, from a step function that everything passes through to a helper
// that everything calls, and neither end is of use. The culprit is the
// innermost one that ordinary ticks do not run or, if they run them all, the
// one that grew by the largest factor, short of any helper that others share.
func culprit(functions []*function) *function {
	// Large ordinary costs differ by chance, so only clear excesses compete.
	var clearest, most float64
	for _, fn := range functions {
		if fn.all.excess() > 0 {
			clearest = max(clearest, fn.all.score())
		}
	}
	suspects := slices.DeleteFunc(slices.Clone(functions), func(fn *function) bool {
		return fn.all.excess() <= 0 || fn.all.score() < min(clearest/2, firmScore)
	})
	if len(suspects) == 0 {
		return functions[0]
	}
	for _, fn := range suspects {
		most = max(most, fn.all.excess())
	}
	// A new function's excess is known far better than that of its callers.
	suspects = slices.DeleteFunc(suspects, func(fn *function) bool {
		return fn.all.excess() < most*2/3 && fn.all.score() < clearest
	})
	slices.SortStableFunc(suspects, func(a, b *function) int {
		return cmp.Compare(b.depth/b.all.time[0], a.depth/a.all.time[0])
	})
	for _, fn := range suspects {
		if fn.ordinarySamples == 0 {
			return fn
		}
	}
	for i := len(suspects) - 2; i >= 0; i-- {
		if suspects[i].shared() {
			suspects = suspects[i+1:]
			break
		}
	}
	// The inverse of growth, which is finite.
	steadiness := func(fn *function) float64 { return fn.all.time[1] / fn.all.excess() }
	best := slices.MinFunc(suspects, func(a, b *function) int { return cmp.Compare(steadiness(a), steadiness(b)) })
	return suspects[slices.IndexFunc(suspects, func(fn *function) bool { return steadiness(fn) <= 1.5*steadiness(best) })]
}

// shared reports whether ordinary ticks call fn from places that have no part
// in the excess.
func (fn *function) shared() bool {
	var elsewhere float64
	for caller, time := range fn.usual {
		if fn.callers[caller] < fn.all.excess()/4 {
			elsewhere += time
		}
	}
	return elsewhere > fn.all.time[1]/10
}

// chain follows the callers that brought the most excess.
func (l *ledger) chain(fn *function) []string {
	var names []string
	for fn != nil && !slices.Contains(names, fn.name) {
		names = append(names, fn.name)
		fn = l.functions[largest(fn.callers)]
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
	for i, s := range []Side{slow, ordinary} {
		p := s.Profile.Copy()
		// Sample counts mean nothing once scaled, so only the time stays.
		p.SampleType, p.DurationNanos = p.SampleType[1:2], 0
		for _, sample := range p.Sample {
			sample.Value = []int64{int64(float64(1-2*i) * float64(sample.Value[1]) / s.Iterations)}
			delete(sample.Label, "frame")
		}
		scaled = append(scaled, p)
	}
	return profile.Merge(scaled)
}
