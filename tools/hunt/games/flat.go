package games

import "github.com/rbbench/rbbench/game"

// Flat has no spike: every step takes about 100 µs, whatever is played.
var Flat = game.Workload{
	Name: "flat", Description: "two players roam and gather, and no frame is slow",
	Players: 2, InputSize: game.PadSize, New: newFlat,
}

const meadowSide = 4000

type flatState struct {
	dice    dice
	clock   int64
	players [2]struct {
		x, y    int32
		berries uint16
		held    game.Buttons
	}
	clouds [256]float32
}

type flat struct{ plain[flatState] }

func newFlat(setup game.Setup) (game.Game, error) {
	g := new(flat)
	g.s.dice = dice(setup.Seed)
	return g, nil
}

func (g *flat) Step(f *game.Frame) {
	s := &g.s
	s.clock++
	for i := range s.players {
		p, pad := &s.players[i], f.Pad(i)
		p.x = (p.x + int32(pad.StickX)/16 + meadowSide) % meadowSide
		p.y = (p.y + int32(pad.StickY)/16 + meadowSide) % meadowSide
		if pressed(&p.held, pad.Buttons)&game.A != 0 {
			p.berries += uint16(s.dice.roll(4))
		}
	}
	drift(s.clouds[:], 0.7, meadowSide, &s.dice)
	g.animate(100 * microsecond)
}
