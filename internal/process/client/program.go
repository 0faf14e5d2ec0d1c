package client

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// usualTimeout stands in where no timeout has been given. It is the flag's default.
const usualTimeout = 10 * time.Second

// DescribeProgram starts a program for as long as it takes to say hello.
func DescribeProgram(ctx context.Context, program protocol.Program, timeout time.Duration) (*protocol.Workload, error) {
	reply, err := askOfProgram(ctx, program, timeout, func(l *protocol.Launch) protocol.Request { return protocol.Request{DescribeProgram: l} })
	if err != nil {
		return nil, err
	}
	return reply.Workload, nil
}

// Conform checks a program's implementation of its protocol.
func Conform(ctx context.Context, program protocol.Program, timeout time.Duration) ([]protocol.Conformance, error) {
	reply, err := askOfProgram(ctx, program, timeout, func(l *protocol.Launch) protocol.Request { return protocol.Request{Conform: l} })
	if err != nil {
		return nil, err
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply.Conformance, nil
}

// askOfProgram has a game process of its own answer one request about a program.
func askOfProgram(ctx context.Context, program protocol.Program, timeout time.Duration, request func(*protocol.Launch) protocol.Request) (*protocol.Reply, error) {
	p, err := connect(ctx, process.Options{Timeout: timeout, Game: protocol.Game{Program: &program}})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Do(ctx, request(p.launching()))
}

// launching says how the game process is to start the program, or is nil for any other game.
func (p *child) launching() *protocol.Launch {
	if p.options.Game.Program == nil {
		return nil
	}
	return &protocol.Launch{Program: *p.options.Game.Program, Folder: p.folder.Path, Timeout: cmp.Or(p.options.Timeout, usualTimeout), Profiled: p.options.Game.Profiled}
}

// watchOf leaves it to the game process to see a program hang, which can say where.
func (p *child) watchOf(r protocol.Request) watch {
	if l := p.launching(); l != nil {
		return watchFor(r, 2*(l.Timeout+setUpTimeout))
	}
	return watchFor(r, p.options.Timeout)
}

// adopt makes the program's process the one that is frozen, and that users attach to.
func (p *child) adopt(r *protocol.Running) {
	p.info.Waits = r.Waits
	if r.PID != 0 {
		p.info.PID = r.PID
		p.program, _ = os.FindProcess(r.PID) // if it has ended, the next reply says
	}
}

// programFailed completes the crash of a program that ended or hung.
func (p *child) programFailed(ctx context.Context, f *engine.Fault) error {
	c := p.here("exit", f.Message)
	if f.Hung {
		c.Kind = "hang"
	}
	p.kill() // so that all it printed is here
	if c.Stack = f.Stack; !f.Hung {
		_, dump := p.output.crash()
		c.Stack = cmp.Or(firstLines(strings.Split(dump, "\n")), p.output.last(keptOfProgram))
	}
	if f.Signalled {
		awaitInterrupt(ctx)
	}
	return cmp.Or(ctx.Err(), error(c))
}

// unconnected adds to a refusal the last words of a command that never connected, unless
// they have been shown.
func (p *child) unconnected(ctx context.Context, refusal string) error {
	p.kill()
	if said := p.output.last(keptOfProgram); said != "" && p.options.Output == nil {
		refusal += "; it printed:\n" + said
	}
	return cmp.Or(ctx.Err(), errors.New(refusal))
}
