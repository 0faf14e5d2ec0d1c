package sampler

import (
	"runtime"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// unwinds says that stacks are unwound by the libraries' tables. Elsewhere
// the walk of the frame pointers is all there is.
const unwinds = runtime.GOARCH == "amd64"

// The bytes of a thread's stack that come with a sample, to be unwound.
const deepStack, shallowStack = 32 << 10, 8 << 10

// stackBytes is less at a high rate of sampling, where the copies would slow the game.
func stackBytes(p *profile.Profile) int {
	if p.Period > finePeriod {
		return deepStack
	}
	return shallowStack
}

// sample is a thread at one moment.
type sample struct {
	thread     int
	state      tracer.State
	when       time.Duration // by clock.Shared
	time       time.Duration // that it stands for
	pc, sp, fp uint64        // fp is 0 if it is not known
	stack      []byte        // from sp up
	chain      []uint64      // by the frame pointers, starting with pc
}

// source takes samples of a process's threads. Each is valid during its visit.
type source interface {
	name() string
	// next waits for about a pollPeriod, and passes on the new samples. It returns
	// the time before which there will be no more.
	next(visit func(*sample)) (until time.Duration)
	// close passes on those that are left.
	close(visit func(*sample))
	// lost is how many samples were dropped for each that was taken.
	lost() float64
}

// noSource stands in where nothing may be sampled, so that waits can still be polled.
type noSource struct{}

func (noSource) name() string                     { return "" }
func (noSource) next(func(*sample)) time.Duration { return rest() }
func (noSource) close(func(*sample))              {}
func (noSource) lost() float64                    { return 0 }
