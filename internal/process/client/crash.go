package client

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/result"
)

// here reads the flight recorder.
func (p *child) here(kind, message string) *process.Crash {
	position := p.recorder.Position()
	c := &process.Crash{Crash: result.Crash{Kind: kind, Message: message, Tick: int(position.Tick), Frame: int(position.Frame)}}
	phase := timing.Phase(position.Phase)
	if phase >= timing.Phases || p.info.Layout == nil {
		return c
	}
	c.Phase = phase.Name()
	var running []string
	for i := range position.Running {
		if index := position.Running[i].Index; index > 0 {
			running = append(running, p.info.Layout.Name(phase, int(index-1)))
		}
	}
	slices.Sort(running)
	c.Task = strings.Join(slices.Compact(running), " or ")
	return c
}

func (p *child) faulted(f *engine.Fault) *process.Crash {
	c := p.here("error", f.Message)
	if f.Panic {
		c.Kind = "panic"
	}
	c.Task, c.Stack = f.Task, belowPanic(f.Stack)
	return c
}

func (p *child) died() *process.Crash {
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second): // it closed its pipe and lives on
		p.kill()
	}
	c := p.here("exit", p.command.ProcessState.String())
	if headline, dump := p.output.crash(); headline != "" {
		c.Message, c.Stack = headline+" ("+c.Message+")", p.stacks(dump)
	} else {
		c.Stack = p.output.lastLines()
	}
	return c
}

func (p *child) hung(timeout time.Duration) *process.Crash {
	c := p.here("hang", fmt.Sprintf("no progress for %v (--timeout)", timeout))
	if askForStacks(p.command.Process) {
		select {
		case <-p.exited:
		case <-time.After(3 * time.Second):
		}
	}
	p.kill()
	_, dump := p.output.crash()
	c.Stack = p.stacks(dump)
	return c
}
