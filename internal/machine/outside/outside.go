// Package outside is how rbbench samples a game in another process, and paces any game's
// samples. The work is done by superpause, which sets these variables, so that they are no
// part of its API.
package outside

import "time"

// Profiler takes one profile of a process, in the ticks that it is told of. Threads are
// the system's ids, and times are scheduler.Now's.
type Profiler interface {
	// Start begins the profile. stop ends it, and returns it in pprof's format.
	Start() (stop func() ([]byte, error), err error)
	// BeginTick comes before the process is asked for a tick.
	BeginTick()
	// Add labels a thread's samples between two times of the tick that has begun.
	Add(thread int, start, end int64, phase string, frame int, task string)
	// EndTick says when the tick ran, and whether the process's garbage collector did.
	EndTick(start, end int64, collected bool)
}

var (
	// NewProfiler is for a process that plays its ticks on one thread. kind is any
	// superpause.Kind but Heap.
	NewProfiler func(kind string, pid, thread int) Profiler
	// Stack returns the calls that a thread is in, innermost first, or "" if it cannot be
	// sampled. No other profile of it may be running.
	Stack func(pid, thread int) string
	// ExpectPasses tells the later profiles of any kind of game how long a pass takes, so
	// that their samples do not keep step with it. With 0, it is not known.
	ExpectPasses func(time.Duration)
)
