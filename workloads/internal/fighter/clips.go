package fighter

// stance is a pose as an animator would give it, in degrees.
type stance struct {
	drop              fix
	lean, twist       int
	leftArm, rightArm limb
	leftLeg, rightLeg limb
}

// limb swings forward at the shoulder or hip and bends at the elbow or knee.
type limb struct{ swing, bend int }

// at makes s the key of a frame.
func (s stance) at(frame int32) keyframe {
	pitch := func(degrees int) quat { return turn(vec{z: one}, degrees) }
	yaw := func(degrees int) quat { return turn(vec{y: one}, degrees) }
	p := pose{drop: s.drop}
	for b := range p.turns {
		p.turns[b] = noTurn
	}
	p.turns[spine], p.turns[chest] = pitch(-s.lean), yaw(-s.twist)
	p.turns[neck] = yaw(s.twist).mul(pitch(s.lean / 2)) // eyes stay on the opponent
	p.turns[leftShoulder], p.turns[leftElbow] = pitch(s.leftArm.swing), pitch(s.leftArm.bend)
	p.turns[rightShoulder], p.turns[rightElbow] = pitch(s.rightArm.swing), pitch(s.rightArm.bend)
	p.turns[leftHip], p.turns[leftKnee] = pitch(s.leftLeg.swing), pitch(-s.leftLeg.bend)
	p.turns[rightHip], p.turns[rightKnee] = pitch(s.rightLeg.swing), pitch(-s.rightLeg.bend)
	return keyframe{frame, p}
}

var (
	guardArm = limb{35, 110}
	frontLeg = limb{30, 30}
	backLeg  = limb{-5, 25}

	guardStance  = stance{drop: 6 * cm, lean: 8, leftArm: guardArm, rightArm: guardArm, leftLeg: frontLeg, rightLeg: backLeg}
	breathStance = stance{drop: 10 * cm, lean: 12, leftArm: limb{30, 115}, rightArm: guardArm, leftLeg: frontLeg, rightLeg: backLeg}
	strideStance = stance{drop: 6 * cm, lean: 8, twist: 10, leftArm: guardArm, rightArm: guardArm, leftLeg: backLeg, rightLeg: frontLeg}
	crouchStance = stance{drop: 45 * cm, lean: 25, leftArm: guardArm, rightArm: guardArm, leftLeg: limb{80, 125}, rightLeg: limb{55, 125}}
	tuckStance   = stance{lean: 20, leftArm: guardArm, rightArm: guardArm, leftLeg: limb{95, 130}, rightLeg: limb{80, 130}}
	coverStance  = stance{drop: 12 * cm, lean: 15, leftArm: limb{70, 120}, rightArm: limb{70, 120}, leftLeg: frontLeg, rightLeg: backLeg}
	reelStance   = stance{drop: 8 * cm, lean: -30, twist: 25, leftArm: limb{50, 30}, rightArm: limb{-20, 40}, leftLeg: frontLeg, rightLeg: backLeg}
	fallenStance = stance{drop: 82 * cm, lean: -85, leftLeg: limb{88, 0}, rightLeg: limb{100, 25}}

	watchStance = stance{lean: 5, leftArm: limb{30, 40}, rightArm: limb{20, 60}}
	swayStance  = stance{drop: 3 * cm, lean: 12, twist: 15, leftArm: limb{35, 40}, rightArm: limb{35, 70}, leftLeg: limb{12, 24}}
	cheerStance = stance{lean: -10, twist: -10, leftArm: limb{40, 30}, rightArm: limb{165, 10}}
)

var actionClips = [...]clip{
	standing:   {guardStance.at(0), breathStance.at(30), guardStance.at(60)},
	walking:    {guardStance.at(0), strideStance.at(14), guardStance.at(28)},
	crouching:  {crouchStance.at(0)},
	jumping:    {guardStance.at(0), tuckStance.at(16), guardStance.at(36)},
	blocking:   {coverStance.at(0)},
	blockStun:  {coverStance.at(0)},
	hitStun:    {reelStance.at(0), guardStance.at(30)},
	knockedOut: {reelStance.at(0), fallenStance.at(30)},
}

var (
	watchClip = clip{watchStance.at(0), swayStance.at(50), watchStance.at(110)}
	cheerClip = clip{swayStance.at(0), cheerStance.at(14), swayStance.at(34)}
)

// moveClips is timed from the frame data, so the two cannot disagree.
var moveClips = func() (clips [moveCount]clip) {
	for id := jab; id <= storm; id++ {
		m := &moves[id]
		clips[id] = clip{
			guardStance.at(0), m.windUp.at(m.startUp / 2), m.strike.at(m.startUp),
			m.strike.at(m.startUp + m.active), guardStance.at(m.frames()),
		}
	}
	return clips
}()
