package fighter

import "github.com/rbbench/rbbench/game"

type action int32

const (
	standing action = iota
	walking
	crouching
	jumping
	blocking
	attacking
	blockStun
	hitStun
	knockedOut
)

const (
	fullHealth   = 1000
	fullMeter    = 3000
	meterTrickle = 2 // a frame, on top of what hits earn
	walkSpeed    = 5 * cm
	jumpSpeed    = 15 * cm
)

type fighter struct {
	pos, vel  vec
	facing    fix // 1 or -1, unscaled
	action    action
	move      moveID
	signal    signal
	clock     int32 // frames into the action
	stun      int32 // frames of it left
	connected int32 // 1 once this move has hit, so that it hits once
	combo     int32 // hits taken without recovering
	health    int32
	meter     int32
}

func (me *fighter) airborne() bool { return me.pos.y > 0 || me.vel.y > 0 }

// begin starts an action, unless it is under way.
func (me *fighter) begin(a action) {
	if me.action != a {
		me.action, me.move, me.clock = a, noMove, 0
	}
}

// control is the fighter's state machine. Of the opponent it reads only the
// position, which changes later in the frame.
func (w *world) control(_ *game.Frame, p int) {
	me, c := &w.duel.fighters[p], &w.duel.inputs[p]
	me.clock, me.signal = me.clock+1, noSignal
	if w.committed(p) {
		return
	}
	me.combo = 0
	if gap := w.duel.fighters[1-p].pos.x - me.pos.x; gap != 0 {
		me.facing = gap.clamp(-1, 1)
	}
	switch {
	case w.duel.match.phase != fighting:
		me.begin(standing)
	case c.wanted != noMove:
		w.startMove(p, c.wanted)
		c.wanted = noMove
	case me.airborne():
		me.begin(jumping)
	case c.holds(game.L | game.R):
		me.begin(blocking)
	case c.vertical > 0:
		me.begin(jumping)
		me.vel = vec{x: c.walk.mul(walkSpeed), y: jumpSpeed}
	case c.vertical < 0:
		me.begin(crouching)
	case c.walk != 0:
		me.begin(walking)
		me.vel.x = c.walk.mul(walkSpeed - fix(min(w.duel.wading[p], 10))*mm)
		if me.vel.x*me.facing < 0 {
			me.vel.x /= 2 // retreating is slow
		}
	default:
		me.begin(standing)
	}
}

// committed advances an action that input cannot interrupt, and reports
// whether there still is one.
func (w *world) committed(p int) bool {
	me := &w.duel.fighters[p]
	switch me.action {
	case attacking:
		return w.attack(p)
	case hitStun, blockStun:
		me.stun = max(me.stun-1, 0)
		return me.stun > 0
	}
	return me.action == knockedOut
}

// startMove begins move m. A full meter turns any but a light attack into the super.
func (w *world) startMove(p int, m moveID) {
	me := &w.duel.fighters[p]
	if m != jab && m != sweep && w.supers && me.meter == fullMeter && w.duel.match.skyBusy == 0 {
		m, me.meter, w.duel.match.skyBusy = storm, 0, stormCooldown
	}
	me.action, me.move, me.clock, me.connected = attacking, m, 0, 0
	w.fibers[p] = moves[m].script()
}
