package tracer

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"syscall"
	"time"

	"github.com/rbbench/rbbench/internal/machine/clock"
)

// patience is how long a write may wait before the game is checked for life. A
// process that it has forked may keep the pipe open.
const patience = 200 * time.Millisecond

// Tracer is the parent's end.
type Tracer struct {
	// Pipes are for the game to inherit. The caller closes them once it has.
	Pipes [2]*os.File
	// Requests is closed when the game's end is.
	Requests <-chan Request

	batches *os.File
	data    []byte
}

// New makes the link. The caller must call Close.
func New() (*Tracer, error) {
	requests, theirRequests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	theirBatches, batches, err := batchPipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close(), theirRequests.Close())
	}
	asked := make(chan Request)
	go func() {
		defer close(asked)
		defer requests.Close()
		for r := (Request{}); binary.Read(requests, order, &r) == nil; {
			asked <- r
		}
	}()
	return &Tracer{Pipes: [2]*os.File{theirRequests, theirBatches}, Requests: asked, batches: batches}, nil
}

// Close releases the parent's end.
func (t *Tracer) Close() { t.batches.Close() }

// Serve samples the game until it asks for an end, or ends. The caller must be locked
// to its thread, and nothing else in its process may wait for children meanwhile.
// The game itself is left for the caller to wait for.
func (t *Tracer) Serve(pid int, r Request) {
	if r == (Request{}) {
		return
	}
	sampled := pid
	if program := r.named(); program != 0 {
		sampled, r = program, <-t.Requests
	}
	game, err := watch(pid, sampled, r)
	if err != nil {
		errno, ok := errors.AsType[syscall.Errno](err)
		if !ok {
			errno = syscall.EINVAL
		}
		_ = binary.Write(t.batches, order, batch{Errno: uint32(errno)}) // fails only if the game has ended
		return
	}
	defer game.close()
	widen(t.batches)
	var late time.Duration
	for sent, alive := clock.Shared(), t.send(game, false); alive; {
		// An even pace could lock to that of the game's loop.
		rest, began := r.Period/2+rand.N(r.Period)-late, clock.Shared()
		game.rest(rest)
		game.look(t.add)
		if r.Signal { // a signal cannot say how long it stands for, so the pace is kept up
			late = min(clock.Shared()-began-rest, r.Period/2)
		}
		select {
		case <-t.Requests:
			t.send(game, true)
			return
		default:
		}
		if now := clock.Shared(); now-sent >= r.Batch {
			sent, alive = now, !game.ended() && (r.Signal || t.send(game, false))
		}
	}
}

var headerBytes = binary.Size(batch{})

func (t *Tracer) add(s *Sample) {
	t.makeRoom()
	s.StackBytes = uint32(len(s.Stack))
	t.data, _ = binary.Append(t.data, order, &s.Moment) // fails only for other types
	t.data = append(t.data, s.Stack...)
}

// makeRoom leaves the start of a batch free for its header.
func (t *Tracer) makeRoom() {
	if len(t.data) == 0 {
		t.data = append(t.data, make([]byte, headerBytes)...)
	}
}

// send reports whether the game is still there. No thread is suspended while it waits.
func (t *Tracer) send(game *process, last bool) bool {
	t.makeRoom()
	rest := t.data
	t.data = t.data[:0]
	_, _ = binary.Encode(rest, order, batch{Until: clock.Shared(), Bytes: uint32(len(rest) - headerBytes), Last: last}) // there is room
	for {
		_ = t.batches.SetWriteDeadline(time.Now().Add(patience)) // Windows has none, and ends all of the game's processes
		n, err := t.batches.Write(rest)
		if !errors.Is(err, os.ErrDeadlineExceeded) || game.ended() {
			return err == nil
		}
		rest = rest[n:]
	}
}

// pipeBytes holds some 30 samples. It is the most that Linux gives anybody by default.
const pipeBytes = 1 << 20
