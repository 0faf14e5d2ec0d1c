package tracer

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Name is the call by which threads are suspended.
const Name = "ptrace"

// Now reads a clock that all processes share.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has this clock
	return time.Duration(now.Nano())
}

func inherited(fd uintptr) *os.File {
	unix.CloseOnExec(int(fd))
	return os.NewFile(fd, "tracer")
}

// widen is called only when there is sampling, as a user's pipes share a limit.
func widen(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeBytes) }) // a narrow one is only slower
	}
}

func batchPipe() (r, w *os.File, err error) { return os.Pipe() }
