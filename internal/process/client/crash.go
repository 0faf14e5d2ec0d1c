package client

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// here reads the flight recorder.
func (p *child) here(kind, message string) *process.Crash {
	position := p.recorder.Position()
	c := &process.Crash{Crash: result.Crash{Kind: kind, Message: message, Tick: int(position.Tick), Frame: int(position.Frame)}}
	c.LeadIn = position.Stage == flight.LeadingIn
	if position.Asked == flight.AskedBot {
		c.Task = process.BotTask
		return c
	}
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
	if c.Task != process.BotTask {
		c.Task = f.Task
	}
	c.Stack = belowPanic(f.Stack)
	return c
}

func (p *child) died() *process.Crash {
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second): // it closed its pipe and lives on
		p.kill()
	}
	c := p.here("exit", p.exit.Text)
	headline, dump := p.output.crash()
	if e, found := fatalException(headline, p.exit.WindowsCode, p.recorder.Position().Exception); found {
		c.Message, c.Stack = exceptionName(e.Code)+" ("+c.Message+")", cmp.Or(p.nativeStack(e.Address), gameStacks(dump), p.output.lastLines())
	} else if headline != "" {
		c.Message, c.Stack = headline+" ("+c.Message+")", p.stacks(dump)
	} else {
		c.Stack = p.output.lastLines()
	}
	if note := p.output.arenaNote(); p.options.Game.SaveMemory && note != "" {
		c.Message += ": " + note
	}
	return c
}

func (p *child) hung(w watch) *process.Crash {
	c := p.here("hang", fmt.Sprintf("no progress for %v (--timeout)", w.limit()))
	if w.limit() != w.game {
		c.Message = fmt.Sprintf("no progress for %v, between its steps", w.limit())
	}
	// This has a Go process print all its stacks and exit. Windows cannot send it.
	if p.kept.Game.Signal(syscall.SIGQUIT) == nil {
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

// counter finds the instruction that a signal interrupted, in the runtime's dump.
var counter = regexp.MustCompile(`(?i)\bpc=0x([0-9a-f]+)`)

// stacks says where the game was, from the runtime's dump. Go's stacks say
// nothing of a library, so there it names the interrupted instruction.
func (p *child) stacks(dump string) string {
	if match := counter.FindStringSubmatch(dump); match != nil {
		pc, _ := strconv.ParseUint(match[1], 16, 64)
		return cmp.Or(p.nativeStack(pc), gameStacks(dump))
	}
	return gameStacks(dump)
}

// nativeStack names an instruction, or is empty if that is in no library.
func (p *child) nativeStack(pc uint64) string {
	for _, m := range p.code {
		if m.Start <= pc && pc < m.Limit && m.File != p.path {
			return superpause.NativeStack(m.File, pc-m.Start+m.Offset)
		}
	}
	return ""
}

const maxStackLines = 120

// belowPanic drops the frames that caught a panic.
func belowPanic(stack string) string {
	lines := strings.Split(stack, "\n")
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "panic(") }); i >= 0 && i+2 < len(lines) {
		lines = lines[i+2:]
	}
	return firstLines(lines)
}

// gameStacks picks from a dump of all goroutines the one that failed, those
// that the engine had sent into the game, and the main one, which drives them.
func gameStacks(dump string) string {
	var failed, inGame, main []string
	hung := strings.HasPrefix(dump, "SIGQUIT") // so none of them failed
	for block := range strings.SplitSeq(dump, "\n\n") {
		switch {
		case !strings.HasPrefix(block, "goroutine ") || strings.HasPrefix(block, "goroutine 0 "):
		case !hung && failed == nil:
			failed = append(failed, block)
		case strings.HasPrefix(block, "goroutine 1 "):
			main = append(main, block)
		case slices.ContainsFunc(strings.Split(block, "\n"), machine.IsEngine):
			inGame = append(inGame, block)
		}
	}
	return firstLines(strings.Split(strings.Join(slices.Concat(failed, inGame, main), "\n\n"), "\n"))
}

func firstLines(stack []string) string {
	return strings.TrimSpace(strings.Join(stack[:min(len(stack), maxStackLines)], "\n"))
}
