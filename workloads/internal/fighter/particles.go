package fighter

import "github.com/rbbench/rbbench/game"

const (
	maxSparks   = 2048
	petalFrames = 600
)

type particle struct {
	pos, vel vec
	life     int32 // frames left
	grip     fix   // how quickly it takes on the wind's velocity
}

// advance moves a particle through the wind and around the fighters.
func (w *world) advance(p *particle, weight fix) {
	p.life--
	p.vel = p.vel.lerp(w.wind.at(p.pos), p.grip)
	p.vel.y -= weight
	p.pos = p.pos.add(p.vel)
	for b := range w.bodies {
		if out, touching := w.bodies[b].touch(p.pos, cm); touching {
			p.pos, p.vel = p.pos.add(out), p.vel.lerp(w.bodies[b].vel, half)
		}
	}
	if p.pos.y < 0 {
		p.pos.y, p.vel.y = 0, -p.vel.y/2
	}
}

func newPetal(d dice) particle {
	return particle{
		pos:  d.within(vec{skyHalfWidth, skyHeight / 2, skyHalfDepth}).add(vec{y: skyHeight / 2}),
		life: 1 + int32(d.below(petalFrames)),
		grip: d.between(one/16, one/6),
	}
}

func (w *world) initPetals() {
	w.petals = make([]particle, w.config.petals)
	for i := range w.petals {
		w.petals[i] = newPetal(w.dice(petalSeed, i))
	}
}

// driftPetals replaces each petal that dies, so their number is constant.
func (w *world) driftPetals(f *game.Frame, lo, hi int) {
	for i := lo; i < hi; i++ {
		p := &w.petals[i]
		w.advance(p, gravity/8)
		if p.life == 0 || p.pos.x.abs() > skyHalfWidth {
			*p = newPetal(w.dice(f.Number(), i))
		}
	}
}

// sparkPool is a ring: a new spark replaces the oldest. Every emitter writes to
// it, so their tasks are exclusive.
type sparkPool struct {
	items [maxSparks]particle
	next  int32
}

func (w *world) emit(f *game.Frame, count int, at vec, speed fix) {
	pool := &w.sparks
	for range count {
		d := w.dice(f.Number(), -1-int(pool.next))
		pool.items[pool.next] = particle{at, d.within(vec{speed, speed, speed}), 15 + int32(d.below(30)), one / 24}
		pool.next = (pool.next + 1) % maxSparks
	}
}

func (w *world) emitImpactSparks(f *game.Frame) {
	for _, i := range w.impacts.all() {
		w.emit(f, 2*int(i.strength), i.at, 8*cm)
	}
}

func (w *world) emitTrails(f *game.Frame) {
	for _, b := range w.duel.fireballs {
		if b.life > 0 {
			w.emit(f, 8, b.pos, 2*cm)
		}
	}
}

func (w *world) emitDust(f *game.Frame, p int) {
	if b := &w.bodies[p]; b.pos.y == 0 && b.vel.x.abs() > cm {
		w.emit(f, 2, b.joints[leftFoot], cm)
		w.emit(f, 2, b.joints[rightFoot], cm)
	}
}

func (w *world) moveSparks(_ *game.Frame, lo, hi int) {
	for i := lo; i < hi; i++ {
		if p := &w.sparks.items[i]; p.life > 0 {
			w.advance(p, gravity/2)
		}
	}
}
