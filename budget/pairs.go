package budget

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// MinPairs is the fewest pairs for which [Pairs.Judge] gives a pass or a fail.
const MinPairs = 4

const (
	// risk is the chance that the interval misses the truth after any pair at all.
	risk = 0.05
	// The look after pair n may miss with a chance of lookShare*risk/n. Successive looks
	// mostly miss together, and in simulations 200 of them stay within the risk.
	lookShare = 0.9
	// minWhole pairs must play the whole match. One could have met a stall at a spike.
	minWhole = 2
	// negligible is a slowdown, in nanoseconds a tick, that never fails. The
	// mere layout of an executable moves a tiny tick by that much.
	negligible = 2_000
	// leastKept of a time is kept however long the wait, which is summed over
	// threads and so can cover the whole tick.
	leastKept = 0.05
	// One pair in trimOneIn is dropped from each end. One that met a burst of load
	// would otherwise take dozens to outweigh.
	trimOneIn = 8
	// maxLogRatio keeps the top of an interval a finite number.
	maxLogRatio = 10
)

// The two sides of a pair.
const (
	baseSide = iota
	headSide
)

// PairedTick is one build's measurement of one tick, in nanoseconds.
type PairedTick struct {
	Times    []int64 // in the order of the names given to [NewPairs]
	RunQueue int64   // how long the game's threads waited for a core
	GC       bool    // the garbage collector was at work
}

// time is a quantity less its share of the wait for a core.
func (t PairedTick) time(quantity int) float64 {
	return float64(t.Times[quantity]) * max(leastKept, 1-float64(t.RunQueue)/float64(max(t.Times[0], 1)))
}

// Pairs decides whether one build, the head, is slower than another, the base,
// from pairs of processes that ran the same ticks in alternation.
//
// Neighbouring ticks are correlated, and a process has a speed of its own, so
// the unit of evidence is the pair: each gives one number. Their mean gets a
// Student's t interval, widened so that it holds however often it is
// consulted. So call Judge after each Add, and stop at the first pass or fail, or
// after 200 pairs.
type Pairs struct {
	names     []string
	threshold float64
	pairs     [][2][]PairedTick // of the whole match
	stretches []stretch
	// satisfied says that the last Judge needed no more pairs of the whole match.
	satisfied bool
}

// stretch is a pair that timed only the ticks from first on.
type stretch struct {
	first int
	pair  [2][]PairedTick
}

// NewPairs starts a comparison of the named quantities. The first is the whole
// tick, which alone decides: it fails if it grows by over threshold, 0.03 for 3%.
func NewPairs(names []string, threshold float64) *Pairs {
	return &Pairs{names: names, threshold: threshold}
}

// Add takes in one pair: the same ticks on each side.
func (c *Pairs) Add(base, head []PairedTick) { c.pairs = append(c.pairs, [2][]PairedTick{base, head}) }

// AddStretch takes in a pair that timed only a stretch of the match, from the tick
// first on. Where a process's own speed is most of the noise, that tells nearly as
// much as a whole match. Spread the stretches evenly over the match, and add one only
// when [Pairs.NeedsWholeMatch] is false.
func (c *Pairs) AddStretch(first int, base, head []PairedTick) {
	c.stretches = append(c.stretches, stretch{first, [2][]PairedTick{base, head}})
}

// NeedsWholeMatch reports whether the next pair must play the whole match, as of the
// last Judge. It must at first, while a spike is suspected, and while the stretches
// and the whole matches lie on different sides of the threshold.
func (c *Pairs) NeedsWholeMatch() bool { return !c.satisfied }

// changeOf is a quantity's change over the pairs so far.
func changeOf(name string, estimates []estimate) result.Change {
	var ratios, base, head []float64
	for _, e := range estimates {
		ratios, base, head = append(ratios, e.logRatio), append(base, e.times[baseSide]), append(head, e.times[headSide])
	}
	change := result.Change{Name: name, Base: int64(midMean(base)), Head: int64(midMean(head))}
	if change.Base == 0 || change.Head == 0 {
		return change
	}
	mean, uncertainty, freedom := trimmedMean(ratios)
	change.Change = math.Expm1(mean)
	if len(ratios) < MinPairs {
		change.Low, change.High = -1, math.Expm1(maxLogRatio)
		return change
	}
	share := lookShare * risk / float64(len(ratios))
	margin := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1-share/2) * uncertainty
	change.Low, change.High = math.Expm1(mean-margin), math.Expm1(min(mean+margin, max(mean, maxLogRatio)))
	return change
}

// trimmedMean returns the mean without the highest and lowest values, with its
// standard error and degrees of freedom by Tukey and McLaughlin's method.
func trimmedMean(values []float64) (mean, uncertainty, freedom float64) {
	slices.Sort(values)
	n, cut := len(values), len(values)/trimOneIn
	kept := float64(n - 2*cut)
	mean = stat.Mean(values[cut:n-cut], nil)
	for i := range cut {
		values[i], values[n-1-i] = values[cut], values[n-1-cut]
	}
	return mean, math.Sqrt(stat.Variance(values, nil) * float64(n-1) / (kept * (kept - 1))), kept - 1
}

// Judge says what the pairs so far show. There must be at least one. The
// verdict is inconclusive until more pairs could not change it. sameWork says
// that the two builds' checksums agree.
func (c *Pairs) Judge(sameWork bool) result.Comparison {
	r := result.Comparison{Threshold: c.threshold, SameWork: sameWork, Verdict: result.Inconclusive}
	estimates := c.estimates()
	// A stretch is reached without rolling back, so it lacks any cost that rollbacks build up.
	whole, stretches := changeOf(Tick, estimates[0][:len(c.pairs)]), estimates[0][len(c.pairs):]
	limit := max(c.threshold, negligible/float64(max(whole.Base, 1)))
	misled := len(stretches) > 0 && (whole.Low > limit || whole.High <= limit) && (changeOf(Tick, stretches).Change > limit) != (whole.Change > limit)
	for quantity := 0; misled && quantity < len(estimates); quantity++ {
		estimates[quantity] = estimates[quantity][:len(c.pairs)]
	}
	for quantity, name := range c.names {
		r.Changes = append(r.Changes, changeOf(name, estimates[quantity]))
	}
	for _, e := range estimates[0] {
		r.Pairs = append(r.Pairs, result.Pair{Base: int64(e.times[baseSide]), Head: int64(e.times[headSide]), Change: math.Expm1(e.logRatio)})
	}
	tick := r.Changes[0]
	r.Change, r.Low, r.High = tick.Change, tick.Low, tick.High
	agreed := (whole.Change > limit) == (r.Change > limit)
	unseen := len(c.pairs) < minWhole || len(c.pairs) < MinPairs && c.mayHaveSpike(tick)
	spikes, certain := c.spikes(tick, sameWork)
	c.satisfied = agreed && !misled && !unseen && len(spikes) == 0
	if len(r.Pairs) < MinPairs {
		r.Reason = fmt.Sprintf("%s cannot settle a comparison, which needs %d", wording.Count(len(r.Pairs), "pair"), MinPairs)
		return r
	}
	if certain {
		r.Spikes = spikes
	}
	moved := fmt.Sprintf("the tick is %s against the base (%s to %s)", percent(r.Change), percent(r.Low), percent(r.High))
	threshold := fmt.Sprintf("the threshold of %.3g%%", 100*c.threshold)
	if limit > c.threshold {
		threshold = "the least that counts, " + wording.Duration(negligible) + " a tick"
	}
	switch {
	case len(r.Spikes) > 0:
		s := r.Spikes[0]
		r.Verdict = result.Fail
		r.Reason = fmt.Sprintf("a new spike: tick %d takes %s, against %s in the base", s.Tick, wording.Duration(s.Head), wording.Duration(s.Base))
	case !agreed:
		r.Reason = fmt.Sprintf("%s, but %s in the pairs that played the whole match", moved, percent(whole.Change))
	case r.Low > limit:
		r.Verdict, r.Reason = result.Fail, moved+", over "+threshold
	case len(spikes) > 0:
		r.Reason = fmt.Sprintf("tick %d has been slower than the base's in most pairs, but chance is not ruled out", spikes[0].Tick)
	case unseen:
		r.Reason = moved + ", but too few pairs played the whole match to rule out a new spike"
	case r.High <= limit:
		r.Verdict, r.Reason = result.Pass, moved+", within "+threshold
	default:
		r.Reason = moved + ", on both sides of " + threshold
	}
	return r
}

func percent(fraction float64) string { return fmt.Sprintf("%+.1f%%", 100*fraction) }
