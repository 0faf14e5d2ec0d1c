package plan

import (
	"fmt"

	"github.com/rbbench/rbbench/replay"
)

// FromRecording returns the true inputs of a recording's first frames, cut or
// zero-filled to fit a game.
func FromRecording(r *replay.Recording, frames, players, size int) Inputs {
	in := NewInputs(frames, players, size)
	for _, pass := range r.Passes {
		if pass.Frame < frames {
			in.fit(r, pass)
		}
	}
	return in
}

func (in Inputs) fit(r *replay.Recording, pass replay.Pass) {
	for player := range min(r.Players, in.Players) {
		copy(in.Player(pass.Frame, player), pass.Inputs[player*r.InputSize:][:r.InputSize])
	}
}

// Replayed is the plans of a recording's own rollbacks.
type Replayed struct {
	*List
	Deepest int
	// Folded counts the rollbacks that no new frame followed. A tick restores
	// once, so each was made one with the next, or with the settling step.
	Folded int
}

// Recorded plans a recording's first ticks as its machine ran them, with the
// inputs that it predicted. in holds the true inputs.
func Recorded(r *replay.Recording, in Inputs, ticks int) (Replayed, error) {
	// from[t] is the first frame that tick t simulates. The last entry is for
	// what follows the last new frame.
	var out Replayed
	from, rolledBack := []int{0}, false
	for i, pass := range r.Passes {
		tick := len(from) - 1
		if i > 0 && pass.Frame <= r.Passes[i-1].Frame {
			if tick < ticks && rolledBack || tick == ticks && ticks == r.Frames() {
				out.Folded++
			}
			from[tick], rolledBack = min(from[tick], pass.Frame), true
		}
		if out.Deepest = max(out.Deepest, tick-from[tick]); out.Deepest > MaxDepth {
			return out, fmt.Errorf("it rolls back %d frames before frame %d, and the limit is %d", out.Deepest, tick+r.FirstFrame, MaxDepth)
		}
		if pass.Frame == tick {
			from, rolledBack = append(from, tick+1), false
		}
	}
	// Whatever a recording says is confirmed, a frame that it rolls back is not.
	revisited := make([]int, len(from))
	for t, lowest := len(from)-1, len(from); t >= 0; t-- {
		revisited[t], lowest = lowest, min(lowest, from[t])
	}

	b, used := NewBuilder(in.Players, in.Size), NewInputs(ticks, in.Players, in.Size)
	var p Plan
	for _, pass := range r.Passes {
		tick := b.list.Ticks
		if tick == ticks {
			break
		}
		if used.fit(r, pass); pass.Frame < tick {
			continue
		}
		confirmed := tick - out.Deepest
		if pass.HasConfirmed {
			confirmed = pass.Confirmed
		}
		p.Resimulate(used, from[tick], tick+1, min(confirmed+1, revisited[tick]))
		p.Passes[len(p.Passes)-1].New = true
		b.Add(&p)
	}
	out.List = b.Finish(Settling(in, used, p.ConfirmTo, ticks))
	return out, nil
}

// Resimulate makes p the tick after itself: one that goes back to frame from,
// if that is not the last, passes and saves the frames up to end, and confirms
// those before confirmTo.
func (p *Plan) Resimulate(in Inputs, from, end, confirmTo int) {
	*p = Plan{Restore: NoRestore, Passes: p.Passes[:0], ConfirmFrom: p.ConfirmTo, ConfirmTo: max(p.ConfirmTo, confirmTo)}
	if from < end-1 {
		p.Restore = from
	}
	for frame := from; frame < end; frame++ {
		p.Passes = append(p.Passes, Pass{Frame: frame, Inputs: in.Frame(frame), Save: true})
	}
}

// Settling returns the plan that ends a run which saved every pass: it corrects
// the frames whose last used inputs were wrong, and confirms the rest.
func Settling(truth, used Inputs, confirmed, frames int) *Plan {
	p := &Plan{Restore: NoRestore, ConfirmFrom: confirmed, ConfirmTo: frames}
	if wrong := FirstDifference(truth, used, confirmed, frames); wrong < frames {
		p.correct(truth, wrong)
	}
	return p
}

// correct has a settling plan simulate the frames again from a snapshot.
func (p *Plan) correct(truth Inputs, snapshot int) {
	p.Restore = snapshot
	for frame := snapshot; frame < p.ConfirmTo; frame++ {
		p.Passes = append(p.Passes, Pass{Frame: frame, Inputs: truth.Frame(frame)})
	}
}
