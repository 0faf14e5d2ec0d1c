package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
)

const (
	// A cost must beat its record by rung to be kept. A tick is held to tickRung, since the
	// worst one is reported.
	rung, tickRung = 1.12, 1.02
	// leastCost is the nanoseconds below which a time is mostly the clock's own.
	leastCost = 2000
	// ladderLength is how many of an objective's records keep their nodes.
	ladderLength = 8
)

// objective is one cost to be driven up.
type objective struct {
	measure string
	// steady takes the least of several frames, which is what a pile-up raises. Otherwise it
	// takes the greatest, which is what a rare frame does.
	steady bool
	// bar is what a cost must beat. It sinks while trials from the ladder fail to, since a record
	// may have been set while the whole machine was slow.
	record, bar float32
	best        *cell   // of the record
	ladder      []*cell // the nodes of its latest records, the latest last
	// usual is about what it is in ordinary play.
	usual float32
	// own is how often the trials from its ladder set a record.
	own float32
}

// exact reports whether it is a size, which one play settles.
func (o *objective) exact() bool {
	return o.measure == budget.SnapshotBytes || strings.HasPrefix(o.measure, "part.") && strings.HasSuffix(o.measure, ".bytes")
}

func isOfRestores(measure string) bool {
	return measure == budget.Restore || strings.HasPrefix(measure, "part.") && strings.HasSuffix(measure, ".restore")
}

func (o *objective) beatenBy(value float32) bool {
	if o.measure == budget.Tick {
		return value > o.bar*tickRung
	}
	return value > o.bar*rung && (value > leastCost || o.exact())
}

// growth is how many times it has doubled over ordinary play.
func (o *objective) growth() float32 {
	usual := max(o.usual, 1)
	if !o.exact() {
		usual = max(usual, leastStep/4)
	}
	return float32(math.Log2(float64(o.record / usual)))
}

func (o *objective) raise(value float32, n *node) {
	c := &cell{node: n, first: point{value}}
	if o.bar, o.ladder = value, append(o.ladder[max(0, len(o.ladder)+1-ladderLength):], c); value > o.record {
		o.record, o.best = value, c
	}
}

// tried notes trials from its ladder, before any record that they set.
func (o *objective) tried() {
	const sinking, lowest = 0.98, 0.6
	if o.own -= o.own / ownMemory; !o.exact() {
		o.bar = max(sinking*o.bar, lowest*o.record)
	}
}

// choose returns one of the latest cells, or nil.
func (o *objective) choose(random *rand.Rand, usable func(*node) bool) *cell {
	const stayOdds = 0.6
	var lowest *cell
	for _, c := range slices.Backward(o.ladder) {
		if !usable(c.node) {
			continue
		}
		if lowest = c; random.Float64() < stayOdds {
			break
		}
	}
	return lowest
}

// costs are the objectives of a game.
type costs struct {
	all    []*objective
	tick   *objective
	byName map[string][2]*objective // a measure's greatest and least
}

func newCosts() costs {
	tick := &objective{measure: budget.Tick}
	return costs{all: []*objective{tick}, tick: tick, byName: map[string][2]*objective{}}
}

// of returns the objectives of some measures.
func (c *costs) of(measures []string) (pairs [][2]*objective) {
	for _, name := range measures {
		pair, known := c.byName[name]
		if !known {
			pair = [2]*objective{{measure: name}, {measure: name, steady: true}}
			c.byName[name], c.all = pair, append(c.all, pair[:]...)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// observe follows the median of ordinary play.
func (o *objective) observe(value float32) {
	const pace = 1.02
	switch {
	case o.usual == 0:
		o.usual = value
	case value > o.usual:
		o.usual *= pace
	default:
		o.usual /= pace
	}
}
