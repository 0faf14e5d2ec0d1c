package blame

import (
	"regexp"

	"github.com/google/pprof/profile"
)

// A sample of a goroutine or thread that the game started has ThreadLabel, with
// the value OwnThread.
const (
	ThreadLabel = "thread"
	OwnThread   = "own"
)

// Beside reports whether a sample is of a goroutine or thread that the game
// started, and not of the tick's call into the game.
func Beside(s *profile.Sample) bool { return s.HasLabel(ThreadLabel, OwnThread) }

// markBeside labels the samples of the game's own goroutines, while the stacks
// still show who called the game. The sampler of native code sets the label itself.
func markBeside(p *profile.Profile) {
	wall := IsWall(p)
	for _, s := range p.Sample {
		if isNative(s) || len(gameFrames(s)) == 0 || onStack(s, isHarness) {
			continue
		}
		// A deep stack may have lost its outer frames. In a CPU profile, the labels tell.
		if InTick(s) && (wall || len(s.Label["phase"]) > 0) {
			continue
		}
		if s.Label == nil {
			s.Label = map[string][]string{}
		}
		s.Label[ThreadLabel] = []string{OwnThread}
	}
}

// Blocked reports whether a wall-clock sample is of a waiting goroutine or thread.
func Blocked(s *profile.Sample) bool {
	return s.HasLabel(StateLabel, Waiting) || calls(s, "runtime.gopark", "runtime.notetsleepg") || InSystemCall(s)
}

// WaitsBeside reports whether a sample is of a wait that is not the tick's.
func WaitsBeside(s *profile.Sample) bool { return Beside(s) && Blocked(s) }

// idle reports whether a goroutine waits for another one. One that sleeps or is
// in I/O is not idle: it may be holding a lock.
func idle(s *profile.Sample) bool {
	return Blocked(s) && !InSystemCall(s) && !calls(s, "time.Sleep", "internal/poll.runtime_pollWait")
}

// lockFunction matches the locks of Go, C, C++ and Rust, in that order.
var lockFunction = regexp.MustCompile(`^(internal/)?sync\.\(\*(RW)?Mutex\)\.` +
	`|^(_*GI)?_*(pthread_mutex_|pthread_rwlock_|lll_lock_wait|mtx_(timed)?lock)` +
	`|^std::(__1::)?(recursive_|shared_)?(timed_)?mutex::` +
	`|^<?(std::(\w+::)*(futex_)?(mutex|rwlock)|parking_lot::raw_(mutex|rwlock))::`)

// OnLock reports whether a sample is of a wait for a mutex.
func OnLock(s *profile.Sample) bool { return onStack(s, lockFunction.MatchString) }
