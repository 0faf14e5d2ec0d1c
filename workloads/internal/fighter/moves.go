package fighter

type moveID int32

const (
	noMove moveID = iota
	jab
	kick
	sweep
	uppercut
	throw
	fireballMove
	storm
	fallingChime // nobody's move, but it has a blow
	moveCount
)

// move is an attack's frame data.
type move struct {
	startUp, active, recovery int32

	bone   bone // carries the hit box
	radius fix  // of the hit box; 0 for a move that only spawns things
	lunge  fix  // forward speed until the move recovers
	blow   blow

	windUp, strike stance
}

// blow is what a hit does.
type blow struct {
	damage, stun int32
	push, lift   fix
	unblockable  bool
}

func (m *move) frames() int32 { return m.startUp + m.active + m.recovery }

var moves = [moveCount]move{
	jab: {
		startUp: 4, active: 3, recovery: 8, bone: leftHand, radius: 22 * cm, lunge: 5 * cm,
		blow:   blow{damage: 40, stun: 14, push: 4 * cm},
		windUp: stance{lean: 5, leftArm: limb{30, 120}, rightArm: guardArm, leftLeg: frontLeg, rightLeg: backLeg},
		strike: stance{lean: 20, twist: 20, leftArm: limb{105, 0}, rightArm: guardArm, leftLeg: frontLeg, rightLeg: backLeg},
	},
	kick: {
		startUp: 9, active: 4, recovery: 15, bone: rightFoot, radius: 26 * cm, lunge: 7 * cm,
		blow:   blow{damage: 90, stun: 20, push: 9 * cm},
		windUp: stance{lean: -5, leftArm: guardArm, rightArm: guardArm, rightLeg: limb{80, 110}},
		strike: stance{lean: -25, twist: -30, leftArm: guardArm, rightArm: limb{-30, 40}, rightLeg: limb{100, 0}},
	},
	sweep: {
		startUp: 7, active: 4, recovery: 17, bone: rightFoot, radius: 24 * cm, lunge: 6 * cm,
		blow:   blow{damage: 70, stun: 26, push: 3 * cm, lift: 5 * cm},
		windUp: crouchStance,
		strike: stance{drop: 50 * cm, lean: 20, leftArm: guardArm, leftLeg: limb{85, 140}, rightLeg: limb{70, 0}},
	},
	uppercut: {
		startUp: 6, active: 5, recovery: 24, bone: rightHand, radius: 32 * cm, lunge: 5 * cm,
		blow:   blow{damage: 120, stun: 36, push: 3 * cm, lift: 14 * cm},
		windUp: crouchStance,
		strike: stance{lean: 10, twist: -35, leftArm: guardArm, rightArm: limb{115, 30}, leftLeg: frontLeg, rightLeg: backLeg},
	},
	throw: {
		startUp: 6, active: 2, recovery: 22, bone: rightHand, radius: 18 * cm, lunge: 3 * cm,
		blow:   blow{damage: 110, stun: 34, push: 8 * cm, lift: 9 * cm, unblockable: true},
		windUp: guardStance,
		strike: stance{lean: 25, leftArm: limb{95, 20}, rightArm: limb{95, 20}, leftLeg: frontLeg, rightLeg: backLeg},
	},
	fireballMove: {
		startUp: 12, active: 1, recovery: 18, bone: rightHand,
		blow:   blow{damage: 60, stun: 18, push: 6 * cm},
		windUp: stance{drop: 10 * cm, twist: 50, leftArm: limb{-10, 80}, rightArm: limb{-30, 80}, leftLeg: frontLeg, rightLeg: backLeg},
		strike: stance{drop: 10 * cm, lean: 15, leftArm: limb{90, 0}, rightArm: limb{90, 0}, leftLeg: frontLeg, rightLeg: backLeg},
	},
	fallingChime: {blow: blow{damage: 20, stun: 8}},
	storm: {
		startUp: 20, active: 1, recovery: 25,
		blow:   blow{damage: 4, stun: 10}, // each arrow's
		windUp: crouchStance,
		strike: stance{lean: -15, leftArm: limb{160, 0}, rightArm: limb{160, 0}, leftLeg: frontLeg, rightLeg: backLeg},
	},
}
