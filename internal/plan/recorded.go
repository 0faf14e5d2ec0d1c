package plan

import (
	"fmt"

	"github.com/rbbench/rbbench/replay"
)

// Recorded returns the true inputs of a recording's first frames, cut to fit the game
// of in. What the recording lacks is at rest.
func (in Inputs) Recorded(r *replay.Recording, frames int) Inputs {
	in = in.AtRest(frames)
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
	// once, so each was merged into the next rollback, or into the final plan.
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
		out.Deepest = max(out.Deepest, tick-from[tick])
		if out.Deepest > MaxDepth {
			return out, fmt.Errorf("it rolls back %d frames before frame %d, and the limit is %d", out.Deepest, tick+r.FirstFrame, MaxDepth)
		}
		if pass.Frame == tick {
			from, rolledBack = append(from, tick+1), false
		}
	}
	// revisited[t] is the first frame that any later tick simulates. It cannot be
	// confirmed yet, whatever the recording says.
	revisited := make([]int, len(from))
	for t, lowest := len(from)-1, len(from); t >= 0; t-- {
		revisited[t], lowest = lowest, min(lowest, from[t])
	}

	b, used := NewBuilder(in.Players, in.Size), in.AtRest(ticks)
	var p Plan
	for _, pass := range r.Passes {
		tick := b.list.Ticks
		if tick == ticks {
			break
		}
		used.fit(r, pass)
		if pass.Frame < tick {
			continue
		}
		confirmed := tick - out.Deepest
		if pass.HasConfirmed {
			confirmed = pass.Confirmed
		}
		p.Advance(used, from[tick], tick, min(confirmed+1, revisited[tick]))
		b.Add(&p)
	}
	out.List = b.Finish(final(in, p.ConfirmTo, FirstDifference(in, used, p.ConfirmTo, ticks), ticks))
	return out, nil
}
