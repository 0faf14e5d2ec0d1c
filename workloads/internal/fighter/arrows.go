package fighter

import "github.com/rbbench/rbbench/game"

type arrowState int32

const (
	spent arrowState = iota
	flying
	inBody  // for the frame on which it arrives
	inFloor // likewise
	stuck
)

const (
	arrowDrag   = one / 16 // speed lost in a metre
	arrowRadius = 5 * cm
	stuckFrames = 60
)

type arrow struct {
	pos, vel vec
	owner    int32
	state    arrowState
	life     int32 // frames left, once stuck
}

func (a *arrow) glide() {
	a.vel = a.vel.sub(a.vel.scale(a.vel.length().mul(arrowDrag)))
	a.vel.y -= gravity
	a.pos = a.pos.add(a.vel)
}

func (w *world) initArrows() {
	w.arrows = make([]arrow, w.config.arrows)
	w.targets.spots, w.targets.grid.next = make([]vec, len(w.arrows)), make([]int32, len(w.arrows))
	w.arrowsLoosed, w.lastVolley.arrows = make(marks, 1), make([]arrow, len(w.arrows))
	w.liveArrows = make([]int32, 0, len(w.arrows))
}

// flyArrows runs in chunks, so each arrow changes only itself. landArrows then
// gathers the outcomes in a fixed order.
func (w *world) flyArrows(_ *game.Frame, lo, hi int) {
	for _, i := range w.liveArrows[lo:hi] {
		a := &w.arrows[i]
		if a.state != flying {
			continue
		}
		a.glide()
		if _, touching := w.bodies[1-a.owner].touch(a.pos, arrowRadius); touching {
			a.state = inBody
		} else if a.pos.y <= w.floorHeight(a.pos) {
			a.state = inFloor
		}
	}
}

func (w *world) landArrows(*game.Frame) {
	var volleys [players]hit
	live := w.liveArrows[:0]
	w.arrowsLoosed[0] = 0
	for _, i := range w.liveArrows {
		a := &w.arrows[i]
		switch a.state {
		case inBody:
			v := &volleys[1-a.owner]
			*v = hit{storm, a.pos, a.vel.x.clamp(-1, 1), v.count + 1}
			*a = arrow{}
		case inFloor:
			w.impacts.add(impact{arrowInFloor, a.pos, moves[storm].blow.damage})
			a.state, a.life = stuck, stuckFrames
		case stuck:
			a.life--
			if a.life == 0 {
				*a = arrow{}
			}
		}
		if a.state != spent {
			w.arrowsLoosed[0] = 1
		}
		if w.listed(a) {
			live = append(live, i)
		}
	}
	w.liveArrows = live
	for p, v := range volleys {
		if v.count > 0 {
			w.hits[p].add(v)
		}
	}
}
