package superpause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// Capture is the outcome of a loop, or of several that were added up. A copy
// with another Keep or Iterations is a view of the same profile.
type Capture struct {
	Times    []time.Duration // of each iteration's Run
	Checksum uint64
	// Profile is in pprof's format and covers all iterations.
	Profile []byte
	// Iterations is what [Blame] and [Diff] divide the profile by. 0 stands for
	// the number of Times.
	Iterations float64
	// Keep, if set, picks the samples that Blame and Diff count.
	Keep func(Sample) bool

	added *profile.Profile // Profile as Add left it
}

// Add merges in a profile of so many iterations, for a capture that starts
// empty. It keeps what a game did in its ticks and the collector's work, and
// drops idle workers and rbbench's own frames.
func (c *Capture) Add(data []byte, iterations int) error {
	p, err := profile.ParseData(data)
	if err != nil {
		return err
	}
	p = blame.GameOnly(p)
	if c.added != nil {
		if p, err = profile.Merge([]*profile.Profile{c.added, p}); err != nil {
			return err
		}
	}
	c.added = p
	c.Iterations += float64(iterations)
	c.Profile, err = encode(p)
	return err
}

// Hints says what the profiler missed in the profiles that were added, and how
// to mend that.
func (c *Capture) Hints() []string {
	if c.added == nil {
		return nil
	}
	hints := slices.Sorted(slices.Values(c.added.Comments))
	return slices.DeleteFunc(hints, func(text string) bool { return strings.HasPrefix(text, blame.SampledBy) })
}

// Sampler says how native code was sampled in the profiles that were added:
// "perf_event_open", "ptrace" or "SuspendThread". It is empty for Go code.
func (c *Capture) Sampler() string {
	if c.added == nil {
		return ""
	}
	for _, text := range c.added.Comments {
		if name, ok := strings.CutPrefix(text, blame.SampledBy); ok {
			return name
		}
	}
	return ""
}

// Unsampled reports whether the profiles that were added lack processor time,
// because the system allows no sampling of native code.
func (c *Capture) Unsampled() bool { return blame.IsUnsampled(c.added) }

// side readies c, which may be nil or empty, to be compared.
func (c *Capture) side() (s blame.Side, err error) {
	if c == nil || c.Profile == nil {
		return s, nil
	}
	s = blame.Side{Profile: c.added, Iterations: cmp.Or(c.Iterations, float64(len(c.Times)))}
	if c.added == nil {
		if s.Profile, err = profile.ParseData(c.Profile); err != nil {
			return s, fmt.Errorf("superpause: %w", err)
		}
	}
	if c.Keep != nil {
		s.Keep = func(sample *profile.Sample) bool { return c.Keep(Sample{sample}) }
	} else if c.added == nil && blame.IsWall(s.Profile) {
		// Goroutines that sit idle beside the tick are not its cost.
		s.Keep = func(sample *profile.Sample) bool { return blame.InTick(sample) || !blame.Blocked(sample) }
	} else if blame.IsWall(s.Profile) {
		s.Keep = func(sample *profile.Sample) bool { return !blame.WaitsBeside(sample) }
	}
	return s, nil
}

// Sample is one stack of a profile.
type Sample struct{ sample *profile.Sample }

// Label returns the value of one of the sample's pprof labels, or "".
func (s Sample) Label(key string) string { return cmp.Or(s.sample.Label[key]...) }

// Calls reports whether a function is on the stack.
func (s Sample) Calls(function string) bool { return blame.Calls(s.sample, function) }

// Blocked reports whether a wall-clock sample is of a waiting goroutine or thread.
func (s Sample) Blocked() bool { return blame.Blocked(s.sample) }

// Beside reports whether the sample is of a goroutine or thread that the game
// started, and not of the tick's call into the game. A wall-clock profile that
// was added has those while they run, sleep or are in I/O, but not while they
// wait for another thread. So the tick's own waits are Blocked and not Beside.
func (s Sample) Beside() bool { return blame.Beside(s.sample) }

// OnLock reports whether the sample is of a wait for a mutex.
func (s Sample) OnLock() bool { return blame.OnLock(s.sample) }

// Collecting reports whether the sample is of the garbage collector's work, or
// of a wait for it.
func (s Sample) Collecting() bool { return blame.Collecting(s.sample) }
