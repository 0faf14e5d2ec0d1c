package fighter

// hash mixes two numbers. Tasks that run at the same time cannot share a
// generator, so each seeds its own dice from the frame and an object's index.
func hash(a, b uint32) uint32 {
	h := a*0x9e3779b1 + b
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// dice is a stream of random numbers.
type dice uint32

// dice returns the stream for one object on one frame.
func (w *world) dice(frame, object int) dice {
	return dice(hash(hash(w.seed, uint32(frame)), uint32(object)))
}

// Frames before the first, which seed each subsystem's starting state.
const (
	rubbleSeed = -1 - iota
	crowdSeed
	grassSeed
)

// The objects that roll dice on every frame.
const (
	pondDice = iota
	cameraDice
)

// below returns a number from 0 up to but not including n.
func (d *dice) below(n int) int {
	*d++
	return int(uint64(hash(uint32(*d), 0)) * uint64(n) >> 32)
}

func (d *dice) between(lo, hi fix) fix { return lo + fix(d.below(int(hi-lo))) }

// within returns a point in the box from -extent to extent.
func (d *dice) within(extent vec) vec {
	return vec{d.between(-extent.x, extent.x), d.between(-extent.y, extent.y), d.between(-extent.z, extent.z)}
}
