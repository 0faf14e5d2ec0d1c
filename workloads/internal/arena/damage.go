package arena

import (
	"math"

	"github.com/rbbench/rbbench/game"
)

// guardShare is how much of the damage a raised shield takes.
const guardShare = 0.75

// applyHits does the damage in the present, in the order that the shots came.
func (w *world) applyHits(f *game.Frame) {
	fencepost(f, "hits", w.queue.hits)
	f.Observe("hit requests", float64(len(w.queue.requests)))
	f.Observe("rewinds", float64(w.queue.rewinds))
	for i, h := range w.queue.hits {
		r := &w.queue.rays[i]
		shooter := &w.players[r.shooter]
		for _, word := range [...]uint32{uint32(h.actor), uint32(h.life), uint32(h.limb), math.Float32bits(h.distance), math.Float32bits(h.guard)} {
			shooter.score.digest = hash(shooter.score.digest, word)
		}
		if h.actor != none && r.bolt != none {
			shooter.weapons.bolts[r.bolt].left = 0
		}
		// Whoever has died since that moment stops the shot, but their next life takes no harm.
		if h.limb == none || w.players[h.actor].life != h.life {
			continue
		}
		victim := &w.players[h.actor]
		shooter.score.hits++
		victim.health -= r.damage * limbs[h.limb].damage * (1 - guardShare*h.guard)
		if victim.health <= 0 {
			shooter.score.kills++
			victim.life, victim.spawnAt = absent, int32(f.Number()+respawnFrames)
			victim.weapons.bullets, victim.weapons.burst = 0, 0
		}
	}
}
