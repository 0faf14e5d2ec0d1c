package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rbbench/rbbench/game"
)

// Inputs holds every player's true input for every frame.
type Inputs struct {
	Players, Size int
	data          []byte
}

// NewInputs returns inputs that are all zero.
func NewInputs(frames, players, size int) Inputs {
	return Inputs{players, size, make([]byte, frames*players*size)}
}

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

// Idle reports whether the first frames' inputs are all zero.
func (in Inputs) Idle(frames int) bool {
	return !slices.ContainsFunc(in.data[:frames*in.Players*in.Size], func(b byte) bool { return b != 0 })
}

// maxPressRate is the most presses a second that a person keeps up.
const maxPressRate = 6

// Seeded makes up the inputs of people playing at rate frames a second: at
// most six presses a second each, and a stick that is held between moves.
// A longer run begins with the inputs of a shorter one.
func Seeded(seed uint64, frames, players, size int, rate float64) Inputs {
	in := NewInputs(frames, players, size)
	shortest := max(2, int(math.Ceil(rate/maxPressRate)))
	for player := range players {
		p := seededPlayer{random: rand.New(rand.NewPCG(seed, uint64(player))), shortest: shortest}
		for frame := range frames {
			pad := p.next(frame).Bytes()
			if size == 1 {
				// The face buttons are in the second byte; keep them.
				pad[0] |= pad[1] << 4
			}
			copy(in.Player(frame, player), pad[:])
		}
	}
	return in
}

// seededPlayer makes up one player's inputs.
type seededPlayer struct {
	random               *rand.Rand
	shortest             int // frames from one press to the next
	pad                  game.Pad
	press, release, move int // when each next happens
}

var pressed = []game.Buttons{
	game.A, game.A, game.A, game.B, game.B, game.X, game.X, game.Y, game.L, game.R, game.Z,
	game.Left, game.Right, game.Up, game.Down,
}

func (p *seededPlayer) next(frame int) game.Pad {
	if frame == p.release {
		p.pad.Buttons, p.pad.Trigger = 0, 0
	}
	if frame == p.press {
		p.pad.Buttons = pressed[p.random.IntN(len(pressed))]
		if p.pad.Buttons&(game.L|game.R) != 0 {
			p.pad.Trigger = 255
		}
		p.release = frame + 1 + p.random.IntN(p.shortest-1)
		p.press = frame + p.shortest + p.random.IntN(2*p.shortest)
	}
	if frame == p.move {
		tilt := [...]int8{-127, -127, -60, 0, 0, 60, 127, 127}
		p.pad.StickX, p.pad.StickY = tilt[p.random.IntN(len(tilt))], 0
		if p.random.IntN(4) == 0 {
			p.pad.StickY = tilt[p.random.IntN(len(tilt))]
		}
		p.move = frame + p.shortest + p.random.IntN(3*p.shortest)
	}
	return p.pad
}
