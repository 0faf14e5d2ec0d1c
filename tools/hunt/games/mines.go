package games

import "github.com/rbbench/rbbench/game"

var minesEntry = Entry{Planted: "linkMines", Workload: game.Workload{
	Name: "mines", Description: "a boat lays mines, which are tested in pairs until a button sets them all off",
	Players: 1, InputSize: 3, New: newMines,
	Controls: append(buttons("lay", "detonate", "boost", "horn"),
		game.Control{Name: "east", Kind: game.Axis, Byte: 1},
		game.Control{Name: "north", Kind: game.Axis, Byte: 2}),
}}

const (
	layButton = 1 << iota
	detonateButton
	boostButton
	hornButton
)

const (
	seaSide     = 1000
	mostMines   = 2400
	slowMines   = 2200 // about as many as make a tick of 25 ms at depth 7
	minesPerLay = 12
	layLag      = 8 // frames
	linkReach   = 20
)

type point struct{ x, y float32 }

type minesState struct {
	dice            dice
	seconds         float32
	boat            point
	count, score    int32
	links           uint8
	lag, horn, held uint8
	waves           [128]float32
	mines           [mostMines]point
}

type mines struct{ plain[minesState] }

func newMines(setup game.Setup) (game.Game, error) {
	g := new(mines)
	g.s.dice, g.s.boat = dice(setup.Seed), point{seaSide / 2, seaSide / 2}
	return g, nil
}

func (g *mines) Step(f *game.Frame) {
	s, input := &g.s, f.Input(0)
	s.seconds += 1.0 / 60
	down := pressed(&s.held, input[0])
	knots := float32(1.0 / 64)
	if s.held&boostButton != 0 {
		knots *= 2
	}
	s.boat.x = max(0, min(seaSide, s.boat.x+knots*float32(int8(input[1]))))
	s.boat.y = max(0, min(seaSide, s.boat.y+knots*float32(int8(input[2]))))
	s.lag, s.horn = max(s.lag, 1)-1, max(s.horn, 1)-1
	switch {
	case down&detonateButton != 0:
		s.score += s.count
		clear(s.mines[:s.count])
		s.count = 0
	case down&layButton != 0 && s.lag == 0:
		g.lay()
	case down&hornButton != 0:
		s.horn = 45
	}
	for i := range s.mines[:s.count] {
		s.mines[i].x += 1.0 / 32 // the current
	}
	if s.count >= slowMines {
		g.spikes++
	}
	if !g.dry {
		s.links = g.linkMines()
	}
	drift(s.waves[:], 0.37, seaSide, &s.dice)
	g.animate(30 * microsecond)
}

func (g *mines) lay() {
	s := &g.s
	s.lag = layLag
	for range min(minesPerLay, mostMines-s.count) {
		s.mines[s.count] = point{s.boat.x + float32(s.dice.roll(401)-200), s.boat.y + float32(s.dice.roll(401)-200)}
		s.count++
	}
}

// linkMines returns the most mines that any one would set off, up to 255.
//
//go:noinline
func (g *mines) linkMines() uint8 {
	laid, most := g.s.mines[:g.s.count], 0
	for i, a := range laid {
		links := 0
		for _, b := range laid[:i] {
			if dx, dy := a.x-b.x, a.y-b.y; dx*dx+dy*dy < linkReach*linkReach {
				links++
			}
		}
		most = max(most, links)
	}
	return uint8(min(most, 255))
}
