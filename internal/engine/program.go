package engine

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/scheduler"
)

// Program is a game that is its own program. It holds its snapshots, and carries out
// a tick's requests by itself.
type Program interface {
	// Exchange sends a message and returns the reply, which is valid until the next call.
	Exchange(requests ...link.Record) ([]link.Record, error)
}

// OwnJobs is the ability of a program that runs its tasks itself, in an order that
// rbbench cannot choose.
const OwnJobs = "own-jobs"

// remote is what an engine needs to drive a Program.
type remote struct {
	Program
	thread   int // the system's id of the one that carries out requests
	confirms bool
	requests []link.Record
	answers  []link.Answer
	clock    link.Clock
	lanes    map[int]int16 // by thread
	names    map[string]string
	chunks   []int16 // how many spans each task has had in a step

	// sum is the checksum that came with the last tick. Any other message outdates it.
	sum    uint64
	hasSum bool
	last   Exchange

	follower Follower // or nil
	zone     string   // that the follower is told of, in place of the tasks
}

// Exchange is what a program's latest tick cost beyond its steps.
type Exchange struct {
	// Before is how long the tick took to begin, once it had been sent.
	Before int64
	// Checksum is the time of the checksum that followed it.
	Checksum int64
	// Collected says that the program's garbage collector ran in the tick.
	Collected bool
}

// LastExchange is of the latest tick of an engine that NewForProgram made.
func (e *Engine) LastExchange() Exchange { return e.remote.last }

// Slots is how many snapshots an engine keeps for a window: its own, and two spare.
func Slots(window int) int { return window + 2 }

// NewForProgram is New for a program that has started its game, with Slots(o.Window) slots.
func NewForProgram(p Program, g link.Game, o Options) (*Engine, error) {
	r := &remote{Program: p, thread: g.Thread, lanes: map[int]int16{g.Thread: 0}, names: map[string]string{}}
	e := &Engine{remote: r}
	e.spec = e.specOf(g)
	e.ring.initForProgram(g, o.Window)
	o.Workers = 1
	if err := e.init(o); err != nil {
		return nil, err
	}
	return e, nil
}

// specOf gives the engine the calls that it makes between ticks. Whole ticks go
// through executeRemotely.
func (e *Engine) specOf(g link.Game) game.Spec {
	ask := func(kind link.Kind, slot int) link.Answer {
		answers, err := e.remote.ask(link.Record{Kind: kind, A: int64(slot), B: frameOf(kind, e.position.Frame)})
		if err != nil {
			panic(failedCall{err})
		}
		return answers[0]
	}
	spec := game.Spec{
		SaveSlot: func(slot int) { e.ring.noteSizes(ask(link.Save, slot)) },
		LoadSlot: func(slot int) error { ask(link.Load, slot); return nil },
	}
	if g.Has(link.LiveChecksum) {
		spec.Checksum = func() uint64 { return uint64(ask(link.Checksum, e.current).Done.C) }
	}
	if g.Has(link.GivesDump) {
		spec.Dump = func(dst []byte) []byte { return append(dst, bytes.Join(ask(link.Dump, 0).Bytes(), nil)...) }
	}
	for _, t := range g.Tasks {
		t.Run = func(*game.Frame) {} // the graph is compiled only for its edges
		spec.Tasks = append(spec.Tasks, t)
		e.remote.confirms = e.remote.confirms || t.When == game.OnConfirm
	}
	return spec
}

// frameOf is the b of a request.
func frameOf(kind link.Kind, frame int64) int64 {
	if kind == link.Load || kind == link.Save {
		return frame
	}
	return 0
}

// failedCall carries an error out of a call whose signature has none, to Engine.catch.
type failedCall struct{ error }

// ask has the program carry out requests. If it fails in one, the answers before that
// come with the error.
func (r *remote) ask(requests ...link.Record) (answers []link.Answer, err error) {
	r.hasSum = false
	sent := scheduler.Now()
	reply, err := r.Exchange(requests...)
	if err != nil {
		return nil, err
	}
	received := scheduler.Now()
	r.answers, err = link.Answers(r.answers[:0], requests, reply)
	if n := len(r.answers); err == nil && n > 0 {
		err = r.clock.Observe(sent, r.answers[0].Done.A, r.answers[n-1].Done.B, received)
		r.last.Before = max(0, r.clock.Local(r.answers[0].Done.A)-sent)
	}
	return r.answers, err
}

// executeRemotely is execute for a program: one message, and one reply.
func (e *Engine) executeRemotely(p *plan.Plan) error {
	r := e.remote
	steps := e.request(p)
	if steps == 0 {
		e.tick.Start, r.last = scheduler.Now(), Exchange{}
		return nil
	}
	// If the program dies, its newest frame is the likeliest place.
	e.position.Beat++
	if len(p.Passes) > 0 {
		e.position.Frame = int64(e.origin + p.Passes[len(p.Passes)-1].Frame)
	}
	if r.follower != nil {
		r.follower.BeginTick()
		defer func() { r.follower.EndTickBetween(e.tick.Start, e.tick.Start+e.tick.Total()) }()
	}
	answers, err := r.ask(r.requests...)
	if err != nil {
		if _, failed := errors.AsType[*link.Failure](err); failed && len(answers) < steps {
			phase, frame := stepOf(r.requests[len(answers)])
			e.position.Phase, e.position.Frame = int64(phase), int64(frame)
		}
		return err
	}
	r.last.Checksum, r.last.Collected = 0, false
	if len(answers) > steps {
		sum := answers[steps]
		r.sum, r.hasSum, r.last.Checksum = uint64(sum.Done.C), true, sum.Done.B-sum.Done.A
	}
	return e.record(answers, steps)
}

// request writes a plan as requests, and returns how many of them are its steps. One
// for the checksum follows those, if that takes no other work.
func (e *Engine) request(p *plan.Plan) (steps int) {
	r := e.remote
	r.requests = r.requests[:0]
	add := func(kind link.Kind, a, b int, data []byte) {
		r.requests = append(r.requests, link.Record{Kind: kind, A: int64(a), B: int64(b), Data: data})
	}
	if p.Restore != plan.NoRestore {
		e.current = noSlot
		add(link.Load, e.ring.slot(p.Restore), e.origin+p.Restore, nil)
		if p.Keep && e.ring.consumes {
			e.current = e.ring.slot(p.Restore)
			add(link.Save, e.current, e.origin+p.Restore, nil)
		}
	}
	for _, pass := range p.Passes {
		e.current = noSlot
		flags := link.FlagIf(link.Resimulating, !pass.New) | link.FlagIf(link.Confirmed, pass.Frame < p.ConfirmTo) | link.FlagIf(link.Verifying, e.tracer.marking != nil)
		add(link.Advance, e.origin+pass.Frame, int(flags), pass.Inputs)
		if pass.Save {
			e.current = e.ring.slot(pass.Frame + 1)
			add(link.Save, e.current, e.origin+pass.Frame+1, nil)
		}
	}
	for frame := p.ConfirmFrom; frame < p.ConfirmTo && r.confirms && !e.skipConfirm; frame++ {
		add(link.Confirm, e.origin+frame, 0, nil)
	}
	steps = len(r.requests)
	if e.tracer.watch.Look == LookChecksum && !e.ignore.Fields() && !e.ignore.Bytes() && (e.current != noSlot || e.spec.Checksum != nil) {
		add(link.Checksum, e.current, 0, nil)
	}
	return steps
}

// stepOf returns the phase and the game's frame of a request that is a step.
func stepOf(request link.Record) (phase timing.Phase, frame int) {
	switch {
	case request.Kind == link.Load:
		return timing.Restore, int(request.B)
	case request.Kind == link.Save:
		return timing.Save, int(request.B)
	case request.Kind == link.Confirm:
		return timing.Confirm, int(request.A)
	case request.B&link.Resimulating != 0:
		return timing.Resimulate, int(request.A)
	}
	return timing.Render, int(request.A)
}

// remoteChecksum is the program's own hash of its live state.
func (e *Engine) remoteChecksum() (uint64, error) {
	r := e.remote
	if r.hasSum {
		return r.sum, nil
	}
	if e.spec.Checksum == nil {
		if err := e.saveLive(); err != nil {
			return 0, err
		}
	}
	answers, err := r.ask(link.Record{Kind: link.Checksum, A: int64(e.current)})
	if err != nil {
		return 0, err
	}
	return uint64(answers[0].Done.C), nil
}

// export fetches a slot's bytes, which are valid until the next message.
func (e *Engine) export(slot int) ([][]byte, error) {
	answers, err := e.remote.ask(link.Record{Kind: link.Export, A: int64(slot)})
	if err != nil {
		return nil, err
	}
	parts := answers[0].Bytes()
	if len(parts) != len(e.ring.parts) {
		return nil, link.Violationf("it answered an export with %d bytes records: want one for each of its %d parts", len(parts), len(e.ring.parts))
	}
	return parts, nil
}

// fill makes bytes from another process the content of a slot.
func (r *remote) fill(slot int, parts [][]byte) error {
	for i, part := range parts {
		if _, err := r.ask(link.Record{Kind: link.Import, A: int64(slot), B: int64(i), Data: part}); err != nil {
			return fmt.Errorf("importing a snapshot: %w", err)
		}
	}
	return nil
}

// saveEverySlot has the program make room for its snapshots now, so that no timed save
// does. It refuses those that cannot fit.
func (e *Engine) saveEverySlot() error {
	for slot := e.ring.window - 1; slot >= 0; slot-- {
		if err := e.untimed(func() error { return e.save(slot, 0) }); err != nil {
			return err
		}
		if slot < e.ring.window-1 {
			continue
		}
		e.position.StateBytes = 0
		for _, size := range e.ring.reported {
			e.position.StateBytes += int64(size)
		}
		e.position.SlotBytes = e.position.StateBytes
		if err := e.admit(e.position.SlotBytes * int64(slot)); err != nil {
			return err
		}
	}
	return nil
}
