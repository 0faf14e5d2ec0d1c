package libretro

import (
	"fmt"
	"math"
	"os"

	"github.com/rbbench/rbbench/internal/plan"
)

const (
	// ratePrecision rounds a rate to thousandths, so that it prints and is typed short.
	ratePrecision = 1000
	// notableChange is the share by which a rate must change to be worth a notice.
	// Interlaced video is 0.3% slower than progressive, and games switch often.
	notableChange = 0.01
)

// current is this process's core, or nil.
var current *core

// Rate returns the frames a second that the process's core gave last before frame 0.
// That depends on its content and options, so it is 0 until the game has started. It
// is also 0 if the core gave none that makes sense.
func Rate() (rate float64, isCore bool) {
	if current == nil {
		return 0, false
	}
	return usableRate(current.fps), true
}

func usableRate(fps float64) float64 {
	if !plan.IsRate(fps) {
		return 0
	}
	return math.Round(fps*ratePrecision) / ratePrecision
}

// noteNewRate tells, once, of a change in the match. A run has one rate throughout.
func (c *core) noteNewRate(frame int) {
	rate := usableRate(c.host.av.fps)
	if c.rateNoted || rate == 0 || math.Abs(rate-c.fps) < notableChange*rate {
		return
	}
	c.rateNoted = true
	fmt.Fprintf(os.Stderr, "the core changes to %g Hz in frame %d, but a run keeps one rate: to be judged at this one, add --rate %[1]g\n", rate, frame)
}
