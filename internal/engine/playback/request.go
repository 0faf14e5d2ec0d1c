package playback

import (
	"cmp"
	"math"
	"slices"

	"github.com/rbbench/rbbench/game"
)

// Request is a frame's request to start or stop an effect. A stop needs only the key.
type Request struct {
	game.Effect
	Frame int
	Stop  bool
	// Once says that resimulating the frame will not ask again, so a restore
	// leaves the request standing.
	Once bool

	fresh bool // made in this tick
	// unmet marks, within a tick, a start that has no voice yet.
	unmet bool
}

// compareRequests orders by key and frame, and then by all the rest, so that
// nothing depends on which worker asked first. Of a frame's starts of one key
// only the first counts.
func compareRequests(a, b Request) int {
	if order := cmp.Or(keyOf(&a.Effect).compare(keyOf(&b.Effect)), cmp.Compare(a.Frame, b.Frame)); order != 0 {
		return order
	}
	here, there := bitsOf(a.At), bitsOf(b.At)
	return cmp.Or(
		falseFirst(a.Stop, b.Stop), falseFirst(b.ConfirmedOnly, a.ConfirmedOnly), falseFirst(a.Once, b.Once),
		cmp.Compare(a.Frames, b.Frames), slices.Compare(here[:], there[:]))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// bitsOf lets places be compared even if they are not numbers.
func bitsOf(at [3]float32) [3]uint32 {
	return [3]uint32{math.Float32bits(at[0]), math.Float32bits(at[1]), math.Float32bits(at[2])}
}
