package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// guide sorts states into cells by a few variables, and holds a node for each cell that
// play has reached. A state is new if any guide has no cell for it yet.
type guide struct {
	axes   []*variable
	kind   guideKind
	span   float32 // how many cells lie along a variable's range, at most
	finest float32 // the most that span may become
	stuck  int     // trials from it since it last had a new cell
	steps  point   // the sides of a cell, which are powers of two
	cells  []*cell // in the order in which they were reached
	byKey  map[uint64]*cell

	at      *cell // where the trial under way is
	visited int   // the look that last came here

	// For a single: the most entries of any cell, and how much it adds to the feat of a state, at
	// most and at present.
	busiest      int32
	weight, feat float32

	// credit has, for each control, its share in the trials that reached a new cell.
	credit []float32

	// own is how often the trials from its cells reach a new one. others is the same for all
	// other trials, as of the trial numbered othersAt.
	own, others float32
	othersAt    int
}

type guideKind int

const (
	single guideKind = iota
	nearPair
	farPair
	triple
	guideKinds
)

// A guide of each kind starts with so many cells along a variable's range, and makes them finer
// whenever it is stuck. Neighbours may be a place on a map, and any others are a guess.
var (
	firstSpans = [guideKinds]float32{single: 64, nearPair: 16, farPair: 8, triple: 4}
	lastSpans  = [guideKinds]float32{single: 256, nearPair: 128, farPair: 16, triple: 32}
)

// point has a figure for each of a guide's variables.
type point [mostAxes]float32

const mostAxes = 3

// cell is the states that a guide takes for one.
type cell struct {
	node  *node
	first point // the state that first reached it
	// entries counts the times that play came into it, and chosen the trials from it.
	entries, chosen int32
	born, trial     int32 // the first trial that was in it, and the last
	// fruitless counts the trials from this node since one reached anything new.
	fruitless int32
}

// cellBytes is about what a cell takes, with its key.
const cellBytes = 80

const (
	// A cell's node gives way to one that is shorter by this share, and to any other once so
	// many trials from it were fruitless: it may be a dead end.
	shorterShare = 0.25
	patience     = 6
	// It also gives way to one whose feat is greater by so much.
	greaterFeat = 1
	// entrants is how many cells are drawn, of which the least worn is chosen.
	entrants = 8
	// A rate forgets over about so many trials.
	ownMemory, othersMemory = 5, 300
	// A guide in which fewer trials than rareShare reach a new cell starts at freshRate
	// when one does, so that a rare event is followed up at once.
	rareShare, freshRate = 0.02, 0.6
)

func newGuide(kind guideKind, axes []*variable) *guide {
	g := &guide{axes: axes, kind: kind, span: firstSpans[kind], finest: lastSpans[kind], byKey: map[uint64]*cell{}}
	g.fit()
	return g
}

func (g *guide) keyOf(p point) (key uint64) {
	const bits = 64 / mostAxes // far more than a span takes
	for i := range g.axes {
		key = key<<bits | uint64(int64(math.Floor(float64(p[i]/g.steps[i]))))&(1<<bits-1)
	}
	return key
}

func (g *guide) values() (p point) {
	for i, v := range g.axes {
		p[i] = v.value
	}
	return p
}

// fit sizes the cells for the variables' ranges.
func (g *guide) fit() {
	var steps point
	for i, v := range g.axes {
		steps[i] = v.step(g.span)
	}
	if steps == g.steps {
		return
	}
	g.steps, g.at = steps, nil
	old := g.cells
	g.cells, g.byKey = nil, make(map[uint64]*cell, len(old))
	for _, c := range old {
		key := g.keyOf(c.first)
		if same := g.byKey[key]; same != nil {
			same.entries, same.chosen = max(same.entries, c.entries), same.chosen+c.chosen
		} else {
			g.cells, g.byKey[key] = append(g.cells, c), c
		}
	}
}

// visit notes that a trial has the variables' present values. It returns their cell, unless the
// trial was there already.
func (g *guide) visit(trial int32) (entered *cell) {
	p := g.values()
	key := g.keyOf(p)
	c := g.byKey[key]
	switch c {
	case nil:
		c = &cell{first: p, born: trial, trial: -1}
		g.cells, g.byKey[key], g.stuck = append(g.cells, c), c, 0
	case g.at:
		return nil
	}
	if c.trial != trial { // going to and fro makes it no easier to reach
		c.entries, c.trial = c.entries+1, trial
	}
	g.at, g.busiest = c, max(g.busiest, c.entries)
	return c
}

// featAt is how hard a cell is to reach, beside the guide's others. A state's feat is the sum
// over the singles, so it is high for one that holds on to several things that are seldom had.
func (g *guide) featAt(c *cell) float32 {
	entries := int32(1)
	if c != nil {
		entries = c.entries
	}
	const common = 4 // a cell that is entered this many times less than the busiest is no feat
	return g.weight * float32(math.Log(max(1, float64(g.busiest)/float64(common*entries))))
}

// wants reports whether a state, so many frames from the start, is to be the cell's node.
func (c *cell) wants(frames int, feat float32) bool {
	switch {
	case c.node == nil, c.fruitless >= patience:
	case feat > c.node.feat+greaterFeat:
		c.chosen = 0
	case feat < c.node.feat-greaterFeat/2 || float32(frames) >= (1-shorterShare)*float32(c.node.frames):
		return false
	}
	c.fruitless = 0
	return true
}

// wear is low for a cell that play seldom comes to, and that few trials have begun in.
func (c *cell) wear() float32 {
	return float32(c.entries+1) * float32(math.Sqrt(float64(c.chosen+1))) / ((1 + c.node.feat) * (1 + c.node.feat))
}

// choose returns a cell that is little worn, or nil. The latest are drawn most often, and
// of a variable with many values, the extremes.
func (g *guide) choose(random *rand.Rand, usable func(*node) bool) (best *cell) {
	if g.kind == single && len(g.cells) > entrants && random.IntN(2) == 0 {
		low, high := slices.MinFunc(g.cells, byValue), slices.MaxFunc(g.cells, byValue)
		if low.wear() < high.wear() {
			high = low
		}
		if usable(high.node) {
			return high
		}
	}
	// Now and then it goes by trials alone, or an old fork in the way would never be come back to.
	inTurn := g.kind == nearPair && random.IntN(3) == 0
	for i := range min(entrants, len(g.cells)) {
		if u := random.Float64(); inTurn {
			i = int(u * float64(len(g.cells)))
		} else if len(g.cells) > entrants {
			i = len(g.cells) - 1 - int(u*u*u*float64(len(g.cells)))
		}
		if c := g.cells[i]; !usable(c.node) {
			c.fruitless = patience
		} else if best == nil || inTurn && c.chosen < best.chosen || !inTurn && c.wear() < best.wear() {
			best = c
		}
	}
	return best
}

func byValue(a, b *cell) int { return cmp.Compare(a.first[0], b.first[0]) }

// othersRate brings others up to a trial.
func (g *guide) othersRate(trial int) float32 {
	g.others *= float32(math.Exp(float64(g.othersAt-trial) / othersMemory))
	g.othersAt = trial
	return g.others
}

// reachedByOther notes a new cell that a trial from another guide came to.
func (g *guide) reachedByOther(trial int) {
	if g.othersRate(trial) < rareShare {
		g.own = max(g.own, freshRate)
	}
	g.others += 1.0 / othersMemory
}

// tried notes whether a trial from one of its own cells came to a new one.
func (g *guide) tried(reached bool) {
	g.own -= g.own / ownMemory
	if reached {
		g.own += 1.0 / ownMemory
	}
	const leastTries, cellsPerTry = 8, 8
	if g.stuck++; g.stuck > leastTries+len(g.cells)/cellsPerTry && g.span < g.finest {
		g.span, g.stuck = 2*g.span, 0
		g.fit()
	}
}

// hope falls once its cells have each had their trials, and no new one has come of them.
func (g *guide) hope() float32 {
	const leastTries = 30
	return 1 / (1 + float32(g.stuck)/float32(leastTries+len(g.cells)))
}

// momentum is how much likelier its own trials are to reach a new cell than any others. That is
// high on the way through a maze, and 0 for scenery, which any trial stirs as well.
func (g *guide) momentum(trial int) float32 {
	const momentumWeight = 8
	lead := max(0, g.own-2*g.othersRate(trial))
	return momentumWeight * lead * lead
}
