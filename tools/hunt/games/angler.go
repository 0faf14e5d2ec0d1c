package games

import "github.com/rbbench/rbbench/game"

var anglerEntry = Entry{Planted: "renderTrophy", Workload: game.Workload{
	Name: "angler", Description: "a fish is hooked as it bites, and reeled in on a line that must not snap or go slack",
	Players: 1, InputSize: 3, New: newAngler,
	Controls: append(buttons("cast or strike", "cut line"),
		game.Control{Name: "rod", Kind: game.Axis, Byte: 1},
		game.Control{Name: "reel", Kind: game.Axis, Byte: 2, Type: game.Uint8}),
}}

const (
	castButton = 1 << iota
	cutButton
)

// The phases of a cast.
const (
	ashore = iota
	floating
	biting
	hooked
)

// Lengths are in centimetres, and tensions in tens of grams.
const (
	castLength   = 2400
	spoolLength  = 4000
	biteTime     = 30 // frames in which to strike
	slackTime    = 45 // frames of slack in which the fish throws the hook
	slackTension = 200
	snapTension  = 850
)

type anglerState struct {
	clock               uint32
	line, tension       int32
	run                 int32 // the side to which the fish runs, or 0 while it rests
	timer, slack, catch int16
	phase, held         uint8
	dice                dice
	ripples             [400]int16
}

type angler struct{ plain[anglerState] }

func newAngler(setup game.Setup) (game.Game, error) {
	g := new(angler)
	g.s.dice = dice(setup.Seed)
	return g, nil
}

func (g *angler) Step(f *game.Frame) {
	s, input := &g.s, f.Input(0)
	s.clock++
	s.timer = max(0, s.timer-1)
	down := pressed(&s.held, input[0])
	jerk := down&castButton != 0
	switch {
	case s.phase == ashore && jerk:
		s.phase, s.line, s.timer = floating, castLength, int16(60+s.dice.roll(180))
	case s.phase == floating && jerk, s.phase == biting && s.timer == 0, down&cutButton != 0:
		g.endCast()
	case s.phase == floating && s.timer == 0:
		s.phase, s.timer = biting, biteTime
	case s.phase == biting && jerk:
		s.phase, s.tension = hooked, 2*slackTension
	case s.phase == hooked:
		g.fight(lean(int8(input[1])), int32(input[2]))
	}
	drift(s.ripples[:], 2, spoolLength, &s.dice)
	g.animate(80 * microsecond)
}

// fight plays a frame against a fish that runs and rests by turns. A rod that
// leans against a run shortens it and eases the line.
func (g *angler) fight(rod, reel int32) {
	s := &g.s
	switch {
	case s.timer > 0:
	case s.run == 0:
		s.run, s.timer = int32(2*s.dice.roll(2)-1), int16(40+s.dice.roll(40))
	default:
		s.run, s.timer = 0, int16(60+s.dice.roll(60))
	}
	var pull, speed int32
	switch s.run {
	case 0:
		pull, speed = 100, 0
	case -rod:
		pull, speed = 500, 3
	default:
		pull, speed = 700, 6
	}
	s.tension += (pull + 2*reel - s.tension) / 32
	s.line += speed - reel/32
	s.slack++
	if s.tension >= slackTension {
		s.slack = 0
	}
	switch {
	case s.tension >= snapTension, s.slack >= slackTime, s.line >= spoolLength:
		g.endCast()
	case s.line <= 0:
		s.catch++
		g.renderTrophy()
		g.endCast()
	}
}

func (g *angler) endCast() {
	s := &g.s
	s.phase, s.line, s.tension, s.run, s.timer, s.slack = ashore, 0, 0, 0, 0, 0
}

//go:noinline
func (g *angler) renderTrophy() {
	x := g.result
	for range g.spike(35 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}
