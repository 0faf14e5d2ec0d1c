package fighter

import "github.com/rbbench/rbbench/game"

const (
	seatsInRow  = 32
	lanternCord = 30 * cm
)

// spectator stands with one hand on the rail and a lantern in the other.
type spectator struct {
	pose                 pose
	joints               joints
	seat                 vec
	lantern, lastLantern vec
	clock                int32
	zeal                 fix // how readily this one cheers
}

func (w *world) initCrowd() {
	w.crowd = make([]spectator, w.config.crowd)
	for i := range w.crowd {
		d := w.dice(crowdSeed, i)
		row, column := fix(i/seatsInRow), fix(i%seatsInRow-seatsInRow/2)
		s := &w.crowd[i]
		s.seat = vec{column * 60 * cm, row * 40 * cm, -8*one - row*one}
		s.pose, s.clock, s.zeal = watchClip[0].pose, int32(d.below(1000)), d.between(half, one)
		s.lantern, s.lastLantern = s.seat, s.seat
	}
}

func (w *world) stirCrowd(*game.Frame) {
	e := w.scene.excitement.mul(one - one/100)
	for _, i := range w.impacts.all() {
		e += fix(i.strength) * (one / 256)
	}
	if w.duel.match.phase == roundOver {
		e = one
	}
	w.scene.excitement = min(e, one)
}

var towardsStage = turn(vec{y: one}, -90)

func (w *world) animateCrowd(_ *game.Frame, lo, hi int) {
	fight := w.bodies[0].pos.lerp(w.bodies[1].pos, half)
	for i := lo; i < hi; i++ {
		s := &w.crowd[i]
		s.clock++
		var target, cheer pose
		watchClip.loop(s.clock, &target)
		cheerClip.loop(s.clock, &cheer)
		target.blend(&cheer, w.scene.excitement.mul(s.zeal))
		s.pose.blend(&target, one/4)

		towardsFight := turn(vec{y: one}, int((fight.x-s.seat.x)*4/one))
		s.joints.place(&s.pose, s.seat, towardsFight.mul(towardsStage))
		s.swingLantern()
	}
}

func (s *spectator) swingLantern() {
	hand := s.joints[rightHand]
	free := s.lantern.add(s.lantern.sub(s.lastLantern).scale(one - one/32)).sub(vec{y: gravity})
	s.lantern, s.lastLantern = hand.add(free.sub(hand).resized(lanternCord)), s.lantern
}
