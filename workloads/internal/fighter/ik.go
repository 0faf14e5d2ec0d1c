package fighter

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
func (w *world) plantFeet(j *joints, facing fix) {
	const ankle, lifted = 5 * cm, 15 * cm
	for _, foot := range [...]bone{leftFoot, rightFoot} {
		if at := j[foot]; at.y < lifted {
			at.y = w.floorHeight(at) + ankle
			j.reach(foot, at, vec{x: facing * one})
		}
	}
}
