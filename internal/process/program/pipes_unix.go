//go:build unix

package program

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/rbbench/rbbench/internal/machine"
)

// pipes are two FIFOs in a folder that only this user can enter. A name, unlike an
// inherited descriptor, gets through launchers such as npm.
type pipes struct {
	requestsPath, repliesPath string
	requests                  *os.File
}

func makePipes(folder string) (*pipes, error) {
	p := &pipes{requestsPath: filepath.Join(folder, "requests"), repliesPath: filepath.Join(folder, "replies")}
	return p, errors.Join(syscall.Mkfifo(p.requestsPath, 0o600), syscall.Mkfifo(p.repliesPath, 0o600))
}

// connect waits until a process has opened the pipes, and takes each one's name away as
// soon as it has. Reading fails once over is set and nothing is left.
func (p *pipes) connect(over *atomic.Bool) (requests io.Writer, replies io.Reader, err error) {
	var in *os.File
	opened := make(chan error, 1)
	go func() { // in either order
		var err error
		in, err = openOnce(p.repliesPath, syscall.O_RDONLY)
		opened <- err
	}()
	p.requests, err = openOnce(p.requestsPath, syscall.O_WRONLY)
	if err = errors.Join(err, <-opened); err != nil {
		return nil, nil, err
	}
	return p.requests, repliesFrom(in, over), nil
}

// openOnce opens a FIFO that blocks, which os.OpenFile's would not.
func openOnce(path string, mode int) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, mode|syscall.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), os.Remove(path)
		} else if !errors.Is(err, syscall.EINTR) {
			return nil, err
		}
	}
}

func (p *pipes) endRequests() { p.requests.Close() }

func (*pipes) isOurs(pid int) bool { return machine.IsDescendant(pid) }
