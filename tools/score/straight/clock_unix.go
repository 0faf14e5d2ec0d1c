//go:build unix

package straight

import (
	"time"

	"golang.org/x/sys/unix"
)

// threadTime stands still while the thread waits for a core.
func threadTime() time.Duration { return read(unix.CLOCK_THREAD_CPUTIME_ID) }

func monotonicTime() time.Duration { return read(unix.CLOCK_MONOTONIC) }

func read(clock int32) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(clock, &t); err != nil {
		panic(err)
	}
	return time.Duration(t.Nano())
}
