package arena

// stream keeps apart the random numbers of different purposes.
type stream uint32

const (
	joining stream = iota
	connecting
	jittering
	spawning
	spreading
	targeting
)

// random returns a number from 0 up to 1. It has no state to save.
func (w *world) random(s stream, frame, index int) float32 {
	return float32(hash(hash(hash(w.seed, uint32(s)), uint32(frame)), uint32(index))>>8) / (1 << 24)
}

// scatter returns a point within 1 of the origin on each axis.
func (w *world) scatter(s stream, frame, index int) vec {
	axis := func(k int) float32 { return 2*w.random(s, frame, 3*index+k) - 1 }
	return vec{axis(0), axis(1), axis(2)}
}

func hash(a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) + 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return uint32(h >> 32)
}
