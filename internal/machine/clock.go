package machine

import (
	"math"
	"time"
)

const (
	// FineStep is the largest step of a clock that does not count as coarse. Reading
	// a clock, which every measured time includes, can cost as much.
	FineStep = int64(time.Microsecond)
	// clockMoves is how often ClockStep sees a clock move. A thread that loses its core
	// sees several steps as one, but hardly so many times in a row.
	clockMoves = 8
)

// ClockStep measures the step of a coarse clock, and is 0 for a fine one. A clock
// that is only slow to read never gives the same reading twice, and is fine.
func ClockStep(now func() int64) int64 {
	step, stoodStill := int64(math.MaxInt64), false
	for moves, last := 0, now(); moves < clockMoves; {
		reading := now()
		if reading == last {
			stoodStill = true
			continue
		}
		step, last = min(step, reading-last), reading
		moves++
	}
	if !stoodStill || step <= FineStep {
		return 0
	}
	return step
}
