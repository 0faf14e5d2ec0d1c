package plan

import (
	"math"
	"math/rand/v2"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

// MadeUp makes up play that follows a description, or else that of the built-in pad.
// frames include the lead-in.
func MadeUp(described *controls.Layout, play controls.Play, frames, players, size int) Inputs {
	if described == nil {
		return Seeded(play.Seed, frames, players, size, play.Rate)
	}
	in := NewInputs(frames, players, size)
	in.Controls = described
	for player := range players {
		p := described.NewPlayer(play, player)
		for frame := range frames {
			p.Next(in.Player(frame, player))
		}
	}
	return in
}

// MaxPressRate is the most presses a second that a person keeps up.
const MaxPressRate = 6

// Seeded makes up the inputs of people playing at rate frames a second: at
// most six presses a second each, and a stick that is held between moves.
// A longer run begins with the inputs of a shorter one.
func Seeded(seed uint64, frames, players, size int, rate float64) Inputs {
	in := NewInputs(frames, players, size)
	shortest := max(2, int(math.Ceil(rate/MaxPressRate)))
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
