// Package program starts a game that is its own program, and exchanges messages with it.
//
// The game process does that, so the program has the same keeper as any other game, and
// what it prints goes the same way.
package program

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

const (
	// leastPatience is the least time that a program has to connect. A runtime takes
	// seconds to start on a busy machine, however short its ticks are.
	leastPatience = 5 * time.Second
	// setUpTimeout is long, since loading a game takes what it takes.
	setUpTimeout = time.Minute
	// exitGrace is how long a program that has closed its pipes may take to end, as it
	// does while its runtime prints a crash.
	exitGrace = 5 * time.Second
	// longestGreeting keeps text that was sent by mistake from being awaited as a long message.
	longestGreeting = 1 << 20
)

// Program is a program that has said hello.
type Program struct {
	link.Greeting
	// Game is what it said once its game had started.
	Game link.Game
	// Ours says that PID is the process that was started, or one below it. Any other, as
	// that of a program in a container, must be neither signalled nor sampled.
	Ours bool
	// Where, if set, returns the stack of a program that hangs.
	Where func() string

	command *exec.Cmd
	pipes   *pipes
	conn    *link.Conn
	timeout time.Duration
	exited  chan struct{}
	watch   watch
	hang    atomic.Pointer[engine.Fault]
	over    atomic.Bool // no reply will come
}

// Unconnected is the error of a command that never said hello. What it printed may say why.
type Unconnected string

func (u Unconnected) Error() string { return string(u) }

// Start starts the program, and reads its hello. It lasts as long as this process does.
func Start(c protocol.Launch) (*Program, error) {
	p := &Program{timeout: c.Timeout, exited: make(chan struct{})}
	var err error
	if p.pipes, err = makePipes(c.Folder); err != nil {
		return nil, fmt.Errorf("cannot make the pipes to the program: %w", err)
	}
	p.command = exec.Command(c.Args[0], c.Args[1:]...)
	p.command.Dir = c.Dir
	if !c.Quiet {
		p.command.Stdout, p.command.Stderr = os.Stdout, os.Stderr
	}
	p.command.Env = append(p.command.Environ(), link.RequestsVariable+"="+p.pipes.requestsPath, link.RepliesVariable+"="+p.pipes.repliesPath)
	nameCompiledCode(p.command, c)
	if err := p.command.Start(); err != nil {
		return nil, fmt.Errorf("cannot start it: %w", err)
	}
	go func() {
		_ = p.command.Wait() // its ProcessState tells all
		close(p.exited)
		p.over.Store(true)
	}()
	return p, p.greet(max(c.Timeout, leastPatience))
}

func (p *Program) greet(patience time.Duration) error {
	var message []link.Record
	var connected atomic.Bool
	greeted := make(chan error, 1)
	go func() {
		requests, replies, err := p.pipes.connect(&p.over)
		if err == nil {
			connected.Store(true)
			p.conn = link.NewConn(replies, requests)
			p.conn.Limit = longestGreeting
			message, err = p.conn.Receive()
			p.conn.Limit = link.MaxMessage
		}
		greeted <- err
	}()
	exited := p.exited
	// Polls are counted, and not the clock, so that suspending both processes costs none.
	for left := patience; left > 0; left -= poll {
		select {
		case err := <-greeted:
			if _, violation := errors.AsType[link.Violation](err); err != nil && !violation {
				return Unconnected(fmt.Sprintf("it ended before it said hello to rbbench (%s)", p.ended().Message))
			} else if err != nil {
				return err
			}
			return p.introduce(message)
		case <-exited: // its hello may be on the way all the same
			exited, left = nil, min(left, 2*poll)
		case <-time.After(poll):
		}
	}
	const cure = "it must serve its game through one of rbbench's SDKs, and a launcher must pass its environment on and wait for the game"
	switch {
	case exited == nil && signalled(p.command.ProcessState):
		return Unconnected(fmt.Sprintf("it died (%v) before it connected to rbbench", p.command.ProcessState))
	case exited == nil:
		return Unconnected(fmt.Sprintf("it ended (%v) and never connected to rbbench: %s", p.command.ProcessState, cure))
	case connected.Load():
		return Unconnected(fmt.Sprintf("it opened rbbench's pipes, but sent no whole hello within %v: it must send one first, and flush it", patience))
	}
	return Unconnected(fmt.Sprintf("it did not connect to rbbench within %v: %s; if it builds first or starts slowly, raise --timeout", patience, cure))
}

func (p *Program) introduce(hello []link.Record) (err error) {
	if p.Greeting, err = link.ReadGreeting(hello); err != nil {
		return err
	}
	p.Ours = p.pipes.isOurs(p.PID)
	if p.Ours {
		removeMap(p.PID)
	}
	go p.watchForHangs()
	return nil
}

// StartGame has the program set its game up.
func (p *Program) StartGame(setup game.Setup, slots, workers int) error {
	reply, err := p.exchange(max(p.timeout, setUpTimeout), link.Starting(setup, slots, workers))
	if err == nil {
		p.Game, err = link.ReadGame(reply, p.PID)
	}
	// The thread is moved between cores and sampled, so it must not be another process's.
	if has, known := p.HasThread(p.Game.Thread); err == nil && p.Ours && known && !has {
		return link.Violationf("its ready gives thread %d, which process %d does not have: want the system's id, or 0", p.Game.Thread, p.PID)
	}
	return err
}

// HasThread reports whether the process that the hello gave is the program's, and has a
// thread. Only Linux tells.
func (p *Program) HasThread(thread int) (has, known bool) {
	_, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", p.PID, thread))
	return p.Ours && err == nil, runtime.GOOS == "linux"
}

// SetTimeout changes how long the program may take over one message.
func (p *Program) SetTimeout(timeout time.Duration) { p.timeout = timeout }

// Exchange sends a message and returns the reply, which is valid until the next call.
// If the program ends or hangs, the error is an *engine.Fault.
func (p *Program) Exchange(requests ...link.Record) ([]link.Record, error) {
	return p.exchange(p.timeout, requests)
}

func (p *Program) exchange(timeout time.Duration, requests []link.Record) (reply []link.Record, err error) {
	p.watch.begin(timeout)
	if err = p.conn.Send(requests...); err == nil {
		reply, err = p.conn.Receive()
	}
	p.watch.end()
	if _, violation := errors.AsType[link.Violation](err); err != nil && !violation {
		fault := *cmp.Or(p.hang.Load(), p.ended())
		fault.Message += duringWhat(requests)
		return nil, &fault
	}
	return reply, err
}

// duringWhat names a request between ticks that went unanswered, so that the tick is not blamed.
func duringWhat(requests []link.Record) string {
	if len(requests) != 1 || !slices.Contains([]link.Kind{link.Checksum, link.Dump, link.Export, link.Import}, requests[0].Kind) {
		return ""
	}
	return fmt.Sprintf(", during the %v that rbbench asked for", requests[0].Kind)
}

// Finish ends the requests, and reports whether the program then ends by itself, as it should.
func (p *Program) Finish() bool {
	p.pipes.endRequests()
	return p.awaitExit()
}

func (p *Program) awaitExit() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(exitGrace):
		return false
	}
}

// ended says how a program whose pipes have closed is gone.
func (p *Program) ended() *engine.Fault {
	if !p.awaitExit() {
		return &engine.Fault{Ended: true, Message: "it closed its pipes to rbbench"}
	}
	return &engine.Fault{Ended: true, Signalled: signalled(p.command.ProcessState), Message: p.command.ProcessState.String()}
}

func signalled(state *os.ProcessState) bool {
	status, _ := state.Sys().(syscall.WaitStatus)
	return status.Signaled()
}
