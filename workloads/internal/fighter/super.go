package fighter

import (
	"math"

	"github.com/rbbench/rbbench/game"
)

const (
	stormCooldown = 10 * 60
	stormRadius   = 5 * one / 2
	candidates    = 8      // spots tried for each arrow
	aimTolerance  = 3 * cm // how near its spot an arrow must land
	aimAttempts   = 16
)

// spawnStorm is the super: it plans and spawns a whole volley in one frame, in
// one task. That is a natural way to write it and costs one slow frame offline.
// Under rollback, every tick that resimulates the frame pays again.
func (w *world) spawnStorm(f *game.Frame) {
	for p := range players {
		if !w.duel.fighters[p].releases(storm) {
			continue
		}
		d := dice(hash(w.duel.inputs[0].luck, w.duel.inputs[1].luck) ^ w.seed)
		zone := f.Zone("storm.scatter")
		scatterTargets(w.targets, w.duel.fighters[1-p].pos.x, &d)
		zone.End()
		zone = f.Zone("storm.aim")
		w.spawnArrows(p, &d)
		zone.End()
	}
}

// scatterTargets covers the floor around x evenly but irregularly, by
// Mitchell's method: each spot is the loneliest of a few random candidates.
func scatterTargets(targets []vec, x fix, d *dice) {
	centre := vec{x: x.clamp(stormRadius-stageHalfWidth, stageHalfWidth-stormRadius)}
	for i := range targets {
		widest := int64(-1)
		for range candidates {
			spot := centre.add(d.within(vec{x: stormRadius, z: stageHalfDepth}))
			if gap := nearestTarget(targets[:i], spot); gap > widest {
				targets[i], widest = spot, gap
			}
		}
	}
}

// nearestTarget returns the square of the distance from spot to the closest target.
func nearestTarget(targets []vec, spot vec) int64 {
	nearest := int64(math.MaxInt64)
	for _, t := range targets {
		dx, dz := int64(t.x-spot.x), int64(t.z-spot.z)
		nearest = min(nearest, dx*dx+dz*dz)
	}
	return nearest
}

// spawnArrows looses an arrow at each target, from behind player p.
func (w *world) spawnArrows(p int, d *dice) {
	me := &w.duel.fighters[p]
	bows := vec{x: me.pos.x - 4*one*me.facing, y: 3 * one}
	for i, target := range w.targets {
		from := bows.add(d.within(vec{one, half, stageHalfDepth}))
		w.arrows[i] = arrow{pos: from, vel: aimArrow(from, target, 45+d.below(40)), owner: int32(p), state: flying}
	}
	w.listLiveArrows()
}

// aimArrow finds the velocity that reaches target in so many frames. Drag
// leaves no formula for it, so it shoots, sees the miss and corrects.
func aimArrow(from, target vec, frames int) vec {
	perFrame := one / fix(frames)
	vel := target.sub(from).scale(perFrame)
	for range aimAttempts {
		miss := target.sub(traceFlight(arrow{pos: from, vel: vel}, frames))
		if miss.shorterThan(aimTolerance) {
			break
		}
		vel = vel.add(miss.scale(perFrame))
	}
	return vel
}

// traceFlight returns where a will be after so many frames.
func traceFlight(a arrow, frames int) vec {
	for range frames {
		a.glide()
	}
	return a.pos
}
