package fighter

import "github.com/rbbench/rbbench/game"

const (
	stageHalfWidth = 4 * one
	stageHalfDepth = 2 * one
	pushBoxWidth   = 60 * cm
	pushBoxHeight  = 120 * cm
)

func (w *world) moveFighters(f *game.Frame) {
	for p := range w.duel.fighters {
		me := &w.duel.fighters[p]
		me.pos = me.pos.add(me.vel)
		if me.pos.y > 0 {
			me.vel.y -= 3 * gravity // real gravity feels floaty
		} else {
			me.pos.y, me.vel = 0, vec{x: me.vel.x * 3 / 4}
		}
		me.pos.x = me.pos.x.clamp(-stageHalfWidth, stageHalfWidth)
	}
	fencepost(f, "fighters moved", &w.duel.fighters)
	separate(&w.duel.fighters[0], &w.duel.fighters[1])
	fencepost(f, "fighters separated", &w.duel.fighters)
}

// separate pushes overlapping fighters apart, and never through a wall.
func separate(a, b *fighter) {
	if (a.pos.x-b.pos.x).abs() >= pushBoxWidth || (a.pos.y-b.pos.y).abs() >= pushBoxHeight {
		return
	}
	if a.pos.x > b.pos.x || a.pos.x == b.pos.x && a.facing < 0 {
		a, b = b, a
	}
	const limit = stageHalfWidth - pushBoxWidth/2
	middle := ((a.pos.x + b.pos.x) / 2).clamp(-limit, limit)
	a.pos.x, b.pos.x = middle-pushBoxWidth/2, middle+pushBoxWidth/2
}
