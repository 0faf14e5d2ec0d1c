package engine

import "github.com/rbbench/rbbench/internal/plan"

// AskedEffect is a request that a traced step made. Those that no resimulation repeats,
// as a render-only task's, are left out.
type AskedEffect struct {
	Frame int    `json:"frame"`
	Name  string `json:"name"`
	ID    uint64 `json:"id,omitempty"`
	Stop  bool   `json:"stop,omitempty"`
	// Confirming says that a confirmation task asked, and not a pass.
	Confirming bool `json:"confirming,omitempty"`
}

// runListening runs a piece of a traced tick, and notes its effects if they are watched.
func (e *Engine) runListening(piece *plan.Plan) error {
	if !e.tracer.watch.Effects {
		_, err := e.run(piece)
		return err
	}
	before := make([]int, len(e.workers))
	for i := range e.workers {
		before[i] = len(e.workers[i].requests)
	}
	_, err := e.run(piece)
	for i := range e.workers {
		for _, r := range e.workers[i].requests[before[i]:] {
			if !r.Once {
				e.tracer.asked = append(e.tracer.asked, AskedEffect{r.Frame, r.Name, r.ID, r.Stop, len(piece.Passes) == 0})
			}
		}
	}
	return err
}

// AskedEffects returns the watched requests since it was last called.
func (e *Engine) AskedEffects() []AskedEffect {
	asked := e.tracer.asked
	e.tracer.asked = nil
	return asked
}

// HasEffects reports whether the game has asked for any so far.
func (e *Engine) HasEffects() bool { return e.effects.used }
