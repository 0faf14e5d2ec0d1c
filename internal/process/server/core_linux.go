package server

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// moveToCore moves the calling thread to the nth of the cores that it may use,
// counted round and round. It is not pinned there, so the threads that it
// starts, and the runtime's count of cores, are not affected.
func moveToCore(n int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, one unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	n %= allowed.Count()
	for core := 0; one.Count() == 0; core++ {
		if !allowed.IsSet(core) {
			continue
		}
		if n--; n < 0 {
			one.Set(core)
		}
	}
	if unix.SchedSetaffinity(0, &one) == nil {
		_ = unix.SchedSetaffinity(0, &allowed) // it held a moment ago
	}
}
