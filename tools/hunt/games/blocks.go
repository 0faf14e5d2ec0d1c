package games

import (
	"slices"

	"github.com/rbbench/rbbench/game"
)

var blocksEntry = Entry{Planted: "loadNextTheme", Workload: game.Workload{
	Name: "blocks", Description: "a puzzle of falling pieces whose look changes when five rows have been cleared",
	Players: 1, InputSize: 1, New: newBlocks,
	Controls: buttons("left", "right", "turn", "drop"),
}}

const (
	slideLeftButton = 1 << iota
	slideRightButton
	turnButton
	dropButton
)

const (
	wellWidth    = 10
	wellHeight   = 20
	fallTime     = 30 // frames from one row to the next
	rowsPerLevel = 5
)

type square struct{ x, y int8 }

// shapes gives each piece's squares, around the one on which it turns.
var shapes = [...][4]square{
	{{-1, 0}, {0, 0}, {1, 0}, {2, 0}},
	{{0, 0}, {1, 0}, {0, 1}, {1, 1}},
	{{-1, 0}, {0, 0}, {1, 0}, {0, 1}},
	{{-1, 0}, {0, 0}, {1, 0}, {1, 1}},
	{{-1, 0}, {0, 0}, {1, 0}, {-1, 1}},
	{{-1, 0}, {0, 0}, {0, 1}, {1, 1}},
	{{1, 0}, {0, 0}, {0, 1}, {-1, 1}},
}

type piece struct {
	x, y         int8
	shape, turns uint8
}

// well holds a colour for each square, or 0. Row 0 is the floor.
type well [wellHeight][wellWidth]uint8

type blocksState struct {
	dice                   dice
	clock, score           uint32
	well                   well
	piece                  piece
	next, fall, rows, held uint8
	stars                  [160]float32
}

type blocks struct{ plain[blocksState] }

func newBlocks(setup game.Setup) (game.Game, error) {
	g := new(blocks)
	g.s.dice = dice(setup.Seed)
	g.s.next = uint8(g.s.dice.roll(len(shapes)))
	g.deal()
	return g, nil
}

func (g *blocks) Step(f *game.Frame) {
	s := &g.s
	s.clock++
	s.fall++
	moved := s.piece
	switch down := pressed(&s.held, f.Input(0)[0]); {
	case down&slideLeftButton != 0:
		moved.x--
	case down&slideRightButton != 0:
		moved.x++
	case down&turnButton != 0:
		moved.turns = (moved.turns + 1) % 4
	case down&dropButton != 0:
		moved, s.fall = s.well.landing(moved), fallTime
	}
	if s.well.fits(moved) {
		s.piece = moved
	}
	if s.fall >= fallTime {
		s.fall = 0
		if s.well.landing(s.piece) == s.piece {
			g.lock()
		} else {
			s.piece.y--
		}
	}
	drift(s.stars[:], 0.4, 1080, &s.dice)
	g.animate(30 * microsecond)
}

func (g *blocks) lock() {
	s := &g.s
	cleared := s.well.place(s.piece)
	s.score += uint32(100 * cleared * cleared)
	s.rows += uint8(cleared)
	if s.rows >= rowsPerLevel {
		s.rows -= rowsPerLevel
		g.loadNextTheme()
	}
	g.deal()
}

// deal brings in the next piece. If there is no room for it, the game starts again.
func (g *blocks) deal() {
	s := &g.s
	s.piece = piece{x: wellWidth/2 - 1, y: wellHeight - 3, shape: s.next}
	s.next = uint8(s.dice.roll(len(shapes)))
	if !s.well.fits(s.piece) {
		s.well, s.rows, s.score = well{}, 0, 0
	}
}

func (p piece) squares() [4]square {
	squares := shapes[p.shape]
	for i, q := range squares {
		for range p.turns {
			q = square{q.y, -q.x}
		}
		squares[i] = square{p.x + q.x, p.y + q.y}
	}
	return squares
}

func (w *well) fits(p piece) bool {
	for _, q := range p.squares() {
		if q.x < 0 || q.x >= wellWidth || q.y < 0 || q.y >= wellHeight || w[q.y][q.x] != 0 {
			return false
		}
	}
	return true
}

// landing returns where a piece that fits would come to rest.
func (w *well) landing(p piece) piece {
	for w.fits(p) {
		p.y--
	}
	p.y++
	return p
}

// place adds a piece to the well, and returns how many rows that cleared.
func (w *well) place(p piece) int {
	for _, q := range p.squares() {
		w[q.y][q.x] = 1 + p.shape
	}
	// DeleteFunc zeroes the rows that it frees at the top.
	kept := slices.DeleteFunc(w[:], func(row [wellWidth]uint8) bool { return !slices.Contains(row[:], 0) })
	return wellHeight - len(kept)
}

//go:noinline
func (g *blocks) loadNextTheme() {
	x := g.result
	for range g.spike(30 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}
