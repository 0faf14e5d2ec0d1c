package client

import (
	"math"
	"time"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

const (
	// poll is how often a waiting parent looks at the flight recorder. It is
	// long, since each look takes a core from the game for some microseconds.
	poll = 200 * time.Millisecond
	// setUpTimeout is long, since loading a game takes what it takes.
	setUpTimeout = time.Minute
	// greetingTimeout is shorter, since another program may never answer.
	greetingTimeout = 10 * time.Second
	// harnessTimeout is for what rbbench does between the game's steps: waiting
	// for a paced tick, growing snapshots, writing a profile. None of it takes
	// this long, unless a thread of the game's has stopped the whole process.
	harnessTimeout = time.Minute
)

// watch tells a hang from the flight recorder. It counts polls and not the
// clock, so that suspending both processes is no hang.
type watch struct {
	// How long the game's code may run, and rbbench's, with no progress.
	game, harness time.Duration

	beat    int64
	inGame  bool
	silence time.Duration
}

// watchAll gives the game and rbbench the same time.
func watchAll(timeout time.Duration) watch { return watch{game: timeout, harness: timeout} }

// watchFor returns the watch of a request, given the timeout of one step.
func watchFor(r protocol.Request, timeout time.Duration) watch {
	switch {
	case r.Open != nil || r.Describe != "" || r.DescribeProgram != nil:
		return watchAll(max(timeout, setUpTimeout))
	case r.Hold != nil || r.Conform != nil: // a debugger may stop the one, and each of the other's steps has a limit
		return watchAll(math.MaxInt64)
	}
	return watch{game: timeout, harness: max(timeout, harnessTimeout)}
}

// hung takes one poll's look, and reports whether the time is up.
func (w *watch) hung(position *flight.Position) bool {
	beat, inGame := position.Beat, timing.Phase(position.Phase) != timing.Outside || position.Asked != 0
	w.silence += poll
	if beat != w.beat || inGame != w.inGame {
		w.beat, w.inGame, w.silence = beat, inGame, 0
	}
	return w.silence >= w.limit()
}

func (w *watch) limit() time.Duration {
	if w.inGame {
		return w.game
	}
	return w.harness
}
