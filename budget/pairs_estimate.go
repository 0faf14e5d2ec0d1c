package budget

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// blockTicks are summarised together: enough to shrug off a hiccup, and few
	// enough to see a slowdown in part of a match.
	blockTicks = 12
	// A tick that waited for a core for over disturbedPercent of its time is left
	// out, unless under fairSamplePercent would remain: those are the short ones.
	disturbedPercent, fairSamplePercent = 1, 25
	// resolution is added to each time, in nanoseconds, so that zero has a ratio.
	resolution = 20
)

// estimate is one pair's view of one quantity.
type estimate struct {
	times    [2]float64
	logRatio float64
}

// estimates is indexed by quantity and then by pair, those of the whole match first.
func (c *Pairs) estimates() [][]estimate {
	estimates := make([][]estimate, len(c.names))
	add := func(byQuantity []estimate) {
		for quantity, e := range byQuantity {
			estimates[quantity] = append(estimates[quantity], e)
		}
	}
	// A pair's own noise must not sort its ticks, so the odd pairs sort the even ones.
	others := [2][]float64{c.slowdowns(1, 2), c.slowdowns(0, 2)}
	for i, pair := range c.pairs {
		add(c.estimate(pair, others[i%2]))
	}
	// The whole matches show how a stretch differs from the rest of the match.
	all, offsets := c.slowdowns(0, 1), map[[2]int][]estimate{}
	for _, s := range c.stretches {
		from, to := s.first, s.first+len(s.pair[baseSide])
		if offsets[[2]int{from, to}] == nil {
			offsets[[2]int{from, to}] = c.offsets(from, to, others, estimates)
		}
		byQuantity := c.estimate(s.pair, all[from:to])
		for quantity, offset := range offsets[[2]int{from, to}] {
			e := &byQuantity[quantity]
			e.logRatio += offset.logRatio
			for side := range e.times {
				e.times[side] = max(0, e.times[side]+offset.times[side])
			}
		}
		add(byQuantity)
	}
	return estimates
}

// offsets is, by quantity, how far the whole match lies above a stretch of it.
func (c *Pairs) offsets(from, to int, others [2][]float64, whole [][]estimate) []estimate {
	offsets, n := make([]estimate, len(c.names)), float64(len(c.pairs))
	for i, pair := range c.pairs {
		part := [2][]PairedTick{pair[baseSide][from:to], pair[headSide][from:to]}
		for quantity, e := range c.estimate(part, others[i%2][from:to]) {
			offsets[quantity].logRatio += (whole[quantity][i].logRatio - e.logRatio) / n
			for side, time := range e.times {
				offsets[quantity].times[side] += (whole[quantity][i].times[side] - time) / n
			}
		}
	}
	return offsets
}

// slowdowns is each tick's typical log ratio in every step-th whole match from first on.
func (c *Pairs) slowdowns(first, step int) []float64 {
	slowdowns := make([]float64, len(c.pairs[0][baseSide]))
	var ratios []float64
	for tick := 0; tick < len(slowdowns) && first < len(c.pairs); tick++ {
		ratios = ratios[:0]
		for i := first; i < len(c.pairs); i += step {
			ratios = append(ratios, logRatio(c.pairs[i], tick, 0))
		}
		slowdowns[tick] = midMean(ratios)
	}
	return slowdowns
}

// estimate sums up a pair, by quantity.
//
// Blocks drop their outliers, so a cost that only some ticks have would be
// lost among the others. So like ticks are sorted together: by whether the
// collector ran, and then by how much slower the head was in other pairs.
func (c *Pairs) estimate(pair [2][]PairedTick, slowdowns []float64) []estimate {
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
		return cmp.Or(cmp.Compare(collecting(a), collecting(b)), cmp.Compare(slowdowns[a], slowdowns[b]))
	})
	estimates := make([]estimate, len(c.names))
	for quantity := range estimates {
		estimates[quantity] = summarize(pair, ticks, quantity)
	}
	return estimates
}

// undisturbed reports whether the tick had the processor when it wanted it.
func (t PairedTick) undisturbed() bool { return t.RunQueue*100 <= t.Times[0]*disturbedPercent }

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
