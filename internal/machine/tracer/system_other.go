//go:build !linux && !windows

package tracer

import (
	"os"
	"syscall"
	"time"
)

// Name is empty, as nothing is sampled here.
const Name = ""

func inherited(fd uintptr) *os.File {
	syscall.CloseOnExec(int(fd))
	return os.NewFile(fd, "tracer")
}

func widen(*os.File) {}

func batchPipe() (r, w *os.File, err error) { return os.Pipe() }

type process struct{}

func watch(int, int, Request) (*process, error) { return nil, syscall.ENOSYS }

func (*process) close()             {}
func (*process) ended() bool        { return true }
func (*process) rest(time.Duration) {}
func (*process) look(func(*Sample)) {}
