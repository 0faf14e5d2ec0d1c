package fighter

import "github.com/rbbench/rbbench/game"

// Technique: gameplay drives the picture, and never reads it. Boxes follow the
// animated skeleton, and IK adjusts a copy, so it can be left out of any pass.

// reach is two-bone inverse kinematics: it moves the hand or foot end towards
// target, and bends the elbow or knee towards pole. A limb's two bones are of
// one length, so the middle joint lies square to the line between the others.
func (j *joints) reach(end bone, target, pole vec) {
	length := rig[end].offset.y.abs()
	base := j[end-2]
	line := target.sub(base)
	span := min(line.length(), 2*length)
	along := line.resized(one)
	out := pole.sub(along.scale(narrow(pole.dot(along))))
	bend := root(int64(length)*int64(length) - int64(span)*int64(span)/4)
	j[end-1] = base.add(along.scale(span / 2)).add(out.resized(bend))
	j[end] = base.add(along.scale(span))
}

// plantFeet puts on the floor each foot that the animation left near it.
func (w *world) plantFeet(_ *game.Frame, p int) {
	j, me := &w.shown[p], &w.duel.fighters[p]
	*j = w.bodies[p].joints
	if me.airborne() {
		return
	}
	const ankle, lifted = 5 * cm, 15 * cm
	for _, foot := range [...]bone{leftFoot, rightFoot} {
		if at := j[foot]; at.y < lifted {
			at.y = w.floorHeight(at) + ankle
			j.reach(foot, at, vec{x: me.facing * one})
		}
	}
}

// steadyCrowd puts each spectator's feet on the step and a hand on the rail.
func (w *world) steadyCrowd(_ *game.Frame, lo, hi int) {
	for i := lo; i < hi; i++ {
		s := &w.crowd[i]
		s.joints.reach(leftHand, s.seat.add(vec{20 * cm, 105 * cm, 35 * cm}), vec{y: -one})
		s.joints.reach(leftFoot, s.seat.add(vec{12 * cm, 5 * cm, 0}), vec{z: one})
		s.joints.reach(rightFoot, s.seat.add(vec{-12 * cm, 5 * cm, 0}), vec{z: one})
	}
}
