package verify

import (
	"bytes"
	"iter"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/replay"
)

// Exhibit is what it takes to study a desync later.
type Exhibit struct {
	// Expected and Actual are the two states, if they were captured.
	Expected, Actual *engine.Inspection
	// Passes lead to the desync. If RolledBack is set they do so with their own
	// rollbacks; otherwise they are just the true inputs.
	Passes     iter.Seq[replay.Pass]
	RolledBack bool
}

func (v *verifier) exhibit(m *mismatch) Exhibit {
	if m.check != settings.CheckRollback && m.check != settings.CheckMispredict {
		return Exhibit{Passes: truePasses(v.Inputs, v.frames)}
	}
	return Exhibit{RolledBack: true, Passes: func(yield func(replay.Pass) bool) {
		used, frames := plan.NewInputs(m.plans.Ticks, v.Inputs.Players, v.Inputs.Size), 0
		for c := m.plans.Cursor(); c.Tick <= m.tick; {
			p := c.Next()
			for _, pass := range p.Passes {
				copy(used.Frame(pass.Frame), pass.Inputs)
				frames = max(frames, pass.Frame+1)
				if !yield(replay.Pass{Frame: pass.Frame, Inputs: pass.Inputs, Confirmed: p.ConfirmTo - 1, HasConfirmed: true}) {
					return
				}
			}
		}
		// A frame's last row must hold its true inputs.
		wrong := false
		for frame := range frames {
			wrong = wrong || !bytes.Equal(used.Frame(frame), v.Inputs.Frame(frame))
			if wrong && !yield(replay.Pass{Frame: frame, Inputs: v.Inputs.Frame(frame)}) {
				return
			}
		}
	}}
}

func truePasses(in plan.Inputs, frames int) iter.Seq[replay.Pass] {
	return func(yield func(replay.Pass) bool) {
		for frame := 0; frame < frames && yield(replay.Pass{Frame: frame, Inputs: in.Frame(frame)}); frame++ {
			continue
		}
	}
}
