package engine

import (
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
)

// Signal receives what a game says of itself while it plays: the largest value of an
// observation, or 1 for an effect.
type Signal func(name string, value float64, effect bool)

// HasBytes reports whether a snapshot's bytes can be had, as they cannot of a game of slots.
func (e *Engine) HasBytes() bool { return e.ring.hasBytes }

// Remote reports whether the game is its own program, so that each plan is a message.
func (e *Engine) Remote() bool { return e.remote != nil }

// BeginBranching keeps the live state as the start that Place can bring back. The engine is
// then of no use for a match.
func (e *Engine) BeginBranching() error {
	e.tracer.watch.Look = LookNone
	if e.ring.hasBytes {
		return nil
	}
	return e.untimed(func() error { return e.save(e.ring.rewindSlot(), 0) })
}

// Place makes some saved parts the snapshot that the next plan restores. A game of slots has
// no parts, and can only go back to its start.
func (e *Engine) Place(snapshot int, parts [][]byte) error {
	slot := e.ring.slot(snapshot)
	e.current = noSlot
	switch {
	case !e.ring.hasBytes:
		return e.untimed(func() error { return e.copySlot(e.ring.rewindSlot(), slot, 0) })
	case e.remote != nil:
		return e.remote.fill(slot, parts)
	}
	for i, part := range parts {
		e.ring.buffers[slot][i] = append(e.ring.buffers[slot][i][:0], part...)
	}
	return nil
}

// Branch is Run for frames that are played out of turn. Their effects never reach the
// ledger, and their observations are forgotten once signal has had them.
func (e *Engine) Branch(p *plan.Plan, signal Signal) (*timing.Tick, error) {
	t, err := e.run(p)
	for i := range e.workers {
		w := &e.workers[i]
		for _, r := range w.requests {
			signal(r.Name, 1, true)
		}
		w.observations.drain(signal)
	}
	e.effects.drop(e.workers)
	return t, err
}

// LiveParts returns the live state's bytes, which are valid until the next call into the game.
func (e *Engine) LiveParts() (parts [][]byte, err error) {
	err = e.untimed(func() error {
		parts, err = e.liveParts()
		return err
	})
	return parts, err
}

// LiveDump returns the live state's dump, which is valid until the next call into the game.
func (e *Engine) LiveDump() ([]byte, error) {
	err := e.untimed(func() error {
		e.ask(func() { e.dump = e.spec.Dump(e.dump[:0]) })
		return nil
	})
	return e.dump, err
}
