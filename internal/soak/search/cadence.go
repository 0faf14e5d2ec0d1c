package search

import (
	"math"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

// cadence holds play to a person's pace: so many frames from one press to the next, where a
// chord counts as one, and as many from one move of a stick or cursor to the next.
type cadence struct {
	players, size int
	gap           int
	buttons       []byte // the bits of an input that are buttons
}

// newCadence takes each whole input for a stick's position if there is no layout.
func newCadence(shape plan.Inputs, layout *controls.Layout, rate float64) cadence {
	c := cadence{shape.Players, shape.Size, max(2, int(math.Ceil(rate/plan.MaxPressRate))), make([]byte, shape.Size)}
	for i := 0; layout != nil && i < len(layout.Fields); i++ {
		if f := layout.Fields[i]; f.Kind == game.Button {
			f.Set(c.buttons, 1)
		}
	}
	return c
}

// pace is where one player's hands are.
type pace struct {
	input       []byte
	press, move int // frames until the next is allowed
}

// changes reports whether going on to an input presses a button, and whether it moves anything else.
func (c cadence) changes(p pace, input []byte) (presses, moves bool) {
	for i, b := range input {
		presses = presses || b&^p.input[i]&c.buttons[i] != 0
		moves = moves || (b^p.input[i])&^c.buttons[i] != 0
	}
	return presses, moves
}

// follow returns the pace after one more input, and how many of its changes came too soon.
func (c cadence) follow(p pace, input []byte) (_ pace, hasty int) {
	presses, moves := c.changes(p, input)
	step := func(wait int, changed bool) int {
		if !changed {
			return max(0, wait-1)
		}
		hasty += min(wait, 1)
		return c.gap - 1
	}
	p = pace{input, step(p.press, presses), step(p.move, moves)}
	return p, hasty
}

// after returns a player's pace after some frames, and how many changes in them came too soon.
func (c cadence) after(rest, frames []byte, player int) (p pace, hasty int) {
	p.input = rest
	for at := player * c.size; at < len(frames); at += c.players * c.size {
		var more int
		p, more = c.follow(p, frames[at:at+c.size])
		hasty += more
	}
	return p, hasty
}

// restrain puts off whatever a player does too soon in some frames.
func (c cadence) restrain(p pace, frames []byte, player int) {
	for at := player * c.size; at < len(frames); at += c.players * c.size {
		input := frames[at : at+c.size]
		for i := range input {
			if p.press > 0 {
				input[i] &^= c.buttons[i] &^ p.input[i]
			}
			if p.move > 0 {
				input[i] = input[i]&c.buttons[i] | p.input[i]&^c.buttons[i]
			}
		}
		p, _ = c.follow(p, input)
	}
}

// Haste counts the presses and moves in a match that come sooner than a person's would.
func (s *Search) Haste(in plan.Inputs) (hasty int) {
	for player := 0; player < in.Players && !s.o.Superhuman; player++ {
		_, more := s.hands.after(s.hands.rest, in.Bytes(), player)
		hasty += more
	}
	return hasty
}
