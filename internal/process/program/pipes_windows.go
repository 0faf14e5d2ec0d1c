package program

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/windows"
)

// pipeBytes lets most messages be written without a wait.
const pipeBytes = 64 << 10

// pipes are two named pipes with names that cannot be guessed. Each takes one client, from
// this machine.
type pipes struct {
	requestsPath, repliesPath string
	requests, replies         *os.File
}

func makePipes(string) (_ *pipes, err error) {
	name := `\\.\pipe\rbbench-` + rand.Text()
	p := &pipes{requestsPath: name + "-requests", repliesPath: name + "-replies"}
	if p.requests, err = makePipe(p.requestsPath); err == nil {
		p.replies, err = makePipe(p.repliesPath)
	}
	return p, err
}

// makePipe makes a pipe that goes both ways, since some runtimes ask for more access than they use.
func makePipe(path string) (*os.File, error) {
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(path), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, pipeBytes, pipeBytes, 0, nil)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// connect waits until a process has opened the pipes.
func (p *pipes) connect(*atomic.Bool) (requests io.Writer, replies io.Reader, err error) {
	for _, pipe := range []*os.File{p.requests, p.replies} {
		if err := windows.ConnectNamedPipe(windows.Handle(pipe.Fd()), nil); err != nil && !errors.Is(err, windows.ERROR_PIPE_CONNECTED) {
			return nil, nil, err
		}
	}
	return p.requests, p.replies, nil
}

func (p *pipes) endRequests() { p.requests.Close() }

func (p *pipes) isOurs(pid int) bool {
	var client uint32
	return windows.GetNamedPipeClientProcessId(windows.Handle(p.replies.Fd()), &client) == nil && int(client) == pid
}
