package engine

import "github.com/rbbench/rbbench/internal/plan"

// WarmUp plays the first ticks of the plans again and again, for as long as more says
// so before each, and then puts the game back to its start. Nothing of it is counted,
// and no confirmation task runs. round is how often the ticks have all been played.
func (e *Engine) WarmUp(plans *plan.List, ticks int, more func(round int) bool) error {
	e.skipConfirm, e.observations.muted = true, true
	defer func() { e.skipConfirm, e.observations.muted, e.ticks = false, false, 0 }()
	defer e.zones.forget()
	start := e.ring.rewindSlot()
	if err := e.untimed(func() error { return e.save(start, 0) }); err != nil {
		return err
	}
	for round := 0; more(round); round++ {
		for cursor := plans.Cursor(); cursor.Tick < min(ticks, plans.Ticks) && more(round); {
			e.position.Tick = int64(cursor.Tick)
			if _, err := e.run(cursor.Next()); err != nil {
				return err
			}
			e.effects.drop(e.workers)
		}
		if err := e.untimed(func() error { return e.copySlot(start, 0, 0) }); err != nil {
			return err
		}
	}
	e.position.Tick = -1
	return nil
}
