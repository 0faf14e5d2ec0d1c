package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

// timings are what some plays of one trial cost: the least of each figure, since noise only adds.
type timings struct {
	plays   int
	restore []float32
	passes  []explore.Pass
	looks   []explore.Look
	// objectives go with the measures of the one process that made the plays.
	objectives [][2]*objective
}

// fold takes in another play.
func (t *timings) fold(again *explore.Trial) {
	t.plays++
	t.passes, t.looks = t.passes[:min(len(t.passes), len(again.Passes))], t.looks[:min(len(t.looks), len(again.Looks))]
	t.restore = t.restore[:min(len(t.restore), len(again.Restore))]
	lower(t.restore, again.Restore)
	for i := range t.passes {
		p, q := &t.passes[i], again.Passes[i]
		*p = explore.Pass{Play: min(p.Play, q.Play), Once: min(p.Once, q.Once), Save: min(p.Save, q.Save)}
	}
	for i := range t.looks {
		lower(t.looks[i].Peak, again.Looks[i].Peak)
		lower(t.looks[i].Least, again.Looks[i].Least)
	}
}

func lower(values, others []float32) {
	for i := range min(len(values), len(others)) {
		values[i] = min(values[i], others[i])
	}
}

// fillSaves gives each pass that had no save the lesser of those before and after it.
func fillSaves(passes []explore.Pass, before float32) []explore.Pass {
	passes = slices.Clone(passes)
	for from, to := 0, 0; to < len(passes); to++ {
		if after := passes[to].Save; after > 0 {
			for i := from; i < to; i++ {
				passes[i].Save = min(after, cmp.Or(before, after))
			}
			from, before = to+1, after
		}
	}
	return passes
}

// ticks predicts, for each look, the longest tick that ends since the one before: a restore,
// and a window of passes with their saves. Those before the trial count as ordinary for its node.
func (t *timings) ticks(from *node, window int, restore float32) []float32 {
	before := slices.Repeat([]explore.Pass{{Play: from.pace, Save: from.save}}, min(window-1, from.frames))
	passes := append(before, fillSaves(t.passes, from.save)...)
	ticks, look := make([]float32, len(t.looks)), 0
	for end := len(before); look < len(ticks); end++ {
		tick := passes[end].Once
		for _, p := range passes[max(0, end+1-window) : end+1] {
			tick += p.Play + p.Save
		}
		if window > 1 && look == 0 && len(t.restore) > 0 {
			tick += t.restore[explore.MeasureRestore]
		} else if window > 1 {
			tick += restore
		}
		if ticks[look] = max(ticks[look], tick); end+1-len(before) == t.looks[look].Frames {
			look++
		}
	}
	return ticks
}

// each calls see with every objective's value at a look, but the tick's.
func (t *timings) each(look int, see func(o *objective, value float32)) {
	l := &t.looks[look]
	for i, pair := range t.objectives[:min(len(t.objectives), len(l.Peak))] {
		see(pair[0], t.peak(look, i))
		if !math.IsInf(float64(l.Least[i]), 0) && !pair[1].exact() {
			see(pair[1], l.Least[i])
		}
	}
}

func (t *timings) peak(look, measure int) float32 {
	if look == 0 && measure < len(t.restore) {
		return max(t.looks[0].Peak[measure], t.restore[measure])
	}
	return t.looks[look].Peak[measure]
}

// floor is a tick of nothing but a look's quickest pass and save.
func (t *timings) floor(look, window int) float32 {
	least := t.looks[look].Least
	return float32(window) * (least[explore.MeasurePass] + least[explore.MeasureSave])
}

// isEven reports whether the passes of a look's tick all took about as long.
func (t *timings) isEven(look int, tick float32, window int) bool {
	const alike = 0.85
	return t.floor(look, window) > alike*tick
}

// blame is what makes a tick long.
type blame struct {
	measure string
	steady  bool    // every pass is slow
	excess  float32 // of the measure, over its usual
}

// blameFor returns the narrowest measure that explains a look's tick. own is false if the tick
// is long only for a frame of an earlier look.
func blameFor(t *timings, look int, tick float32, window int) (b blame, own bool) {
	const mostOfIt, someOfIt = 0.6, 0.3
	l := &t.looks[look]
	floor := t.floor(look, window)
	b.steady = floor > mostOfIt*tick
	var most float32
	for i, pair := range t.objectives[:min(len(t.objectives), len(l.Peak))] {
		excess := t.peak(look, i) - pair[0].usual
		// Zones come after tasks, and parts after the whole.
		if !pair[0].exact() && excess > mostOfIt*most {
			b.measure, b.excess, most = pair[0].measure, excess, max(most, excess)
		}
	}
	if b.steady && most < someOfIt*tick/float32(window) { // it is no worse than ordinary play
		b.measure = ""
	}
	return b, b.steady || most > someOfIt*(tick-floor)
}
