package fighter

import "github.com/rbbench/rbbench/game"

const (
	aimTolerance = 3 * cm // how near its spot an arrow must land
	aimAttempts  = 16
)

// Technique: spread a spike over the workers. Once the dice are rolled, each
// arrow is aimed on its own. The task has nothing to do on most frames.

func (w *world) aimingTask() game.Task {
	return game.Task{Name: "super.aim", After: after("super"), Priority: urgent, Split: &game.Split{
		Len: func() int { return w.unaimed }, Run: func(_ *game.Frame, lo, hi int) { w.aimArrows(lo, hi) }, Chunks: 16,
	}}
}

// aimArrows takes each arrow's time of flight from its life.
func (w *world) aimArrows(lo, hi int) {
	for i := lo; i < hi; i++ {
		a := &w.arrows[i]
		a.vel, a.life = aimArrow(a.pos, w.targets.spots[i], int(a.life)), 0
	}
	w.keepVolley(lo, hi)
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
