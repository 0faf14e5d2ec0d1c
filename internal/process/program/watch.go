package program

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
)

// poll is how often a wait for the program is looked at. It is long, since each look
// takes a core from the game for some microseconds.
const poll = 200 * time.Millisecond

// watch says which exchange is under way.
type watch struct {
	exchanges atomic.Int64
	timeout   atomic.Int64 // of the exchange, or 0 between them
}

func (w *watch) begin(timeout time.Duration) {
	w.exchanges.Add(1)
	w.timeout.Store(int64(timeout))
}

func (w *watch) end() { w.timeout.Store(0) }

// watchForHangs ends a program that takes too long over a message. It counts polls and
// not the clock, so that suspending both processes is no hang.
func (p *Program) watchForHangs() {
	var seen int64
	var silence time.Duration
	for range time.Tick(poll) {
		exchange, timeout := p.watch.exchanges.Load(), time.Duration(p.watch.timeout.Load())
		if silence += poll; exchange != seen || timeout == 0 {
			seen, silence = exchange, 0
		} else if silence >= timeout {
			fault := &engine.Fault{Hung: true, Message: fmt.Sprintf("no progress for %v (--timeout)", timeout)}
			if p.Where != nil {
				fault.Stack = p.Where()
			}
			p.hang.Store(fault)
			p.Kill()
			return
		}
	}
}

// Kill ends the command and the game, which closes its pipes. The keeper sees to the rest.
func (p *Program) Kill() {
	if game, err := os.FindProcess(p.PID); p.Ours && err == nil {
		_ = game.Kill() // fails only if it has ended
	}
	_ = p.command.Process.Kill() // the same
}
