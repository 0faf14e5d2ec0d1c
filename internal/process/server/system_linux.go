package server

import (
	"io"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine"
)

// requestsFrom returns the stream of the parent's requests, and ends this
// process when the parent ends, even if the game never returns.
func requestsFrom(pipe *os.File) io.Reader {
	fd := int32(pipe.Fd())
	go func() {
		for hangUp := []unix.PollFd{{Fd: fd}}; hangUp[0].Revents == 0; {
			_, _ = unix.Poll(hangUp, -1) // again after a signal
		}
		os.Exit(0)
	}()
	return machine.BusyReader(pipe, func() bool { return false })
}

// moveToCore moves the calling thread to the nth of the cores that it may use,
// counted round and round. It is not pinned there, so the threads that it
// starts, and the runtime's count of cores, are not affected.
func moveToCore(n int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	onCore(0, n, func() {})
}

// onCore keeps a thread, or with 0 the caller's, on the nth of its cores during work. If
// the system does not allow that, there is no work.
func onCore(thread, n int, work func()) {
	var allowed, one unix.CPUSet
	if unix.SchedGetaffinity(thread, &allowed) != nil {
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
	if unix.SchedSetaffinity(thread, &one) == nil {
		work()
		_ = unix.SchedSetaffinity(thread, &allowed) // it held a moment ago
	}
}
