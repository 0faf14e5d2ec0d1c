package engine

import (
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
)

// StateSizes is how large a state was when it was loaded, and when it was saved again.
type StateSizes struct {
	Loaded int `json:"loaded"`
	Saved  int `json:"saved"`
}

// Begin takes a game that has just been set up to the start of its match, and makes that
// snapshot 0. adapt, if set, may change the state's parts before they are loaded. The
// position says whether a failure came of the state or of the lead-in.
func (e *Engine) Begin(start plan.Start, adapt func(parts [][]byte)) (sizes StateSizes, err error) {
	e.origin = start.Frame
	if start.State != nil {
		e.position.Stage = flight.LoadingState
		if sizes, err = e.loadStart(start.State, adapt); err != nil {
			return sizes, err
		}
	}
	if start.LeadIn != nil {
		e.position.Stage = flight.LeadingIn
		if err := e.leadIn(start.LeadIn); err != nil {
			return sizes, err
		}
		e.origin, e.upcoming = start.Origin(), 0
		if err := e.saveStart(); err != nil {
			return sizes, err
		}
	}
	e.position.Stage = flight.InMatch
	return sizes, nil
}

func (e *Engine) saveStart() error {
	if e.remote != nil {
		return e.saveEverySlot()
	}
	if err := e.untimed(func() error { return e.save(0, 0) }); err != nil {
		return err
	}
	return e.reserve(0, nil)
}

// loadStart loads a state, and saves it again.
func (e *Engine) loadStart(state *plan.State, adapt func([][]byte)) (sizes StateSizes, err error) {
	parts, err := e.partsOf(state)
	switch {
	case err == nil:
		if adapt != nil {
			adapt(parts)
		}
		err = e.LoadState(0, parts)
	case state.Parts == 0 && e.spec.Save != nil && e.spec.Load != nil && len(e.spec.Save(nil)) > 0: // beside its parts or slots, and no stubs
		if err := e.loadWhole(state.Bytes); err != nil {
			return sizes, err
		}
		return StateSizes{len(state.Bytes), len(e.spec.Save(nil))}, e.saveStart()
	}
	if err != nil {
		return sizes, err
	}
	if e.remote == nil {
		clear(e.ring.buffers[e.ring.rewindSlot()]) // the bytes are the caller's
	}
	if err := e.saveStart(); err != nil {
		return sizes, err
	}
	saved := make([]int, len(parts))
	e.ring.sizes(saved, 0)
	for i, part := range parts {
		sizes.Loaded, sizes.Saved = sizes.Loaded+len(part), sizes.Saved+saved[i]
	}
	return sizes, nil
}

// partsOf divides a state among the game's parts.
func (e *Engine) partsOf(state *plan.State) ([][]byte, error) {
	if !e.ring.hasBytes {
		return nil, plan.ErrNoBytes
	}
	return state.Divide(len(e.ring.parts), e.saveAddsLength())
}

// saveAddsLength reports, of a game of one part, whether a length in front of that must be
// from game.New's Save, as the part has none of its own.
func (e *Engine) saveAddsLength() bool {
	if len(e.spec.Parts) == 0 {
		return false
	}
	_, own := plan.Split(e.ring.buffers[0][0], 1)
	return !own
}

func (e *Engine) loadWhole(state []byte) error {
	return e.untimed(func() error {
		e.enter(timing.Restore, 0)
		e.current = noSlot
		if err := e.spec.Load(state); err != nil {
			return &Fault{Message: "load failed: " + err.Error()}
		}
		if e.spec.FixUp != nil {
			e.spec.FixUp()
		}
		return nil
	})
}

// leadIn plays frames that count for nothing but the state that they leave.
func (e *Engine) leadIn(plans *plan.List) error {
	e.observations.muted, e.tracer.watch.Look = true, LookNone
	defer func() { e.observations.muted, e.tracer.watch.Look, e.ticks = false, LookChecksum, 0 }()
	defer e.zones.forget()
	for cursor := plans.Cursor(); cursor.Tick < plans.Ticks; {
		if _, err := e.run(cursor.Next()); err != nil {
			return err
		}
		e.effects.drop(e.workers)
	}
	return nil
}
