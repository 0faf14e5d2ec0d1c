package server

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process/program"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/scheduler"
)

// hostProcessors is one for the wait on the program, which holds its own, one for a
// sampler, and one for the rest.
const hostProcessors = 3

// hosted is a game that is its own program, as the server drives it.
type hosted struct {
	*program.Program
	zone  string // as protocol.Game's
	brief bool   // its BriefWarmUp
	probe *machine.ProgramProbe
	waits bool          // ticks note their waits for a core
	ran   time.Duration // by the thread that plays them, since then

	stopProfile atomic.Pointer[func() ([]byte, error)] // of the latest profile
}

// launch starts a program, and returns its game's description.
func (s *server) launch(l protocol.Launch) (game.Workload, error) {
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), hostProcessors))
	p, err := program.Start(l)
	if err != nil {
		return game.Workload{}, refusal{err}
	}
	s.program = &hosted{Program: p}
	p.Where = s.program.where
	w := p.Workload
	w.Name = cmp.Or(w.Name, filepath.Base(l.Args[0]))
	w.New = func(game.Setup) (game.Game, error) { return nil, errors.ErrUnsupported } // the program has the game
	if err := (source.Catalog{w}).Check(); err != nil {
		return w, refusal{err}
	}
	return w, nil
}

func (s *server) describeProgram(l protocol.Launch, reply *protocol.Reply) error {
	w, err := s.launch(l)
	if err == nil {
		reply.Workload = protocol.Describing(w)
		reply.Workload.JIT = s.program.JIT
	}
	return err
}

// startProgram has the program start its game, and returns the engine that drives it.
func (s *server) startProgram(setup game.Setup, g protocol.Game, o engine.Options) (*engine.Engine, error) {
	p := s.program
	p.zone, p.brief = g.Zone, g.BriefWarmUp
	if err := p.StartGame(setup, engine.Slots(o.Window), g.Workers); err != nil {
		if failure, failed := errors.AsType[*link.Failure](err); failed && !failure.Thrown {
			return nil, fmt.Errorf("it could not start: %s", failure.Message) // a refusal, and no crash
		}
		return nil, err
	}
	e, err := engine.NewForProgram(p, p.Game, o)
	if err != nil {
		return nil, err
	}
	p.probe = machine.NewProgramProbe(p.pid(), p.Game.Thread, scheduler.Now())
	return e, s.warmUp(e, g.WarmUp)
}

// warmUp has a program with a JIT play its first ticks until they are compiled.
func (s *server) warmUp(e *engine.Engine, ticks int) error {
	if !s.program.JIT || ticks == 0 {
		return nil
	}
	return e.WarmUp(s.plans, ticks, s.program.Cold(s.program.brief))
}

// pid is 0 for a process that is out of reach.
func (p *hosted) pid() int {
	if p.Ours {
		return p.PID
	}
	return 0
}

// running is what the client needs to know. The waits of a job system's calls cannot be
// told apart from outside.
func (p *hosted) running() *protocol.Running {
	return &protocol.Running{PID: p.pid(), Waits: p.Ours && machine.RunQueueKnown() && len(p.Game.Tasks) == 0}
}

// moveTo has the program's next ticks run on a core, and this thread wait on the next.
func (p *hosted) moveTo(core int) (err error) {
	moveToCore(core + 1)
	if p.Ours {
		onCore(p.Game.Thread, core, func() { _, err = p.Exchange() }) // a thread moves only as it wakes
	}
	return err
}

// read adds to a tick what the system and the program's runtime say of it.
func (p *hosted) read(t *timing.Tick, last engine.Exchange) (gc bool, delay machine.Delay) {
	delay, own := p.probe.Read(t.Start+t.Total(), machine.ProgramTick{Total: t.Total(), Before: last.Before, After: last.Checksum})
	if p.ran += time.Duration(own.Ran); p.waits {
		t.Waits = spread(t.Waits[:0], t, own)
	}
	return last.Collected, delay
}

// spread shares a tick's waiting among its calls. A wait for a core lasts for a time
// slice, and so makes the call that it falls in one of the longest. It is therefore taken
// off the longest calls, down to a common length.
func spread(waits []timing.Wait, t *timing.Tick, stall machine.Stall) []timing.Wait {
	var calls []scheduler.Span
	for i := range t.Steps {
		calls = t.StepSpans(calls, i)
	}
	if len(calls) == 0 || stall.ForCore+stall.Blocked == 0 {
		return waits
	}
	length := func(s scheduler.Span) int64 { return s.End - s.Start }
	slices.SortFunc(calls, func(a, b scheduler.Span) int { return cmp.Compare(length(b), length(a)) })
	count, left := 1, length(calls[0])-stall.ForCore
	for count < len(calls) && left < int64(count)*length(calls[count]) {
		count, left = count+1, left+length(calls[count])
	}
	for _, call := range calls[:count] {
		waits = append(waits, timing.Wait{Worker: int(call.Worker), At: (call.Start + call.End) / 2, ForCore: length(call) - max(0, left)/int64(count)})
	}
	waits[len(waits)-count].Blocked = stall.Blocked
	return waits
}

// noteWaits is [server.noteWaits] for a program.
func (p *hosted) noteWaits(reply *protocol.Reply) (end func()) {
	used := machine.CPUTimeOf(p.pid())
	p.waits, p.ran = true, 0
	return func() { p.waits, reply.OtherThreads = false, max(0, machine.CPUTimeOf(p.pid())-used-p.ran) }
}

// faultOf returns the game's failure that err holds, or nil.
func faultOf(err error) *engine.Fault {
	if failure, failed := errors.AsType[*link.Failure](err); failed {
		return &engine.Fault{Panic: failure.Thrown, Message: failure.Message, Stack: failure.Stack}
	}
	fault, _ := errors.AsType[*engine.Fault](err)
	return fault
}

// violated is the reply when a program has broken the protocol. In play that counts as a
// crash, so that the ticks until then are kept.
func (s *server) violated(v link.Violation) *protocol.Reply {
	message := "it broke the protocol: " + v.Error() + " (`rbbench conform` checks an implementation)"
	if s.engine == nil {
		return &protocol.Reply{Refusal: message}
	}
	return &protocol.Reply{Fault: &engine.Fault{Message: message}}
}
