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
	for ready := (unix.PollFd{Fd: b.fd, Events: unix.POLLIN}); ready.Revents == 0; {
		over := b.over()
		// The runtime's signals end the wait when it needs this thread.
		patience := unix.NsecToTimespec(int64(50 * time.Millisecond))
		_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&ready)), 1, uintptr(unsafe.Pointer(&patience)), 0, 0, 0)
		if over && ready.Revents == 0 {
			return 0, io.EOF
		}
	}
	return b.pipe.Read(p)
}
