package fighter

import "github.com/rbbench/rbbench/game"

const (
	maxFireballs   = 8
	fireballRadius = 20 * cm
	fireballSpeed  = 9 * cm
	fireballFrames = 100
)

type fireball struct {
	pos       vec
	direction fix // 1 or -1, unscaled
	owner     int32
	life      int32 // 0 in a free slot
}

// castFireball takes the first free slot. The players share the pool, so their
// tasks are exclusive: which slot each gets must not depend on timing.
func (w *world) castFireball(_ *game.Frame, p int) {
	me := &w.duel.fighters[p]
	if !me.releases(fireballMove) {
		return
	}
	at := w.bodies[p].joints[moves[fireballMove].bone]
	at.z = 0
	for i := range w.duel.fireballs {
		if b := &w.duel.fireballs[i]; b.life == 0 {
			*b = fireball{at, me.facing, int32(p), fireballFrames}
			return
		}
	}
}

func (w *world) moveFireballs(*game.Frame) {
	balls := &w.duel.fireballs
	for i := range balls {
		b := &balls[i]
		if b.life == 0 {
			continue
		}
		b.life--
		b.pos.x += fireballSpeed * b.direction
		if _, touching := w.bodies[1-b.owner].touch(b.pos, fireballRadius); touching {
			w.hits[1-b.owner].add(hit{fireballMove, b.pos, b.direction, 1})
			b.life = 0
		}
	}
	for i := range balls {
		for j := range i {
			a, b := &balls[i], &balls[j]
			if a.life > 0 && b.life > 0 && a.owner != b.owner && a.pos.sub(b.pos).shorterThan(2*fireballRadius) {
				a.life, b.life = 0, 0
				w.impacts.add(impact{fireballClash, a.pos.lerp(b.pos, half), moves[fireballMove].blow.damage})
			}
		}
	}
}
