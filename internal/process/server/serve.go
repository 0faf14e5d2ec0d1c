// Package server is the game process: it sets a game up, and answers requests.
package server

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/survey"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/program"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/scheduler"
	"github.com/rbbench/rbbench/superpause"
)

func isChild() bool { return len(os.Args) == 4 && os.Args[1] == protocol.Marker }

// A native game must run on the first thread: the signal that asks where it
// hangs goes there. Only during init is the main goroutine sure to be on it.
func init() {
	if isChild() {
		runtime.LockOSThread()
	}
}

// ServeIfChild returns at once unless this process was started as a game
// process. Then it answers its parent and exits.
func ServeIfChild(workloads source.Catalog) {
	if !isChild() {
		return
	}
	ignoreInterrupts()
	// A fatal error then names the goroutine of every task.
	debug.SetTraceback("all")
	in, out := inherited(os.Args[2]), inherited(os.Args[3])
	os.Args = os.Args[:1]

	parent := protocol.NewLink(requestsFrom(in), out)
	s := &server{workloads: workloads, marked: -1}
	err := parent.Send(&protocol.Hello{
		Newest: protocol.Newest, Oldest: protocol.Oldest, Build: machine.Build(), Waits: machine.RunQueueKnown(),
		ClockStep: new(machine.ClockStep(scheduler.Now)), Quota: true, Strides: true, Begins: true,
	})
	for err == nil {
		var r protocol.Request
		if err = parent.Receive(&r); err == nil {
			err = parent.Send(s.answer(r))
		}
	}
	os.Exit(0)
}

// inherited opens a pipe of the parent's, which programs that the game starts
// must not inherit in turn.
func inherited(number string) *os.File {
	handle, _ := strconv.ParseUint(number, 10, 64) // a bad one fails on first use
	closeOnExec(handle)
	return os.NewFile(uintptr(handle), "pipe")
}

// refusal is a mistake in how the game was asked for or declared.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (s *server) answer(r protocol.Request) *protocol.Reply {
	reply := new(protocol.Reply)
	err := s.dispatchCopied(r, reply)
	if fault := faultOf(err); fault != nil {
		return &protocol.Reply{Fault: fault}
	} else if violation, ok := errors.AsType[link.Violation](err); ok {
		return s.violated(violation)
	} else if shortage, ok := errors.AsType[*engine.Shortage](err); ok {
		return &protocol.Reply{Refusal: shortage.Error(), Shortage: shortage}
	} else if _, ok := errors.AsType[refusal](err); ok {
		_, unconnected := errors.AsType[program.Unconnected](err)
		return &protocol.Reply{Refusal: err.Error(), Unconnected: unconnected}
	} else if err != nil {
		reply.Error, reply.Unrepeatable = err.Error(), errors.Is(err, superpause.ErrNotRepeatable)
	}
	if s.engine != nil {
		s.engine.Park() // another process may be measuring next
		reply.Next = s.cursor.Tick
	}
	return reply
}

func (s *server) dispatch(r protocol.Request, reply *protocol.Reply) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &engine.Fault{Panic: true, Message: fmt.Sprint(value), Stack: string(debug.Stack())}
		}
	}()
	s.rests.resume(r.Spent)
	switch {
	case r.Open != nil:
		return s.open(r.Open, reply)
	case r.Describe != "":
		return s.describe(r.Describe, r.DescribeStarted, reply)
	case r.DescribeProgram != nil:
		return s.describeProgram(*r.DescribeProgram, reply)
	case r.Conform != nil:
		return s.conform(*r.Conform, reply)
	case s.engine == nil:
		return errors.New("no game is open")
	case r.Begin != nil:
		return s.begin(r.Begin, reply)
	case r.Play != nil:
		return s.play(r.Play, reply)
	case r.Trace != nil:
		return s.trace(r.Trace, reply)
	case r.SkipTo != nil:
		return s.skipTo(r.SkipTo, reply)
	case r.Globals != nil:
		return s.globals(r.Globals, reply)
	case r.Survey != nil:
		return s.survey(r.Survey, reply)
	case r.Explore != nil:
		return s.explore(r.Explore, reply)
	case r.Bot != nil:
		return s.playBot(r.Bot)
	case r.Finish:
		return s.finish(reply)
	case r.Loop != nil:
		return s.loop(r.Loop, reply)
	case r.Hold != nil:
		return s.hold(r.Hold)
	case r.Listen != "":
		return listen(r.Listen, reply)
	case r.Profile != "":
		return s.startProfile(r.Profile, r.Pass)
	case r.Collect:
		return s.collect(reply)
	}
	return errors.New("the request is unknown to this build")
}

// server is the game process's side of the conversation.
type server struct {
	workloads source.Catalog
	native    bool    // the game is code that Go's stacks do not show
	program   *hosted // or nil
	copied    *copied // or nil
	engine    *engine.Engine
	bot       func(game.Turn) // nil for a program, or a game with none
	plans     *plan.List
	cursor    *plan.Cursor
	plan      *plan.Plan // the last one run
	marked    int        // the tick that can be rewound, or -1

	recorder *flight.Recorder
	logging  bool
	record   []byte
	probe    *machine.Probe
	rests    rests
	memory   runtime.MemStats
	// goroutines is how many there were before the game was set up.
	goroutines int

	stopProfile func() ([]byte, error)
	kernel      protocol.KernelUse // since the profile began
	competitors competitors
	zone        *zoneMarker       // or nil
	explorer    *explore.Explorer // or nil
	surveyor    *survey.Surveyor  // or nil
}

func (s *server) open(o *protocol.Open, reply *protocol.Reply) (err error) {
	if s.recorder, err = flight.Open(o.Recorder); err != nil {
		return err
	}
	s.recorder.NoteExceptions()
	s.logging = o.Log != ""
	if s.logging {
		if err := s.recorder.LogTo(o.Log); err != nil {
			return err
		}
	}
	if s.plans, err = mapPlans(o.Plans); err != nil {
		return refusal{err}
	}
	s.cursor, s.goroutines = s.plans.Cursor(), runtime.NumGoroutine()
	spin := s.adaptToQuota(o.Game)
	w, err := s.find(o)
	runtime.UnlockOSThread() // init's lock; a native game has taken its own
	if err != nil {
		return refusal{err}
	}
	setup, err := w.Setup(o.Seed, o.Settings...)
	if err != nil {
		return refusal{err}
	}
	if setup.Players != s.plans.Players || w.InputSize != s.plans.InputSize {
		return refusal{fmt.Errorf("%s takes %d inputs of %d bytes a frame, and the plans hold %d of %d",
			w.Name, setup.Players, w.InputSize, s.plans.Players, s.plans.InputSize)}
	}
	rules, err := ignore.Parse(o.Ignore)
	if err != nil {
		return refusal{err}
	}
	setup.Content = o.Content
	s.engine, err = s.start(w, setup, o.Game, engine.Options{
		Workers: o.Workers, Spin: spin, InputSize: w.InputSize, Window: s.plans.Window, Reserve: o.Reserve, Ignore: rules,
		Effects: o.Effects, Position: s.recorder.Position(), FreeMemory: machine.FreeMemory,
	})
	if err != nil {
		return refusal{fmt.Errorf("%s: %w", w.Name, err)}
	}
	if s.program != nil {
		reply.Running, s.rests.program = s.program.running(), s.program.pid()
	}
	s.record = make([]byte, 0, 64<<10)
	reply.Layout, reply.BadlyPlaced = s.engine.Layout(), s.copied != nil && s.copied.AddressesLikeNumbers()
	s.ready(reply)
	return nil
}

// find loads the game, or starts the program that has it.
func (s *server) find(o *protocol.Open) (game.Workload, error) {
	if o.SaveMemory {
		return s.openMemory(o)
	}
	if o.Launch != nil {
		s.native = true
		return s.launch(*o.Launch)
	}
	src := s.workloads.Named(o.Source)
	s.native = src.Native()
	return src.Open()
}

// start sets the game up, and returns its engine.
func (s *server) start(w game.Workload, setup game.Setup, asked protocol.Game, o engine.Options) (*engine.Engine, error) {
	if s.program != nil {
		return s.startProgram(setup, asked, o)
	}
	g, err := w.New(setup)
	if err == nil && g == nil {
		err = errors.New("New returned no game") //nolint:staticcheck // it is a name
	}
	if made := g; w.Bot != nil {
		s.bot = func(t game.Turn) { w.Bot(made, t) }
	}
	if err == nil && s.copied != nil {
		g, err = s.copied.wrap(g, &o)
	}
	if err == nil && asked.Zone != "" {
		s.zone = newZoneMarker(asked.Zone, setup.Players)
		g, err = s.zone.wrap(g)
	}
	if err != nil {
		return nil, err
	}
	return engine.New(g, o)
}

func (s *server) describe(library string, started *game.Setup, reply *protocol.Reply) (err error) {
	if reply.Workload, err = source.Describe(library, started); err != nil {
		return refusal{err}
	}
	return nil
}
