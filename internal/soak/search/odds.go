package search

import (
	"cmp"
	"math"
	"slices"
)

// odds is the chance of each guide and objective to supply the next node.
type odds struct {
	errands []errand  // with only a guide or an objective
	sums    []float64 // of their weights, so far
	// rare are nodes for crossing, with their sums.
	rare     []*node
	rareSums []float64
}

// The shares of the trials, before those of momentum are added.
var kindShares = [guideKinds]float64{single: 0.55, nearPair: 0.22, farPair: 0.13, triple: 0.1}

const (
	// Costs get costShare for each doubling of the one that has grown most, counted from leastGrowth
	// to mostGrowth.
	costShare, leastGrowth, mostGrowth = 0.25, 0.2, 3
	// mostMomentum is the most that is added for guides and objectives that are making progress.
	mostMomentum = 1.5
)

func (s *Search) renewOdds() {
	const costKind, momentumKind = guideKinds, guideKinds + 1
	var (
		errands [guideKinds + 2][]errand
		weights [guideKinds + 2][]float64
	)
	add := func(kind guideKind, e errand, weight float32) {
		if weight > 0 {
			errands[kind], weights[kind] = append(errands[kind], e), append(weights[kind], float64(weight))
		}
	}
	o := &s.odds
	o.rare, o.rareSums = o.rare[:0], o.rareSums[:0]
	var (
		rarity  float64
		appeals [guideKinds]float64
	)
	for _, g := range s.watch.guides {
		c := g.choose(s.random, s.usable)
		if c == nil {
			continue
		}
		if g.kind == single {
			// It took long to come about, and is not just one more of many values.
			late := g.cells[max(s.random.IntN(len(g.cells)), s.random.IntN(len(g.cells)))]
			rarity += float64(s.watch.worth(g.axes[0])) * float64(late.born+1) / float64(len(g.cells))
			o.rare, o.rareSums = append(o.rare, late.node), append(o.rareSums, rarity)
		}
		worth := s.watch.appeal(g)
		appeals[g.kind] += float64(worth)
		add(g.kind, errand{guide: g}, worth*g.hope()/float32(math.Sqrt(float64(c.wear()))))
		add(momentumKind, errand{guide: g}, worth*g.momentum(s.progress.Trials))
	}
	var grown float32
	for _, o := range s.costs.all {
		if len(o.ladder) == 0 {
			continue
		}
		// What has grown far is likelier to grow further, and what is a large part of the tick to break it.
		weight := max(leastGrowth, min(o.growth(), mostGrowth))
		if !o.exact() {
			weight *= float32(math.Sqrt(float64(min(1, o.record*float32(s.window)/max(s.costs.tick.record, 1)))))
		}
		if o.steady || o.exact() || o == s.costs.tick {
			grown = max(grown, weight)
		}
		add(costKind, errand{objective: o}, weight)
		add(momentumKind, errand{objective: o}, 2*o.own*min(1, weight))
	}
	o.errands, o.sums = o.errands[:0], o.sums[:0]
	var totals, shares [guideKinds + 2]float64
	for kind := range weights {
		for _, weight := range weights[kind] {
			totals[kind] += weight
		}
	}
	// A kind of guide whose cells are all worn gives up its share to the others.
	var need float64
	for kind, share := range kindShares {
		if totals[kind] > 0 {
			shares[kind] = share * totals[kind] / appeals[kind]
			need += shares[kind]
		}
	}
	for kind := range kindShares {
		shares[kind] /= cmp.Or(need, 1)
	}
	shares[costKind], shares[momentumKind] = costShare*float64(grown), min(totals[momentumKind], mostMomentum)
	var sum float64
	for kind := range errands {
		for i, weight := range weights[kind] {
			sum += shares[kind] * weight / totals[kind]
			o.errands, o.sums = append(o.errands, errands[kind][i]), append(o.sums, sum)
		}
	}
}

// choose returns an errand that has only its node, and the reason for that.
func (s *Search) choose() (e errand) {
	const startOdds, surpriseOdds = 50, 4
	o := &s.odds
	if n := len(s.surprises); n > 0 && s.hands.oneIn(surpriseOdds) {
		at := s.random.IntN(n)
		e.from = s.surprises[at]
		if s.surprises = slices.Delete(s.surprises, at, at+1); s.usable(e.from) {
			return e
		}
	}
	if len(o.sums) > 0 && !s.hands.oneIn(startOdds) {
		at, _ := slices.BinarySearch(o.sums, s.random.Float64()*o.sums[len(o.sums)-1])
		if e = o.errands[at]; e.guide != nil {
			e.cell = e.guide.choose(s.random, s.usable)
		} else {
			e.cell = e.objective.choose(s.random, s.usable)
		}
	}
	if e.cell == nil {
		return errand{from: s.start}
	}
	e.from = e.cell.node
	return e
}

// rare returns the node of an event that play seldom brings about.
func (s *Search) rare() *node {
	o := &s.odds
	if len(o.rare) == 0 {
		return s.start
	}
	at, _ := slices.BinarySearch(o.rareSums, s.random.Float64()*o.rareSums[len(o.rareSums)-1])
	return o.rare[at]
}
