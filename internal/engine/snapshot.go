package engine

import (
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/scheduler"
)

func (e *Engine) save(slot, snapshot int) error {
	e.enter(timing.Save, snapshot)
	e.ring.active = slot
	if g := e.graphs[timing.Save]; g == nil {
		e.savePart(0, 0)
	} else if err := e.runGraph(g); err != nil {
		return err
	}
	e.finish(timing.Save, snapshot)
	e.current = slot
	return nil
}

func (e *Engine) savePart(worker, part int) {
	r := &e.ring
	e.begin(worker, part)
	if r.slots {
		e.spec.SaveSlot(r.active)
	} else {
		buffer := &r.buffers[r.active][part]
		*buffer = r.parts[part].Save((*buffer)[:0])
	}
	e.end(worker)
}

func (e *Engine) load(slot, snapshot int) error {
	e.enter(timing.Restore, snapshot)
	e.ring.active, e.current, e.upcoming = slot, noSlot, snapshot
	clear(e.ring.errs)
	switch g := e.graphs[timing.Restore]; {
	case g != nil:
		if err := e.runGraph(g); err != nil {
			return err
		}
	case e.spec.FixUp != nil:
		start := scheduler.Now()
		e.loadPart(0, 0)
		e.addSpan(0, start)
	default:
		e.loadPart(0, 0)
	}
	for part, err := range e.ring.errs {
		if err != nil {
			return &Fault{Task: e.ring.parts[part].Name, Message: "load failed: " + err.Error()}
		}
	}
	if e.spec.FixUp != nil {
		start := scheduler.Now()
		e.begin(0, len(e.ring.parts))
		e.spec.FixUp()
		e.end(0)
		e.addSpan(len(e.ring.parts), start)
	}
	e.finish(timing.Restore, snapshot)
	return nil
}

func (e *Engine) addSpan(index int, start int64) {
	e.tick.Spans = append(e.tick.Spans, scheduler.Span{Task: int32(index), Start: start, End: scheduler.Now()})
}

func (e *Engine) loadPart(worker, part int) {
	r := &e.ring
	e.begin(worker, part)
	var err error
	if r.slots {
		err = e.spec.LoadSlot(r.active)
	} else {
		err = r.parts[part].Load(r.buffers[r.active][part])
	}
	if err != nil {
		r.errs[part] = err
	}
	e.end(worker)
}

// PrepareRewind is called before p first runs, and lets Rewind undo it any number of
// times. A tick that restores needs no undoing, unless its load uses the slot up.
func (e *Engine) PrepareRewind(p *plan.Plan) error {
	r := &e.ring
	return e.untimed(func() error {
		switch {
		case p.Restore == plan.NoRestore:
			return e.save(r.rewindSlot(), startOf(p))
		case !r.consumes:
			return nil
		}
		// The tick may consume the slot it loads, so keep a copy.
		live := e.upcoming
		if err := e.save(r.scratchSlot(), live); err != nil {
			return err
		}
		if err := e.copySlot(r.slot(p.Restore), r.rewindSlot(), p.Restore); err != nil {
			return err
		}
		return e.load(r.scratchSlot(), live)
	})
}

// Rewind prepares for the marked plan to run again. The effects that it then
// asks for are dropped, and so is what it observes.
func (e *Engine) Rewind(p *plan.Plan) error {
	e.effects.rewound, e.observations.muted = true, true
	r := &e.ring
	return e.untimed(func() error {
		switch {
		case p.Restore == plan.NoRestore && r.consumes:
			return e.copySlot(r.rewindSlot(), r.scratchSlot(), startOf(p))
		case p.Restore == plan.NoRestore:
			return e.load(r.rewindSlot(), startOf(p))
		case r.consumes:
			return e.copySlot(r.rewindSlot(), r.slot(p.Restore), p.Restore)
		}
		return nil
	})
}

// copySlot leaves from's snapshot in both slots and in the live state.
func (e *Engine) copySlot(from, to, snapshot int) error {
	if err := e.load(from, snapshot); err != nil {
		return err
	}
	if err := e.save(from, snapshot); err != nil {
		return err
	}
	return e.save(to, snapshot)
}

func startOf(p *plan.Plan) int {
	if len(p.Passes) == 0 {
		return p.ConfirmTo
	}
	return p.Passes[0].Frame
}

// SkipConfirmation turns confirmation tasks off or on again. They may act on
// the world outside the game, which a loop must not.
func (e *Engine) SkipConfirmation(skip bool) { e.skipConfirm = skip }
