// Package process is a running game, as the rest of rbbench sees it.
//
// The game runs in a process of its own, so that a crash or a hang leaves
// rbbench standing, and rbbench's heap never moves the game's collector. The
// folders below hold the protocol, its two ends, and a fake for tests.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// Process is a game that has been set up, and carries out requests. A failure
// of the game's is a *Crash.
type Process interface {
	Info() Info
	Do(context.Context, protocol.Request) (*protocol.Reply, error)
	// Close ends the process, and completes its log.
	Close() error
}

// Info is what a process knows once its game is set up.
type Info struct {
	PID        int
	Build      result.Build
	Layout     *timing.Layout
	Footprint  engine.Footprint  // empty for an older build
	StateSizes engine.StateSizes // if it started from a state
	Waits      bool              // it can note each call's wait for a core
	Quota      bool              // it adapts its workers to a CPU quota
	// DroppedRules says that it is too old for some rules to ignore, so its checksums cover more.
	DroppedRules bool
	// ClockStep is the step of its clock, if that is coarse. TellsClock is false for an
	// older build, which does not measure it.
	ClockStep  int64
	TellsClock bool
}

// Starter starts one kind of Process.
type Starter func(context.Context, Options) (Process, error)

// Options say how to start a game. A stage changes a copy to suit itself.
type Options struct {
	Starter    Starter
	Executable string // empty for this one
	Game       protocol.Game
	Native     bool // the game is machine code that Go's stacks do not show
	From       plan.Start
	Plans      *plan.List
	Log        string         // where its timings go; empty for nowhere
	Output     io.Writer      // where what the game prints goes; nil for nowhere
	Timeout    time.Duration  // for one step of the game
	Progress   func(tick int) // may be nil
	// Freeze stops the process between requests, so that not even its garbage
	// collector or the game's own threads run.
	Freeze bool
	// These choose the advice when memory is short. SavesAll says that --save
	// confirmed would hold fewer snapshots.
	Company  Company
	SavesAll bool
}

// Session is a conversation with a Process.
type Session struct {
	Info
	Next    int // the tick that would run next
	process Process
}

// Start starts the game. The caller must Discard it.
func (o Options) Start(ctx context.Context) (*Session, error) {
	p, err := o.Starter(ctx, o)
	if err != nil {
		return nil, err
	}
	return &Session{Info: p.Info(), process: p}, nil
}

// With runs work on a fresh process, and completes its log.
func (o Options) With(ctx context.Context, work func(*Session) error) error {
	s, err := o.Start(ctx)
	if err != nil {
		return err
	}
	err = work(s)
	return cmp.Or(s.Close(), err)
}

// Close ends the process, and completes its log.
func (s *Session) Close() error { return s.process.Close() }

// Discard ends a process whose log, if any, is not needed. s may be nil.
func (s *Session) Discard() {
	if s != nil {
		_ = s.process.Close()
	}
}

// Do makes a request.
func (s *Session) Do(ctx context.Context, r protocol.Request) (*protocol.Reply, error) {
	reply, err := s.process.Do(ctx, r)
	if err != nil {
		return nil, err
	}
	s.Next = reply.Next
	if reply.Unrepeatable {
		return nil, superpause.ErrNotRepeatable
	} else if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply, nil
}

// Play runs ticks.
func (s *Session) Play(ctx context.Context, p protocol.Play) (*protocol.Reply, error) {
	return s.Do(ctx, protocol.Request{Play: &p})
}

// Trace runs ticks for their checksums.
func (s *Session) Trace(ctx context.Context, t protocol.Trace) (*protocol.Reply, error) {
	return s.Do(ctx, protocol.Request{Trace: &t})
}

// Turn is p for a process that takes turns with others, to be compared with
// them. All of them should be given the same core.
func Turn(p protocol.Play, core int) protocol.Play {
	// The threads that a request wakes are asleep again after this long.
	const spinFirst = 100 * time.Microsecond
	p.Times, p.Core, p.SpinFirst = true, core, spinFirst
	return p
}

// AnyCore picks the core for processes that take turns. At any moment one core
// of a shared machine may be much faster than another.
func AnyCore() int { return 1 + rand.IntN(runtime.NumCPU()) }

// BotTask is the Task of a Crash in the game's bot.
const BotTask = wording.BotTask

// Crash is the error of a game that panicked, died or hung.
type Crash struct{ result.Crash }

func (c *Crash) Error() string {
	where := c.When()
	if c.Task != "" {
		where += ", in " + c.Task
	}
	return fmt.Sprintf("the game %s %s: %s", c.what(), where, c.Message)
}

// When words the tick of the crash.
func (c *Crash) When() string {
	if c.LeadIn {
		return fmt.Sprintf("in the lead-in, at frame %d", c.Frame)
	}
	if c.Tick < 0 {
		return "during set-up"
	}
	return fmt.Sprintf("in tick %d", c.Tick)
}

// CrashIn returns the crash that err holds, or nil.
func CrashIn(err error) *Crash {
	crash, _ := errors.AsType[*Crash](err)
	return crash
}

// Crashed reports whether err holds a crash.
func Crashed(err error) bool { return CrashIn(err) != nil }
