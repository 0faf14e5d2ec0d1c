package tracer

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"
)

// ErrNoParent says that no parent has offered to trace this process.
var ErrNoParent = errors.New("this process was not started by an rbbench that can sample it")

// link is the game's end. It is made before the game can start a program, which
// must inherit none of it.
var link = inherit()

type gameEnd struct {
	requests *os.File
	batches  *bufio.Reader
}

func inherit() *gameEnd {
	var parent int
	var requests, batches uintptr
	_, err := fmt.Sscanf(os.Getenv(variable), linkFormat, &parent, &requests, &batches)
	if err != nil || parent != os.Getppid() {
		return nil
	}
	_ = os.Unsetenv(variable) // it is set
	return &gameEnd{inherited(requests), bufio.NewReader(inherited(batches))}
}

// Session is one spell of sampling. A process has one at a time.
type Session struct {
	data  []byte
	until time.Duration
	ended bool
}

// Start has the parent sample this process. The caller must call Stop and, unless it
// asked for signals, call Next meanwhile.
func Start(r Request) (*Session, error) {
	if link == nil {
		return nil, ErrNoParent
	}
	var first batch
	err := binary.Write(link.requests, order, r)
	if err == nil {
		err = binary.Read(link.batches, order, &first)
	}
	if err == nil && first.Errno != 0 {
		err = syscall.Errno(first.Errno)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name, err)
	}
	return &Session{until: first.Until}, nil
}

// StartFor is Start for a program that this process has started.
func StartFor(program int, r Request) (*Session, error) {
	if link != nil {
		_ = binary.Write(link.requests, order, naming(program)) // if the parent is gone, Start says so
	}
	return Start(r)
}

// Next waits for a batch and passes on its samples, each valid during its call. It
// returns the time up to which there are no more.
func (s *Session) Next(visit func(*Sample)) (until time.Duration) {
	var b batch
	err := binary.Read(link.batches, order, &b)
	if err == nil {
		s.data = slices.Grow(s.data[:0], int(b.Bytes))[:b.Bytes]
		_, err = io.ReadFull(link.batches, s.data)
	}
	if err != nil { // the parent is gone, and this process is about to be
		s.ended = true
		return s.until
	}
	var sample Sample
	for rest := s.data; len(rest) > 0; rest = rest[sample.StackBytes:] {
		n, _ := binary.Decode(rest, order, &sample.Moment) // a batch holds whole samples
		rest = rest[n:]
		sample.Stack = rest[:sample.StackBytes]
		visit(&sample)
	}
	s.until, s.ended = b.Until, b.Last
	return s.until
}

// Stop ends the sampling, and passes on the samples that are left.
func (s *Session) Stop(visit func(*Sample)) {
	_ = binary.Write(link.requests, order, Request{}) // if the parent is gone, Next says so
	for !s.ended {
		s.Next(visit)
	}
}
