package sampler

import (
	"sync/atomic"
	"time"
)

// The kernel samples at an even pace. If the game's passes keep nearly the same pace, the
// samples creep through a pass, and linger in whichever function an interruption slows
// most. One with half of the time can then get a quarter of the samples, or two thirds.

const (
	// usualFinePeriod is prime, so that no timer of the game's locks to it. Below
	// shortestFinePeriod, the samples would slow the game too much.
	usualFinePeriod, shortestFinePeriod = 249_989 * time.Nanosecond, 200 * time.Microsecond
	// sampleCost is about how much of a period a sample takes from the game, in a virtual machine.
	sampleCost = 15 * time.Microsecond
	// safeStride is how far each sample must land from the last one's place in its pass, for
	// a difference in sampleCost to matter little. In a short pass, safeShare of it must do.
	safeStride, safeShare = 115 * time.Microsecond, 0.45
)

// passTime is that of this process's game, in nanoseconds, or 0.
var passTime atomic.Int64

// ExpectPasses tells the later fine profiles of native code how long a pass takes.
func ExpectPasses(pass time.Duration) { passTime.Store(int64(pass)) }

// periodBeside returns the period nearest to the usual one that does not keep step with a pass.
func periodBeside(pass time.Duration) time.Duration {
	if pass < 2*sampleCost { // its place is as good as random
		return usualFinePeriod
	}
	for change := time.Duration(0); ; change += time.Microsecond {
		for _, period := range []time.Duration{usualFinePeriod - change, usualFinePeriod + change} {
			stride := (period - sampleCost) % pass
			if period >= shortestFinePeriod && min(stride, pass-stride) >= min(safeStride, time.Duration(safeShare*float64(pass))) {
				return period
			}
		}
	}
}
