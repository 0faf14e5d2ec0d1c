package sampler

import (
	"sync/atomic"
	"time"
)

// The kernel samples at an even pace. If the game's passes keep nearly the same pace, the
// samples creep through a pass, and linger in whichever function an interruption slows
// most. One with half of the time can then get a quarter of the samples, or two thirds.

const (
	// Below shortestShare of the usual period, the samples would slow the game too much.
	shortestShare = 0.8
	// sampleCost is about how much of a period a sample takes from the game, in a virtual machine.
	sampleCost = 15 * time.Microsecond
	// A sample must land safeStride from the last one's place in its pass, for a difference
	// in sampleCost to matter little. A pass too short for that gets safeShare of its length.
	// No stride is over half of a pass, so safeShare must stay below that.
	safeStride, safeShare = 115 * time.Microsecond, 0.45
)

// passTime is that of this process's game, in nanoseconds, or 0.
var passTime atomic.Int64

// ExpectPasses tells the later fine and dense profiles how long a pass takes.
func ExpectPasses(pass time.Duration) { passTime.Store(int64(pass)) }

// outOfStep returns the period nearest to the usual one that does not keep step with a pass.
func outOfStep(usual time.Duration) time.Duration {
	pass := time.Duration(passTime.Load())
	// A long pass has several samples of its own. In a very short one, the spread of
	// their cost scatters them.
	if pass > 2*usual || pass < 2*sampleCost {
		return usual
	}
	shortest, safe := time.Duration(shortestShare*float64(usual)), min(safeStride, time.Duration(safeShare*float64(pass)))
	for change := time.Duration(0); ; change += time.Microsecond {
		for _, period := range []time.Duration{usual - change, usual + change} {
			if stride := (period - sampleCost) % pass; period >= shortest && min(stride, pass-stride) >= safe {
				return period
			}
		}
	}
}
