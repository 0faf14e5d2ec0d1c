package plan

import (
	"bytes"
	"slices"

	"github.com/rbbench/rbbench/internal/plan/controls"
)

// Inputs holds every player's true input for every frame.
type Inputs struct {
	Players, Size int
	// Controls describe them, or are nil.
	Controls *controls.Layout
	data     []byte
}

// NewInputs returns inputs that are all zero.
func NewInputs(frames, players, size int) Inputs {
	return Inputs{Players: players, Size: size, data: make([]byte, frames*players*size)}
}

// Rest returns the input of a player who touches nothing.
func (in Inputs) Rest() []byte {
	if in.Controls == nil {
		return make([]byte, in.Size)
	}
	return in.Controls.Rest()
}

// AtRest returns other inputs for the same game, in which nobody touches anything.
func (in Inputs) AtRest(frames int) Inputs {
	in.data = bytes.Repeat(in.Rest(), frames*in.Players)
	return in
}

// StartingWith returns a copy whose first bytes are others.
func (in Inputs) StartingWith(data []byte) Inputs {
	in.data = slices.Clone(in.data)
	copy(in.data, data)
	return in
}

// From returns the inputs from a frame on, which share in's bytes.
func (in Inputs) From(frame int) Inputs {
	in.data = in.data[frame*in.Players*in.Size:]
	return in
}

// Bytes returns every frame's inputs, which are shared.
func (in Inputs) Bytes() []byte { return in.data }

// Frame returns all players' inputs for a frame, player by player.
func (in Inputs) Frame(frame int) []byte {
	width := in.Players * in.Size
	return in.data[frame*width : (frame+1)*width]
}

// Player returns one player's input for a frame.
func (in Inputs) Player(frame, player int) []byte {
	return in.Frame(frame)[player*in.Size : (player+1)*in.Size]
}

// Frames returns how many frames have inputs, if a frame has any.
func (in Inputs) Frames() int { return len(in.data) / max(1, in.Players*in.Size) }

// Idle reports whether the first frames' inputs are all at rest.
func (in Inputs) Idle(frames int) bool {
	return bytes.Equal(in.data[:frames*in.Players*in.Size], in.AtRest(frames).data)
}
