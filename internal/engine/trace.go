package engine

import (
	"bytes"
	"errors"
	"sync"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
)

// maxFenceposts bounds those kept from one pass.
const maxFenceposts = 100_000

// Look is how a trace observes the state after each step. Observing may change it.
type Look string

// The looks. All but LookChecksum give sums of 0.
const (
	LookChecksum Look = ""
	LookNone     Look = "none"
	LookSave     Look = "save"
)

// Watch says what a trace notes of every step.
type Watch struct {
	Look Look `json:"look,omitempty"`
	// Effects keeps what the game asks for, until AskedEffects.
	Effects bool `json:"effects,omitempty"`
	// Mute keeps effects from the ledger, so that frames can be played out of turn.
	Mute bool `json:"mute,omitempty"`
}

// Probe asks for a close look at one step of a traced tick. The restore, if
// there is one, is step 0, and the passes follow.
type Probe struct {
	Step int `json:"step"`
	// Order, if set, is that step's own.
	Order []order.Call `json:"order,omitempty"`
	// Marks asks for fenceposts and, in a pass with an order, for a checksum
	// after each task.
	Marks bool `json:"marks,omitempty"`
	// Checksum asks for one after the step, under a Look that takes none.
	Checksum bool `json:"checksum,omitempty"`
	// State asks for the dump and then the bytes after the step, or with NoDump only the bytes.
	State  bool `json:"state,omitempty"`
	NoDump bool `json:"no_dump,omitempty"`
}

// Inspection is what a Probe found.
type Inspection struct {
	Checksum   uint64   `json:"checksum"`
	Parts      [][]byte `json:"-"` // nil for a game of slots
	Dump       []byte   `json:"dump,omitempty"`
	Tasks      []Mark   `json:"tasks,omitempty"`
	Fenceposts []Mark   `json:"fenceposts,omitempty"`
}

// Mark is a checksum inside a pass: after a task, or at a fencepost in it.
type Mark struct {
	Task int    `json:"task"`
	Name string `json:"name,omitempty"`
	Sum  uint64 `json:"sum"`
}

// tracer is the engine's state during a traced pass.
type tracer struct {
	calls   []order.Call // nil to leave the order to the scheduler
	marking *Inspection
	mu      sync.Mutex
	watch   Watch
	asked   []AskedEffect
}

// SetWatch holds for the traces that follow. Set it back to zero before a timed tick.
func (e *Engine) SetWatch(w Watch) { e.tracer.watch = w }

// Trace executes a plan step by step, untimed, and appends the checksum after
// each to sums. orderOf, if set, has one thread run each pass in its order.
// probe may be nil.
func (e *Engine) Trace(p *plan.Plan, orderOf func(frame int) []order.Call, probe *Probe, sums []uint64) (_ []uint64, found *Inspection, err error) {
	var steps []plan.Plan
	if p.Restore != plan.NoRestore {
		steps = append(steps, plan.Plan{Restore: p.Restore, Keep: p.Keep})
	}
	for i := range p.Passes {
		steps = append(steps, plan.Plan{Restore: plan.NoRestore, Passes: p.Passes[i : i+1], ConfirmFrom: p.ConfirmTo, ConfirmTo: p.ConfirmTo})
	}
	for i := range steps {
		var look Probe
		if probe != nil && probe.Step == i {
			look = *probe
		}
		if look.Order == nil && orderOf != nil && len(steps[i].Passes) > 0 {
			look.Order = orderOf(steps[i].Passes[0].Frame)
		}
		seen, err := e.traceStep(&steps[i], look)
		if err != nil {
			return nil, nil, err
		}
		sums = append(sums, seen.Checksum)
		if probe != nil && probe.Step == i {
			found = seen
		}
	}
	err = e.runListening(&plan.Plan{Restore: plan.NoRestore, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmTo})
	if e.tracer.watch.Mute {
		e.effects.drop(e.workers)
	} else if err == nil {
		e.effects.collect(p, e.workers)
	}
	return sums, found, err
}

func (e *Engine) traceStep(step *plan.Plan, look Probe) (seen *Inspection, err error) {
	seen = new(Inspection)
	e.tracer.calls = look.Order
	if look.Marks {
		e.mark(seen)
	}
	err = e.runListening(step)
	e.tracer.calls = nil
	e.mark(nil)
	if err != nil {
		return nil, err
	}
	if e.tracer.watch.Look == LookSave {
		err = e.untimed(e.saveLive)
	}
	if err == nil && (e.tracer.watch.Look == LookChecksum || look.Checksum) {
		seen.Checksum, err = e.Checksum()
	}
	if err != nil || !look.State {
		return seen, err
	}
	return seen, e.capture(seen, !look.NoDump)
}

// Peek returns the live state, which it saves afresh. It heeds the probe's NoDump and Checksum.
func (e *Engine) Peek(look Probe) (seen *Inspection, err error) {
	seen, e.current = new(Inspection), noSlot
	if err = e.capture(seen, !look.NoDump); err == nil && look.Checksum {
		seen.Checksum, err = e.Checksum()
	}
	return seen, err
}

func (e *Engine) capture(seen *Inspection, dump bool) error {
	return e.untimed(func() error {
		if dump && e.spec.Dump != nil {
			e.ask(func() { seen.Dump = e.spec.Dump(nil) })
		}
		if !e.ring.hasBytes {
			return nil
		}
		parts, err := e.liveParts()
		for _, part := range parts {
			seen.Parts = append(seen.Parts, bytes.Clone(part))
		}
		return err
	})
}

// mark has fenceposts and the tasks' checksums recorded in seen. Nil stops that.
func (e *Engine) mark(seen *Inspection) {
	e.tracer.marking = seen
	for i := range e.workers {
		e.workers[i].pass.Fencepost = nil
		if seen == nil {
			continue
		}
		e.workers[i].pass.Fencepost = func(name string, sum uint64) {
			e.tracer.mu.Lock()
			defer e.tracer.mu.Unlock()
			if len(seen.Fenceposts) < maxFenceposts {
				seen.Fenceposts = append(seen.Fenceposts, Mark{int(e.position.Running[i].Index) - 1, name, sum})
			}
		}
	}
}

// runInOrder is a pass on this thread alone.
func (e *Engine) runInOrder(phase timing.Phase, frame int) error {
	for _, c := range e.tracer.calls {
		t := &e.spec.Tasks[c.Task]
		if t.When == game.OnConfirm || t.When == game.RenderOnly && phase != timing.Render {
			continue
		}
		e.begin(0, c.Task)
		t.RunChunk(e.workers[0].frame, c.Chunk)
		e.end(0)
		if seen := e.tracer.marking; seen != nil && c.Chunk == t.Chunks()-1 {
			e.upcoming = frame + 1
			sum, err := e.Checksum()
			if err != nil {
				return err
			}
			seen.Tasks, e.current = append(seen.Tasks, Mark{Task: c.Task, Sum: sum}), noSlot
			e.enter(phase, frame)
		}
	}
	return nil
}

// LoadState loads a snapshot that another instance saved.
func (e *Engine) LoadState(snapshot int, parts [][]byte) error {
	if !e.ring.hasBytes || len(parts) != len(e.ring.parts) {
		return errors.New("the snapshot does not have this game's parts")
	}
	if e.remote == nil {
		copy(e.ring.buffers[e.ring.rewindSlot()], parts)
	} else if err := e.remote.fill(e.ring.rewindSlot(), parts); err != nil {
		return err
	}
	return e.untimed(func() error { return e.load(e.ring.rewindSlot(), snapshot) })
}
