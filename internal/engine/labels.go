package engine

import (
	"context"
	"maps"
	"runtime/pprof"
	"strconv"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
)

// labels marks profile samples with the phase, frame and task they fall in.
// Samples outside the game carry no labels. The contexts are built before the
// tick, since setting a ready one is cheap and does not allocate.
type labels struct {
	steps map[stepKey][]context.Context // nil while labels are off
	// timed is set during a tick, and step holds the current step's labels by
	// task or part.
	timed bool
	step  []context.Context

	// A listener takes the place of the contexts.
	listener Listener
	layout   *timing.Layout
	current  stepKey
}

// Listener follows the ticks and their calls into the game, for a profiler that
// cannot see Go's labels. Begin and End are called on the worker's goroutine.
type Listener interface {
	BeginTick()
	EndTick()
	Begin(worker int, phase string, frame int, task string)
	End(worker int)
}

// Workers is the number of workers, which a Listener's calls count from 0.
func (e *Engine) Workers() int { return len(e.workers) }

// Notify reports to t until labels are turned off.
func (e *Engine) Notify(t Listener) { e.labels = labels{listener: t, layout: &e.layout} }

type stepKey struct {
	phase timing.Phase
	frame int // as the game numbers it
}

// Label turns profile labels on or off.
func (e *Engine) Label(on bool) {
	switch {
	case !on:
		e.labels = labels{}
		if e.remote != nil {
			e.remote.follower = nil
		}
	case e.labels.steps == nil:
		e.labels.steps = map[stepKey][]context.Context{}
	}
}

func (l *labels) prepare(e *Engine, p *plan.Plan) {
	if l.listener != nil {
		l.timed = true
		l.listener.BeginTick()
	}
	if l.steps == nil {
		return
	}
	l.timed = true
	oldest := e.origin + min(startOf(p), p.ConfirmFrom)
	maps.DeleteFunc(l.steps, func(key stepKey, _ []context.Context) bool { return key.frame < oldest })
	if p.Restore != plan.NoRestore {
		l.build(e, timing.Restore, p.Restore)
		l.build(e, timing.Save, p.Restore)
	}
	for _, pass := range p.Passes {
		l.build(e, phaseOf(&pass), pass.Frame)
		l.build(e, timing.Save, pass.Frame+1)
	}
	for frame := p.ConfirmFrom; frame < p.ConfirmTo; frame++ {
		l.build(e, timing.Confirm, frame)
	}
}

func (l *labels) build(e *Engine, phase timing.Phase, frame int) {
	layout, frame := &e.layout, e.origin+frame
	key := stepKey{phase, frame}
	if l.steps[key] != nil {
		return
	}
	step := make([]context.Context, layout.Width(phase))
	for i := range step {
		step[i] = pprof.WithLabels(context.Background(), pprof.Labels(
			"phase", string(phase.Name()), "frame", strconv.Itoa(frame), "task", layout.Name(phase, i)))
	}
	l.steps[key] = step
}

func (l *labels) enter(phase timing.Phase, frame int) {
	if l.timed {
		l.current = stepKey{phase, frame}
		l.step = l.steps[l.current]
	}
}

func (l *labels) leave() {
	if l.timed {
		l.timed, l.step = false, nil
		if l.listener != nil {
			l.listener.EndTick()
		}
	}
}

func (l *labels) begin(worker, index int) {
	if l.step != nil {
		pprof.SetGoroutineLabels(l.step[index])
	} else if l.timed && l.listener != nil {
		phase := l.current.phase
		l.listener.Begin(worker, string(phase.Name()), l.current.frame, l.layout.Name(phase, index))
	}
}

func (l *labels) end(worker int) {
	if l.step != nil {
		pprof.SetGoroutineLabels(context.Background())
	} else if l.timed && l.listener != nil {
		l.listener.End(worker)
	}
}
