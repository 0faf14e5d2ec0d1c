package budget

import (
	"cmp"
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
	// blockTicks are summarised together: enough to shrug off a hiccup, and few
	// enough to see a slowdown in part of a match.
	blockTicks = 12
	// negligible is a slowdown, in nanoseconds a tick, that never fails. The
	// mere layout of an executable moves a tiny tick by that much.
	negligible = 2_000
	// A tick that waited for a core for over disturbedPercent of its time is left
	// out, unless under fairSamplePercent would remain: those are the short ones.
	disturbedPercent, fairSamplePercent = 1, 25
	// leastKept of a time is kept however long the wait, which is summed over
	// threads and so can cover the whole tick.
	leastKept = 0.05
	// resolution is added to each time, in nanoseconds, so that zero has a ratio.
	resolution = 20
	// One pair in trimOneIn is dropped from each end. One that met a burst of load
	// would otherwise take dozens to outweigh.
	trimOneIn = 6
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

// undisturbed reports whether the tick had the processor when it wanted it.
func (t PairedTick) undisturbed() bool { return t.RunQueue*100 <= t.Times[0]*disturbedPercent }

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
// consulted. So call Judge after each Add, and stop at the first pass or fail.
type Pairs struct {
	names     []string
	threshold float64
	pairs     [][2][]PairedTick
}

// estimate is one pair's view of one quantity.
type estimate struct {
	times    [2]float64
	logRatio float64
}

// NewPairs starts a comparison of the named quantities. The first is the whole
// tick, which alone decides: it fails if it grows by over threshold, 0.03 for 3%.
func NewPairs(names []string, threshold float64) *Pairs {
	return &Pairs{names: names, threshold: threshold}
}

// Add takes in one pair: the same ticks on each side.
func (c *Pairs) Add(base, head []PairedTick) { c.pairs = append(c.pairs, [2][]PairedTick{base, head}) }

// estimates is indexed by quantity and then by pair.
//
// Blocks drop their outliers, so a cost that only some ticks have would be
// lost among the others. So like ticks are sorted together: by whether the
// collector ran, and then by how much slower the head was. That is taken from
// the other half of the pairs, so that a pair's own noise does not sort it.
func (c *Pairs) estimates() [][]estimate {
	var others [2][]float64 // for even and for odd pairs, by tick
	for half := range others {
		others[half] = make([]float64, len(c.pairs[0][baseSide]))
		for tick := range others[half] {
			var ratios []float64
			for i := 1 - half; i < len(c.pairs); i += 2 {
				ratios = append(ratios, logRatio(c.pairs[i], tick, 0))
			}
			if len(ratios) > 0 {
				others[half][tick] = midMean(ratios)
			}
		}
	}
	estimates := make([][]estimate, len(c.names))
	for i, pair := range c.pairs {
		collecting := func(tick int) (kind int) {
			for side := range pair {
				if pair[side][tick].GC {
					kind |= 1 << side
				}
			}
			return kind
		}
		ticks := usable(pair)
		slices.SortStableFunc(ticks, func(a, b int) int {
			return cmp.Or(cmp.Compare(collecting(a), collecting(b)), cmp.Compare(others[i%2][a], others[i%2][b]))
		})
		for quantity := range estimates {
			estimates[quantity] = append(estimates[quantity], summarize(pair, ticks, quantity))
		}
	}
	return estimates
}

// usable lists the ticks in which neither side waited for a core. If they are
// too few it lists all, which count with the wait taken out.
func usable(pair [2][]PairedTick) []int {
	var all, undisturbed []int
	for tick := range pair[baseSide] {
		all = append(all, tick)
		if pair[baseSide][tick].undisturbed() && pair[headSide][tick].undisturbed() {
			undisturbed = append(undisturbed, tick)
		}
	}
	if len(undisturbed) < max(1, len(all)*fairSamplePercent/100) {
		return all
	}
	return undisturbed
}

func logRatio(pair [2][]PairedTick, tick, quantity int) float64 {
	return math.Log((pair[headSide][tick].time(quantity) + resolution) / (pair[baseSide][tick].time(quantity) + resolution))
}

// summarize takes the interquartile mean of each block's tick-by-tick ratios,
// and weighs the blocks by their time.
func summarize(pair [2][]PairedTick, ticks []int, quantity int) estimate {
	var e estimate
	var weighted, weights float64
	blocks := max(1, len(ticks)/blockTicks)
	for b := range blocks {
		var base, head, ratios []float64
		for _, tick := range ticks[b*len(ticks)/blocks : (b+1)*len(ticks)/blocks] {
			base, head = append(base, pair[baseSide][tick].time(quantity)), append(head, pair[headSide][tick].time(quantity))
			ratios = append(ratios, logRatio(pair, tick, quantity))
		}
		typical := [2]float64{midMean(base), midMean(head)}
		weight := math.Sqrt((typical[baseSide] + resolution) * (typical[headSide] + resolution))
		weighted, weights = weighted+weight*midMean(ratios), weights+weight
		for side, time := range typical {
			e.times[side] += time / float64(blocks)
		}
	}
	e.logRatio = weighted / weights
	return e
}

// midMean is the interquartile mean. It sorts values.
func midMean(values []float64) float64 {
	slices.Sort(values)
	return stat.Mean(values[len(values)/4:len(values)-len(values)/4], nil)
}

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
	// The shares of the risk, (MinPairs-1)/(n(n-1)), add up to 1 over all n.
	n := float64(len(ratios))
	share := risk * (MinPairs - 1) / (n * (n - 1))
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
	for quantity, name := range c.names {
		r.Changes = append(r.Changes, changeOf(name, estimates[quantity]))
	}
	for _, e := range estimates[0] {
		r.Pairs = append(r.Pairs, result.Pair{Base: int64(e.times[baseSide]), Head: int64(e.times[headSide]), Change: math.Expm1(e.logRatio)})
	}
	tick := r.Changes[0]
	r.Change, r.Low, r.High = tick.Change, tick.Low, tick.High
	if len(r.Pairs) < MinPairs {
		r.Reason = fmt.Sprintf("%s cannot settle a comparison, which needs %d", wording.Count(len(r.Pairs), "pair"), MinPairs)
		return r
	}
	spikes, certain := c.spikes(tick, sameWork)
	if certain {
		r.Spikes = spikes
	}
	limit := max(c.threshold, negligible/float64(max(tick.Base, 1)))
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
	case r.Low > limit:
		r.Verdict, r.Reason = result.Fail, moved+", over "+threshold
	case len(spikes) > 0:
		r.Reason = fmt.Sprintf("tick %d has been slower than the base's in most pairs, but chance is not ruled out", spikes[0].Tick)
	case r.High <= limit:
		r.Verdict, r.Reason = result.Pass, moved+", within "+threshold
	default:
		r.Reason = moved + ", on both sides of " + threshold
	}
	return r
}

func percent(fraction float64) string { return fmt.Sprintf("%+.1f%%", 100*fraction) }
