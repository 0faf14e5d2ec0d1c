package server

import (
	"io"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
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
	return busyPipe{pipe, fd}
}

// busyPipe waits for a pipe while the runtime believes it is at work. Once a Go process has
// been idle, the runtime's monitor thread wakes every few dozen microseconds
// for some milliseconds. On a shared core that adds half to a short tick, in
// one process and not in the next, and a comparison idles between all its
// ticks. A process that seems busy has the monitor look every 10 ms.
type busyPipe struct {
	pipe *os.File
	fd   int32
}

func (b busyPipe) Read(p []byte) (int, error) {
	for ready := (unix.PollFd{Fd: b.fd, Events: unix.POLLIN}); ready.Revents == 0; {
		// The runtime's signals end the wait when it needs this thread.
		patience := unix.NsecToTimespec(int64(50 * time.Millisecond))
		_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&ready)), 1, uintptr(unsafe.Pointer(&patience)), 0, 0, 0)
	}
	return b.pipe.Read(p)
}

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
