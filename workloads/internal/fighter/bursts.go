package fighter

import (
	"slices"

	"github.com/rbbench/rbbench/game"
)

// puffFrames is how often a trail or a running foot starts a system.
const puffFrames = 4

// burst starts a system in the first free slot. Every emitter shares the slots,
// so their tasks are exclusive.
func (w *world) burst(f *game.Frame, kind cueKind, count int32, at vec) {
	p := &w.systems
	if free := slices.Index(p.slots[p.gusts:], nil); free >= 0 && count > 0 {
		w.spawn(f, p.gusts+free, cue{kind: kind, born: int32(f.Number()), count: min(count, systemSize), at: at})
	}
}

func (w *world) emitImpactSparks(f *game.Frame) {
	var volley impact // a frame's arrows share one system
	for _, i := range w.impacts.all() {
		if i.kind == arrowInFloor {
			volley.at, volley.strength = i.at, volley.strength+i.strength
		} else {
			w.burst(f, impactSparks, 2*i.strength, i.at)
		}
	}
	w.burst(f, dust, volley.strength/2, volley.at)
}

func (w *world) emitTrails(f *game.Frame) {
	for _, b := range w.duel.fireballs {
		if b.life > 0 && b.life%puffFrames == 0 {
			w.burst(f, fireTrail, 32, b.pos)
		}
	}
}

func (w *world) emitDust(f *game.Frame, p int) {
	if b := &w.bodies[p]; b.pos.y == 0 && b.vel.x.abs() > cm && f.Number()%puffFrames == 0 {
		w.burst(f, dust, 16, b.joints[leftFoot].lerp(b.joints[rightFoot], half))
	}
}
