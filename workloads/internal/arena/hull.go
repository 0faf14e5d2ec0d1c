package arena

// hullBones are the bones between which a player can be hit.
var hullBones = [...]int{
	pelvis, chest, neck, head,
	left + shoulder, left + elbow, left + wrist, left + hip, left + knee, left + ankle,
	right + shoulder, right + elbow, right + wrist, right + hip, right + knee, right + ankle,
}

// hull is the joints at which a player's capsules end.
type hull [len(hullBones)]vec

// No part of a hull is further than hullRadius from its pelvisJoint.
const (
	pelvisJoint = 0
	hullRadius  = 1.4
)

// limbs are the capsules, with what a hit on each multiplies the damage by.
var limbs = [...]struct {
	from, to       int
	radius, damage float32
}{
	{0, 1, 0.2, 1}, {2, 3, 0.12, 2.5}, // the torso and the head
	{4, 5, 0.07, 0.7}, {5, 6, 0.06, 0.5}, {7, 8, 0.1, 0.8}, {8, 9, 0.08, 0.6},
	{10, 11, 0.07, 0.7}, {11, 12, 0.06, 0.5}, {13, 14, 0.1, 0.8}, {14, 15, 0.08, 0.6},
}

func (h *hull) fit(p *pose) {
	for i, b := range &hullBones {
		h[i] = p[b].at
	}
}
