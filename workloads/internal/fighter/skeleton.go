package fighter

import "github.com/rbbench/rbbench/game"

// bone indexes the skeleton. Parents come before their children, and a limb's
// three bones are consecutive.
type bone int32

const (
	pelvis bone = iota
	spine
	chest
	neck
	head
	leftShoulder
	leftElbow
	leftHand
	rightShoulder
	rightElbow
	rightHand
	leftHip
	leftKnee
	leftFoot
	rightHip
	rightKnee
	rightFoot
	boneCount
)

// rig is a figure at rest, facing along x with its limbs hanging.
var rig = [boneCount]struct {
	parent bone
	offset vec // from the parent's joint
	radius fix // of the flesh between the two
}{
	pelvis:        {pelvis, vec{y: 95 * cm}, 16 * cm},
	spine:         {pelvis, vec{y: 18 * cm}, 17 * cm},
	chest:         {spine, vec{y: 24 * cm}, 19 * cm},
	neck:          {chest, vec{y: 14 * cm}, 8 * cm},
	head:          {neck, vec{y: 14 * cm}, 12 * cm},
	leftShoulder:  {chest, vec{y: 6 * cm, z: -18 * cm}, 9 * cm},
	leftElbow:     {leftShoulder, vec{y: -31 * cm}, 7 * cm},
	leftHand:      {leftElbow, vec{y: -31 * cm}, 6 * cm},
	rightShoulder: {chest, vec{y: 6 * cm, z: 18 * cm}, 9 * cm},
	rightElbow:    {rightShoulder, vec{y: -31 * cm}, 7 * cm},
	rightHand:     {rightElbow, vec{y: -31 * cm}, 6 * cm},
	leftHip:       {pelvis, vec{z: -10 * cm}, 11 * cm},
	leftKnee:      {leftHip, vec{y: -45 * cm}, 10 * cm},
	leftFoot:      {leftKnee, vec{y: -45 * cm}, 8 * cm},
	rightHip:      {pelvis, vec{z: 10 * cm}, 11 * cm},
	rightKnee:     {rightHip, vec{y: -45 * cm}, 10 * cm},
	rightFoot:     {rightKnee, vec{y: -45 * cm}, 8 * cm},
}

// joints is a skeleton in world space.
type joints [boneCount]vec

// place is forward kinematics: it stands a pose at a spot.
func (j *joints) place(p *pose, at vec, heading quat) {
	var turns [boneCount]quat
	turns[pelvis] = heading.mul(p.turns[pelvis])
	j[pelvis] = at.add(rig[pelvis].offset).sub(vec{y: p.drop})
	for b := spine; b < boneCount; b++ {
		parent := rig[b].parent
		j[b] = j[parent].add(turns[parent].rotate(rig[b].offset))
		turns[b] = turns[parent].mul(p.turns[b])
	}
}

func (w *world) placeSkeleton(_ *game.Frame, p int) {
	me, b := &w.duel.fighters[p], &w.bodies[p]
	heading := noTurn
	if me.facing < 0 {
		heading = aboutFace
	}
	b.joints.place(&w.duel.poses[p], me.pos, heading)
}
