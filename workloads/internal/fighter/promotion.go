package fighter

import "github.com/rbbench/rbbench/game"

// Technique: promotion. A heavy blow shakes the nearest chime loose, and it can
// hurt whoever it falls on. Any chime might be the one, but only that one need
// be rolled back. It enters gameplay in a state that every machine agrees on,
// a full window before it can touch anything: by then its promotion is
// confirmed, and the picture has eased over from where the wind had it.

const (
	promotionLead = 7
	shakingBlow   = 90
	chimeRadius   = 12 * cm
)

type promotion struct {
	chime int32
	clock int32 // frames since it was promoted, from 1; 0 if none is
	chain chain
}

func (w *world) promoteChime(*game.Frame) {
	p := &w.duel.promoted
	for _, i := range w.impacts.all() {
		if p.clock == 0 && i.kind == cleanHit && i.strength >= shakingBlow {
			p.chime, p.clock = int32(((i.at.x+stageHalfWidth)/chimeSpacing).clamp(0, fix(min(len(w.chimes), chimesInRow)-1))), 1
			p.chain.hang(chimeHook(int(p.chime)))
		}
	}
}

// dropChime feels no wind, which is cosmetic.
func (w *world) dropChime(*game.Frame) {
	p := &w.duel.promoted
	if p.clock == 0 {
		return
	}
	p.clock++
	p.chain.swing(vec{}, p.clock <= promotionLead)
	at := p.chain.links[chainLinks-1]
	if p.clock <= promotionLead {
		return
	}
	for victim := range w.bodies {
		if _, touching := w.bodies[victim].touch(at, chimeRadius); touching {
			w.hits[victim].add(hit{fallingChime, at, 0, 1})
			*p = promotion{}
		}
	}
	if p.clock > 0 && at.y <= w.floorHeight(at) {
		w.impacts.add(impact{chimeOnFloor, at, moves[fallingChime].blow.damage})
		*p = promotion{}
	}
}

// shownChime is where to draw a chime.
func (w *world) shownChime(i int) [chainLinks]vec {
	links := w.chimes[i].links
	if p := &w.duel.promoted; p.clock > 0 && int(p.chime) == i {
		for l := range links {
			links[l] = links[l].lerp(p.chain.links[l], fix(min(p.clock, promotionLead))*one/promotionLead)
		}
	}
	return links
}
