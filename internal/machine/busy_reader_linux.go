package machine

import (
	"io"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// BusyReader waits for a pipe while the runtime believes it is at work. Once a Go process has
// been idle, the runtime's monitor thread wakes every few dozen microseconds
// for some milliseconds. On a shared core that adds half to a short tick, in
// one process and not in the next, and a comparison idles between all its
// ticks. A process that seems busy has the monitor look every 10 ms.
//
// An empty pipe is at its end once over returns true.
func BusyReader(pipe *os.File, over func() bool) io.Reader {
	return busyReader{pipe, int32(pipe.Fd()), over}
}

type busyReader struct {
	pipe *os.File
	fd   int32
	over func() bool
}

func (b busyReader) Read(p []byte) (int, error) {
	for {
		over := b.over()
		if b.await() {
			return b.pipe.Read(p)
		} else if over {
			return 0, io.EOF
		}
	}
}

// await reports whether the pipe became ready. The runtime's signals end the wait when it
// needs this thread, which it can take only as a call begins: so this must stay a call.
//
//go:noinline
func (b busyReader) await() bool {
	ready, patience := unix.PollFd{Fd: b.fd, Events: unix.POLLIN}, unix.NsecToTimespec(int64(50*time.Millisecond))
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&ready)), 1, uintptr(unsafe.Pointer(&patience)), 0, 0, 0)
	return ready.Revents != 0
}
