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
	p, err := connect(ctx, process.Options{Timeout: timeout, Game: protocol.Game{Program: &program}})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	reply, err := p.Do(ctx, protocol.Request{DescribeProgram: p.launching()})
	if err != nil {
		return nil, err
	}
	return reply.Workload, nil
}

// Conform checks a program's implementation of its protocol. printed is the end of its
// output, up to the first check that failed.
func Conform(ctx context.Context, program protocol.Program, timeout time.Duration) (checks []protocol.Conformance, printed string, err error) {
	p, err := connect(ctx, process.Options{Timeout: timeout, Game: protocol.Game{Program: &program}})
	if err != nil {
		return nil, "", err
	}
	defer p.Close()
	reply, err := p.Do(ctx, protocol.Request{Conform: p.launching()})
	if err != nil {
		return nil, "", err
	}
	if reply.Error != "" {
		return nil, "", errors.New(reply.Error)
	}
	p.kill() // so that all it printed is here
	return reply.Conformance, p.output.lastWords(), nil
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
		c.Stack = p.output.lastWords()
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
	if said := p.output.lastWords(); said != "" && p.options.Output == nil {
		refusal += "; it printed:\n" + said
	}
	return cmp.Or(ctx.Err(), errors.New(refusal))
}

// lastWords is the end of what a program printed or, if it is in Go, its runtime's dump.
func (o *output) lastWords() string {
	_, dump := o.crash()
	return cmp.Or(firstLines(strings.Split(dump, "\n")), o.last(keptOfProgram))
}
