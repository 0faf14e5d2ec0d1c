//go:build !linux

package machine

import "time"

// IsDescendant is known on Linux only.
func IsDescendant(int) bool { return false }

// KernelUseOf is known on Linux only.
func KernelUseOf(int) (faults int64, kernel time.Duration) { return 0, 0 }

type programThreads struct{}

func (programThreads) open(int, int)                     {}
func (programThreads) player() ThreadTimes               { return ThreadTimes{} }
func (programThreads) rest(int64) (delay, longest int64) { return 0, 0 }
