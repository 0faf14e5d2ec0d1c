package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Variables up to nearBytes apart are paired, nearPartners of them at most.
	nearBytes, nearPartners = 8, 2
	// Each of the hubs that are worth most is paired with each of the spokes that are, and
	// the first tripled of them make all their triples.
	hubs, spokes, tripled = 8, 40, 5
	// A variable keeps its place among those unless another is worth this much more, since a
	// guide that goes takes its cells with it.
	incumbency = 1.5
)

// worth is a variable's claim to attention: less if it is one of many, or goes its own way.
func (w *watch) worth(v *variable) float32 {
	const leastWorth = 0.1
	worth := (leastWorth + v.sway()*v.sway()*(1-min(1, v.activity(w.looks))/2)) / float32(max(1, w.classes[v.class]))
	if v.isTally() {
		worth *= leastWorth
	}
	return worth
}

// lasting is worth as a part of something more, which is less for what is soon forgotten.
func (w *watch) lasting(v *variable) float32 {
	const leastWorth = 0.15
	return w.worth(v) * (leastWorth + v.memory()*v.memory())
}

// appeal is a guide's claim to trials. It wears off for variables that have had more than their
// share, since some, such as a place in a world with no edge, give new cells for ever. And one cell
// counts for less among many.
func (w *watch) appeal(g *guide) float32 {
	const fairShare, grace, fewCells = 0.15, 100, 8
	product := 1.0
	for _, v := range g.axes {
		worth, excess := w.lasting(v), float64(v.chosen)/(fairShare*float64(w.chosen+grace))
		if g.kind == single {
			worth = (worth + w.worth(v)) / 2
		}
		product *= float64(worth) / (1 + excess*excess)
	}
	return float32(math.Pow(product, 1/float64(len(g.axes))) / math.Sqrt(1+float64(len(g.cells))/fewCells))
}

func (w *watch) noteChoice(g *guide) {
	w.chosen++
	for _, v := range g.axes {
		v.chosen++
	}
}

// makeGuides makes those of some variables, which are in the order of their places.
func (w *watch) makeGuides(all []*variable) {
	type axes [mostAxes]*variable
	old, made := make(map[axes]*guide, len(w.guides)), map[axes]bool{}
	for _, g := range w.guides {
		var key axes
		copy(key[:], g.axes)
		old[key] = g
	}
	w.guides, w.singles = nil, nil
	add := func(kind guideKind, of ...*variable) {
		var key axes
		slices.SortFunc(of, byOffset)
		if copy(key[:], of); made[key] || len(of) > 1 && of[0].offset() == of[1].offset() {
			return
		}
		g := old[key]
		if g == nil || g.kind != kind {
			g = newGuide(kind, of)
		}
		made[key], w.guides = true, append(w.guides, g)
		for _, v := range of {
			v.guides = append(v.guides, g)
		}
		if kind == single {
			g.weight, w.singles = w.lasting(of[0])*float32(math.Sqrt(float64(w.classes[of[0].class]))), append(w.singles, g)
		}
	}
	for i, x := range all {
		add(single, x)
		for _, y := range w.partners(x, all[i+1:], len(all) > classSize) {
			add(nearPair, x, y)
		}
	}
	best := w.best(all)
	for i, x := range best[:min(len(best), hubs)] {
		for j := i + 1; j < len(best); j++ {
			add(farPair, x, best[j])
			for k := j + 1; k < min(len(best), tripled); k++ {
				add(triple, x, best[j], best[k])
			}
		}
	}
}

func byOffset(a, b *variable) int {
	return cmp.Or(cmp.Compare(a.offset(), b.offset()), cmp.Compare(a.form, b.form))
}

// partners returns those of the following variables that may be coordinates together with x. In
// a crowded state, they wait until they have been judged.
func (w *watch) partners(x *variable, following []*variable, crowded bool) (partners []*variable) {
	for _, y := range following {
		if y.offset()-x.offset() > nearBytes || len(partners) == nearPartners {
			break
		}
		if x.form == y.form && !x.isTally() && !y.isTally() && (!crowded || w.looks-max(x.since, y.since) >= leastLooks) {
			partners = append(partners, y)
		}
	}
	return partners
}

// best returns the spokes, with the hubs first.
func (w *watch) best(all []*variable) []*variable {
	claim := func(v *variable) float32 { return w.lasting(v) * max(1, v.standing) }
	best := slices.SortedStableFunc(slices.Values(all), func(a, b *variable) int { return cmp.Compare(claim(b), claim(a)) })
	for rank, v := range best {
		v.standing = 1
		for _, places := range []int{tripled, hubs, spokes} {
			if rank < places {
				v.standing *= incumbency
			}
		}
	}
	return best[:min(len(best), spokes)]
}
