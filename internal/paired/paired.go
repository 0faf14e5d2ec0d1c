// Package paired decides whether one build is slower than another, from pairs
// of processes that ran the same ticks in alternation.
//
// Neighbouring ticks are correlated, and a process has a speed of its own, so
// the unit of evidence is the pair: each gives one number. Their mean gets a
// Student's t interval, widened so that it holds at every look together. The
// comparison can therefore stop as soon as it is settled.
package paired

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/internal/units"
	"github.com/rbbench/rbbench/result"
)

const (
	// MinPairs is the number of pairs at the first look.
	MinPairs = 4
	// risk is the chance that any interval, at any look, misses the truth.
	risk = 0.05
	// block is the number of ticks that are summarised together: enough to
	// shrug off a hiccup, and few enough to see a slowdown in part of a match.
	block = 12
	// negligible is a slowdown, in nanoseconds a tick, that never fails. The
	// mere layout of an executable moves a tiny tick by that much.
	negligible = 2_000
)

// The two sides of a pair.
const (
	Base = iota
	Head
)

// Tick is one side's measurement of one tick.
type Tick struct {
	// Times has one value for each of the comparison's quantities, of which
	// the first is the whole tick.
	Times    []int64
	RunQueue int64
	GC       bool
}

// undisturbed reports whether the tick had the processor when it wanted it.
func (t Tick) undisturbed() bool { return t.RunQueue*100 <= t.Times[0] }

// time is a quantity less its share of the wait for a core.
func (t Tick) time(quantity int) float64 {
	return float64(t.Times[quantity]) * max(0.05, 1-float64(t.RunQueue)/float64(max(t.Times[0], 1)))
}

// Comparison gathers pairs.
type Comparison struct {
	names     []string
	threshold float64
	// estimates is indexed by quantity and then by pair.
	estimates [][]estimate
	spikes    spikes
}

// estimate is one pair's view of one quantity.
type estimate struct {
	times    [2]float64
	logRatio float64
}

// New starts a comparison of the named quantities, the tick first.
func New(names []string, threshold float64) *Comparison {
	return &Comparison{names: names, threshold: threshold, estimates: make([][]estimate, len(names))}
}

// Add takes in one pair: the same ticks on each side.
func (c *Comparison) Add(pair [2][]Tick) {
	var usable []int
	for tick := range pair[Base] {
		if pair[Base][tick].undisturbed() && pair[Head][tick].undisturbed() {
			usable = append(usable, tick)
		}
	}
	// When few ticks escape the load, those few are the short ones, and no fair
	// sample. All are used then, with the wait taken out.
	if len(usable) < max(1, len(pair[Base])/4) {
		usable = usable[:0]
		for tick := range pair[Base] {
			usable = append(usable, tick)
		}
	}
	for quantity := range c.names {
		c.estimates[quantity] = append(c.estimates[quantity], summarize(pair, usable, quantity))
	}
	c.spikes.add(pair)
}

// summarize takes the interquartile mean of each block's tick-by-tick ratios,
// and weighs the blocks by their time.
func summarize(pair [2][]Tick, ticks []int, quantity int) estimate {
	const resolution = 20 // ns, and keeps a time of zero from having no ratio
	var e estimate
	var weighted, weights float64
	blocks := max(1, len(ticks)/block)
	for b := range blocks {
		var base, head, ratios []float64
		for _, tick := range ticks[b*len(ticks)/blocks : (b+1)*len(ticks)/blocks] {
			x, y := pair[Base][tick].time(quantity), pair[Head][tick].time(quantity)
			base, head, ratios = append(base, x), append(head, y), append(ratios, math.Log((y+resolution)/(x+resolution)))
		}
		typical := [2]float64{midMean(base), midMean(head)}
		weight := math.Sqrt((typical[Base] + resolution) * (typical[Head] + resolution))
		weighted, weights = weighted+weight*midMean(ratios), weights+weight
		for side, time := range typical {
			e.times[side] += time / float64(blocks)
		}
	}
	e.logRatio = weighted / weights
	return e
}

func midMean(values []float64) float64 {
	slices.Sort(values)
	return stat.Mean(values[len(values)/4:len(values)-len(values)/4], nil)
}

// change is a quantity's change over the pairs so far.
func (c *Comparison) change(quantity int) result.Change {
	var ratios, base, head []float64
	for _, e := range c.estimates[quantity] {
		ratios, base, head = append(ratios, e.logRatio), append(base, e.times[Base]), append(head, e.times[Head])
	}
	change := result.Change{Name: c.names[quantity], Base: int64(midMean(base)), Head: int64(midMean(head))}
	if change.Base == 0 || change.Head == 0 {
		return change
	}
	mean, uncertainty, freedom := trimmedMean(ratios)
	if change.Change = math.Expm1(mean); len(ratios) < MinPairs {
		change.Low, change.High = -1, math.Expm1(maxLogRatio)
		return change
	}
	// The shares of the risk, (MinPairs-1)/(n(n-1)), add up to 1 over all n.
	n := float64(len(ratios))
	share := risk * (MinPairs - 1) / (n * (n - 1))
	reach := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1-share/2) * uncertainty
	change.Low, change.High = math.Expm1(mean-reach), math.Expm1(min(mean+reach, max(mean, maxLogRatio)))
	return change
}

// trimmedMean returns the mean without the highest and lowest sixth, with its
// standard error and degrees of freedom by Tukey and McLaughlin's method. One
// pair that met a storm would otherwise take dozens to outweigh.
func trimmedMean(values []float64) (mean, uncertainty, freedom float64) {
	slices.Sort(values)
	n, cut := len(values), len(values)/6
	kept := float64(n - 2*cut)
	mean = stat.Mean(values[cut:n-cut], nil)
	for i := range cut {
		values[i], values[n-1-i] = values[cut], values[n-1-cut]
	}
	return mean, math.Sqrt(stat.Variance(values, nil) * float64(n-1) / (kept * (kept - 1))), kept - 1
}

// maxLogRatio keeps the top of an interval a finite number.
const maxLogRatio = 10

// Judge says what the pairs so far show. There must be at least one. The
// verdict is inconclusive until more pairs could not change it. sameWork says
// that the two builds' checksums agree.
func (c *Comparison) Judge(sameWork bool) result.Comparison {
	r := result.Comparison{Threshold: c.threshold, SameWork: sameWork, Verdict: result.Inconclusive}
	for quantity := range c.names {
		r.Changes = append(r.Changes, c.change(quantity))
	}
	for _, e := range c.estimates[0] {
		r.Pairs = append(r.Pairs, result.Pair{Base: int64(e.times[Base]), Head: int64(e.times[Head]), Change: math.Expm1(e.logRatio)})
	}
	tick := r.Changes[0]
	r.Change, r.Low, r.High = tick.Change, tick.Low, tick.High
	if len(r.Pairs) < MinPairs {
		r.Reason = fmt.Sprintf("%s cannot settle a comparison, which needs %d", units.Count(len(r.Pairs), "pair"), MinPairs)
		return r
	}
	spikes, certain := c.spikes.find(tick, c.threshold, sameWork)
	if certain {
		r.Spikes = spikes
	}
	limit := max(c.threshold, negligible/float64(max(tick.Base, 1)))
	moved := fmt.Sprintf("the tick is %s against the base (%s to %s)", percent(r.Change), percent(r.Low), percent(r.High))
	threshold := fmt.Sprintf("the threshold of %.3g%%", 100*c.threshold)
	if limit > c.threshold {
		threshold = "the least that counts, " + units.Duration(negligible) + " a tick"
	}
	switch {
	case len(r.Spikes) > 0:
		s := r.Spikes[0]
		r.Verdict = result.Fail
		r.Reason = fmt.Sprintf("a new spike: tick %d takes %s, against %s in the base", s.Tick, units.Duration(s.Head), units.Duration(s.Base))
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
