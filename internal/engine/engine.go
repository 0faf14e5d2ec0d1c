// Package engine executes plans on a game and times them.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/playback"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// Options configure an engine.
type Options struct {
	Workers   int
	Spin      time.Duration // as the scheduler's
	InputSize int
	Window    int // snapshots held at once
	// Reserve is the largest size each part is known to reach, if any.
	Reserve []int
	Ignore  ignore.Rules
	Effects result.EffectPolicy
	// Output, if set, plays the effects. They are counted either way.
	Output playback.Output
	// Position, if set, is kept up to date for whoever watches the process.
	Position *flight.Position
	// FreeMemory, if set, is asked before the snapshots take much more.
	FreeMemory func() machine.Memory
}

// Engine runs one instance of a game. It is not safe for concurrent use.
type Engine struct {
	spec     game.Spec
	layout   timing.Layout
	pool     *scheduler.Pool
	graphs   [timing.Phases]*scheduler.Graph
	workers  []worker
	ring     ring
	zones    zones
	effects  effects
	labels   labels
	tracer   tracer
	position *flight.Position
	ignore   ignore.Rules
	dump     []byte
	masked   []byte  // a part, less the bytes to ignore
	remote   *remote // nil for a game in this process

	freeMemory func() machine.Memory

	// origin is the game's number for the plans' frame 0.
	origin int

	tick timing.Tick
	// current is the slot that holds the live state, or noSlot.
	current  int
	upcoming int // the frame that follows the live state
	newest   int // the slot that a tick last saved
	ticks    int // run so far
	// skipConfirm keeps confirmation tasks from running a second time.
	skipConfirm bool

	observations observations
}

// worker holds the frame that one worker gives the game, and what the game reports through it.
type worker struct {
	pass         game.Pass
	frame        *game.Frame
	zones        workerZones
	requests     []playback.Request
	observations workerObservations
	waits        workerWaits
	_            [64]byte // keeps workers off one another's cache lines
}

// Fault is a panic in the game or an error that it returned.
type Fault struct {
	Panic   bool
	Task    string // or the part
	Message string
	Stack   string
	// A game that is its own program may also have Ended, perhaps Signalled, or Hung.
	Ended, Signalled, Hung bool `json:",omitempty"`
}

func (f *Fault) Error() string {
	switch {
	case f.Ended:
		return "it ended: " + f.Message
	case f.Task == "":
		return f.Message
	}
	return f.Task + ": " + f.Message
}

// New prepares g and saves snapshot 0. Snapshots that cannot fit, now or in a
// later tick, are a *Shortage.
func New(g game.Game, o Options) (*Engine, error) {
	e := &Engine{spec: game.SpecOf(g)}
	if err := e.spec.Check(); err != nil {
		return nil, err
	}
	e.ring.init(e.spec, o.Window)
	if err := e.init(o); err != nil {
		return nil, err
	}
	return e, nil
}

// init readies an engine that has its spec and its ring.
func (e *Engine) init(o Options) error {
	e.position, e.ignore, e.current, e.freeMemory = cmp.Or(o.Position, new(flight.Position)), o.Ignore, noSlot, o.FreeMemory
	if err := cmp.Or(e.checkIgnore(), e.compile()); err != nil {
		return err
	}
	e.describe()
	if len(e.spec.Tasks) == 0 && len(e.ring.parts) == 1 {
		o.Workers = 1 // nothing can run in parallel, so no thread need spin
	}
	e.pool = scheduler.NewPool(scheduler.Options{Workers: o.Workers, Spin: o.Spin})
	e.workers = make([]worker, e.pool.Workers())
	e.zones.init()
	e.observations.init(MaxObservations)
	e.effects = effects{reconciler: playback.New(o.Effects, o.Output), now: -1}
	for i := range e.workers {
		w := &e.workers[i]
		w.zones.init(&e.zones, i)
		w.observations.init(&e.observations)
		w.pass = game.Pass{InputSize: o.InputSize, BeginZone: w.zones.begin, EndZone: w.zones.end, Observe: w.observations.observe}
		w.frame = w.pass.Frame()
		zonesink.Attach(w.frame, &w.zones)
		e.listen(i)
	}
	e.reserveRecord(o.Window)
	err := e.saveFirst(o.Reserve)
	if err != nil {
		e.Close()
	}
	return err
}

// reserveRecord makes room for the deepest tick, so that none allocates.
func (e *Engine) reserveRecord(window int) {
	spans := len(e.ring.parts) + 2
	for _, t := range e.spec.Tasks {
		spans += t.Chunks()
	}
	e.tick.Steps = make([]timing.Step, 0, 3*window+2)
	e.tick.Spans = make([]scheduler.Span, 0, (window+2)*spans)
	e.tick.PartBytes = make([]int, len(e.ring.parts))
	e.tick.ZoneTimes = make([]int64, 0, maxZones)
	e.tick.ZoneSpans = make([]scheduler.Span, 0, maxZoneSpans)
}

// Layout describes the game.
func (e *Engine) Layout() *timing.Layout { return &e.layout }

// Wake has the workers spinning by the time the next tick starts.
func (e *Engine) Wake() { e.pool.Wake() }

// Park returns once the workers use no processor time.
func (e *Engine) Park() { e.pool.Park() }

// Close ends the workers.
func (e *Engine) Close() {
	e.pool.Close()
	for i := range e.workers {
		zonesink.Detach(e.workers[i].frame)
	}
}

// Run executes one plan. The record is valid until the next call; its
// checksum and the machine's readings are left to the caller.
func (e *Engine) Run(p *plan.Plan) (*timing.Tick, error) {
	t, err := e.run(p)
	e.observations.muted = false
	if err == nil {
		e.effects.collect(p, e.workers)
	}
	return t, err
}

// run executes a plan that may be only a piece of a tick.
func (e *Engine) run(p *plan.Plan) (*timing.Tick, error) {
	t := &e.tick
	t.Steps, t.Spans = t.Steps[:0], t.Spans[:0]
	e.labels.prepare(e, p)
	execute := (*Engine).execute
	if e.remote != nil {
		execute = (*Engine).executeRemotely
	}
	if err := execute(e, p); err != nil {
		return nil, err
	}
	if n := len(p.Passes); n > 0 {
		e.upcoming = p.Passes[n-1].Frame + 1
	} else if p.Restore != plan.NoRestore {
		e.upcoming = p.Restore
	}
	e.leave()
	e.zones.collect(t, e.workers)
	e.collectWaits()
	e.ring.sizes(t.PartBytes, e.newest)
	if err := e.reserve(e.newest, nil); err != nil {
		return nil, err
	}
	e.tune()
	return t, nil
}

// execute is the timed part of a tick.
func (e *Engine) execute(p *plan.Plan) (err error) {
	defer e.catch(&err)
	e.tick.Start = scheduler.Now()
	if p.Restore != plan.NoRestore {
		slot := e.ring.slot(p.Restore)
		err = e.load(slot, p.Restore)
		if err == nil && p.Keep && e.ring.consumes {
			err = e.save(slot, p.Restore)
		}
	}
	for i := 0; i < len(p.Passes) && err == nil; i++ {
		pass := &p.Passes[i]
		e.current = noSlot
		err = e.simulate(phaseOf(pass), pass.Frame, pass.Inputs, pass.Frame < p.ConfirmTo)
		if err == nil && pass.Save {
			e.newest = e.ring.slot(pass.Frame + 1)
			err = e.save(e.newest, pass.Frame+1)
		}
	}
	if g := e.graphs[timing.Confirm]; g != nil && g.Len() > 0 && !e.skipConfirm {
		for frame := p.ConfirmFrom; frame < p.ConfirmTo && err == nil; frame++ {
			err = e.simulate(timing.Confirm, frame, nil, true)
		}
	}
	return err
}

func phaseOf(pass *plan.Pass) timing.Phase {
	if pass.New {
		return timing.Render
	}
	return timing.Resimulate
}

func (e *Engine) simulate(phase timing.Phase, frame int, inputs []byte, confirmed bool) (err error) {
	for i := range e.workers {
		pass := &e.workers[i].pass
		pass.Number, pass.Inputs, pass.Confirmed = e.origin+frame, inputs, confirmed
		pass.Resimulating = phase == timing.Resimulate
	}
	e.enter(phase, frame)
	switch g := e.graphs[phase]; {
	case g == nil:
		e.begin(0, 0)
		e.spec.Step(e.workers[0].frame)
		e.end(0)
	case e.tracer.calls != nil:
		err = e.runInOrder(phase, frame)
	default:
		err = e.runGraph(g)
	}
	if err == nil {
		e.finish(phase, frame)
	}
	return err
}

func (e *Engine) runGraph(g *scheduler.Graph) error {
	t := &e.tick
	first := len(t.Spans)
	t.Spans = slices.Grow(t.Spans, g.Len())[:first+g.Len()]
	clear(t.Spans[first:])
	if err := e.pool.Run(g, t.Spans[first:]); err != nil {
		if p, ok := errors.AsType[*scheduler.PanicError](err); ok {
			return &Fault{Panic: true, Task: p.Task, Message: p.Value, Stack: string(p.Stack)}
		}
		return err
	}
	return nil
}

// enter and finish bracket a step. One clock reading ends a step and starts
// the next, so the steps add up to the tick.
func (e *Engine) enter(phase timing.Phase, frame int) {
	e.position.Beat++
	e.position.Phase, e.position.Frame = int64(phase), int64(e.origin+frame)
	e.labels.enter(phase, e.origin+frame)
}

func (e *Engine) finish(phase timing.Phase, frame int) {
	t := &e.tick
	t.Steps = append(t.Steps, timing.Step{Phase: phase, Frame: frame, End: scheduler.Now() - t.Start, SpanEnd: len(t.Spans)})
}

func (e *Engine) leave() {
	e.position.Phase = int64(timing.Outside)
	e.labels.leave()
}

// begin and end bracket a call into the game.
func (e *Engine) begin(worker, index int) {
	e.position.Running[worker].Index = int64(index) + 1
	e.labels.begin(worker, index)
	if w := &e.workers[worker].waits; w.on {
		w.begin()
	}
}

func (e *Engine) end(worker int) {
	if w := &e.workers[worker].waits; w.on {
		w.end(worker)
	}
	e.position.Running[worker].Index = 0
	e.labels.end(worker)
}

// ask makes a call into the game that is no step, but may hang like one.
func (e *Engine) ask(call func()) {
	e.position.Beat++
	e.position.Asked = 1
	call()
	e.position.Asked = 0
}

// catch turns a panic on the calling thread into a Fault.
func (e *Engine) catch(err *error) {
	value := recover()
	if call, failed := value.(failedCall); failed {
		*err = call.error
	} else if value != nil {
		fault := &Fault{Panic: true, Message: fmt.Sprint(value), Stack: string(debug.Stack())}
		if index := e.position.Running[0].Index; index > 0 {
			fault.Task = e.layout.Name(timing.Phase(e.position.Phase), int(index-1))
		}
		*err = fault
	}
}

// untimed does work for the harness between ticks, leaving the last tick's
// record as it was.
func (e *Engine) untimed(work func() error) (err error) {
	defer e.catch(&err)
	steps, spans := len(e.tick.Steps), len(e.tick.Spans)
	if err := work(); err != nil {
		return err
	}
	e.tick.Steps, e.tick.Spans = e.tick.Steps[:steps], e.tick.Spans[:spans]
	e.leave()
	return nil
}
