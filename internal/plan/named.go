package plan

import (
	"bytes"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/result"
)

// Names returns the layout by which the inputs are shown: their description, or else
// the built-in pad if they have its size and use only its bits. It may be nil.
func (in Inputs) Names() *controls.Layout {
	if in.Controls != nil || in.Size != game.PadSize {
		return in.Controls
	}
	var used [game.PadSize]byte
	for i, b := range in.data {
		used[i%game.PadSize] |= b
	}
	if controls.Pad.Uncovered(used[:]) != nil {
		return nil
	}
	return controls.Pad
}

// Named words what the players do in the frames from up to to, in the order in which
// it begins. It stops at most entries, and leaves out a player who is at rest.
func (in Inputs) Named(from, to, most int) (list []result.Input) {
	names, rest := in.Names(), in.Rest()
	from, to = max(from, 0), min(to, in.Frames())
	for frame := from; frame < to; frame++ {
		for player := 0; player < in.Players && len(list) < most; player++ {
			input := in.Player(frame, player)
			if bytes.Equal(input, rest) || frame > from && bytes.Equal(input, in.Player(frame-1, player)) {
				continue
			}
			entry := result.Input{Frame: frame, Player: player, Controls: names.Named(input)}
			for next := frame + 1; next < to && bytes.Equal(input, in.Player(next, player)); next++ {
				entry.LastFrame = next
			}
			if len(entry.Controls) > 0 { // as it is not for a float's minus zero
				list = append(list, entry)
			}
		}
	}
	return list
}
