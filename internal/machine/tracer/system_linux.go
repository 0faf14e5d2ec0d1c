package tracer

import (
	"os"

	"golang.org/x/sys/unix"
)

// Name is the call by which threads are suspended.
const Name = "ptrace"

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
