//go:build !linux

package machine

import "time"

type threads struct{}

func (threads) delay(int, int64) (delay, longest int64) { return 0, 0 }

type throttle struct{}

func (throttle) open(string)  {}
func (throttle) since() int64 { return 0 }

// Thread knows of waits for a core on Linux only.
type Thread struct{}

// Current is as on Linux.
func (*Thread) Current() bool { return true }

// Follow is as on Linux.
func (*Thread) Follow() ThreadTimes { return ThreadTimes{} }

// Times is as on Linux.
func (*Thread) Times() ThreadTimes { return ThreadTimes{} }

// UnfollowedTime is known on Linux only.
func UnfollowedTime() time.Duration { return 0 }

// RunQueueKnown reports whether this system tells run-queue delay.
func RunQueueKnown() bool { return false }

// Steal is known on Linux only.
func Steal() time.Duration { return 0 }

// CPUTime is known on Linux only.
func CPUTime() time.Duration { return 0 }

// CPUTimeOf is known on Linux only.
func CPUTimeOf(int) time.Duration { return 0 }

// KernelUse is known on Linux only.
func KernelUse() (faults int64, kernel time.Duration) { return 0, 0 }

// KernelHidden can be true on Linux only.
func KernelHidden() bool { return false }
