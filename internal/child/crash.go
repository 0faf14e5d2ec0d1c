package child

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
)

// Crash is the error of a game that panicked, died or hung.
type Crash struct{ result.Crash }

func (c *Crash) Error() string {
	var what, where string
	switch c.Kind {
	case "panic":
		what = "panicked"
	case "hang":
		what = "hung"
	case "exit":
		what = "died"
	default:
		what = "failed"
	}
	if where = fmt.Sprintf("in tick %d", c.Tick); c.Tick < 0 {
		where = "during set-up"
	}
	if c.Task != "" {
		where += ", in " + c.Task
	}
	return fmt.Sprintf("the game %s %s: %s", what, where, c.Message)
}

// here reads the flight recorder.
func (p *Process) here(kind, message string) *Crash {
	position := p.recorder.Position()
	c := &Crash{result.Crash{Kind: kind, Message: message, Tick: int(position.Tick), Frame: int(position.Frame)}}
	phase := timing.Phase(position.Phase)
	if phase >= timing.Phases || p.Layout == nil {
		return c
	}
	c.Phase = phase.Name()
	var running []string
	for i := range position.Running {
		if index := position.Running[i].Index; index > 0 {
			running = append(running, p.Layout.Name(phase, int(index-1)))
		}
	}
	slices.Sort(running)
	c.Task = strings.Join(slices.Compact(running), " or ")
	return c
}

func (p *Process) faulted(f *engine.Fault) *Crash {
	c := p.here("error", f.Message)
	if f.Panic {
		c.Kind = "panic"
	}
	c.Task, c.Stack = f.Task, belowPanic(f.Stack)
	return c
}

func (p *Process) died() *Crash {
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

func (p *Process) hung(timeout time.Duration) *Crash {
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

const maxStackLines = 120

// belowPanic drops the frames that caught a panic.
func belowPanic(stack string) string {
	lines := strings.Split(stack, "\n")
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "panic(") }); i >= 0 && i+2 < len(lines) {
		lines = lines[i+2:]
	}
	return strings.TrimSpace(strings.Join(lines[:min(len(lines), maxStackLines)], "\n"))
}

// gameStacks picks from a dump of all goroutines the one that failed and
// those that were inside the game, the latter first.
func gameStacks(dump string) string {
	var first string
	var inGame, waiting []string
	for block := range strings.SplitSeq(dump, "\n\n") {
		switch {
		case !strings.HasPrefix(block, "goroutine "):
		case strings.Contains(block, "engine.(*Engine).compile"):
			inGame = append(inGame, block)
		case strings.Contains(block, "child.(*session)."):
			waiting = append(waiting, block)
		case first == "" && !strings.HasPrefix(block, "goroutine 0 ") && !strings.HasPrefix(dump, "SIGQUIT"):
			first = block
		}
		if first == "" && len(inGame)+len(waiting) > 0 {
			first = "\n" // the one that failed is among those
		}
	}
	lines := strings.Split(strings.TrimSpace(strings.Join(slices.Concat([]string{first}, inGame, waiting), "\n\n")), "\n")
	return strings.Join(lines[:min(len(lines), maxStackLines)], "\n")
}
