//go:build !linux

package sampler

import (
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine/clock"
)

// openSource returns a source even with an error.
func openSource(p *profile.Profile, space *addressSpace) (source, error) { return openTraced(p, space) }

// rest waits for a pollPeriod, and returns the time.
func rest() time.Duration {
	time.Sleep(pollPeriod)
	return clock.Shared()
}

func sampleFaster(time.Duration) (stop func()) { return nil }

// waitPoller has nothing to do, as the source gives the waits too.
type waitPoller struct{}

func newWaitPoller(*Timeline, *addressSpace) waitPoller { return waitPoller{} }

func (waitPoller) poll(func(*sample)) {}
