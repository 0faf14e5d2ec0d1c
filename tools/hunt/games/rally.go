package games

import (
	"math"

	"github.com/rbbench/rbbench/game"
)

var rallyEntry = Entry{Planted: "streamFarTerrain", Workload: game.Workload{
	Name: "rally", Description: "a car in top gear takes a ramp so fast that it flies out of the loaded world",
	Players: 1, InputSize: 4, New: newRally,
	Controls: append(buttons("gear up", "gear down", "lights"),
		game.Control{Name: "steer", Kind: game.Axis, Byte: 1},
		game.Control{Name: "throttle", Kind: game.Axis, Byte: 2, Type: game.Uint8},
		game.Control{Name: "brake", Kind: game.Axis, Byte: 3, Type: game.Uint8}),
}}

const (
	gearUpButton = 1 << iota
	gearDownButton
	lightsButton
)

// Lengths are in metres, and speeds in metres a frame.
const (
	lapLength    = 600
	roadEdge     = 6 // from the middle
	rampEdge     = 3
	topGear      = 5
	speedPerGear = 0.2
	escapeSpeed  = 0.9
	loadedHeight = 4
)

type rallyState struct {
	seconds                             float64
	along, across, speed, height, climb float64
	laps                                uint32
	gear, held, lights, onGrass         uint8
	dice                                dice
	birds                               [300]float64
}

type rally struct {
	plain[rallyState]
	firstBend float64
}

func newRally(setup game.Setup) (game.Game, error) {
	g := new(rally)
	g.s.dice, g.s.gear = dice(setup.Seed), 1
	g.firstBend = float64(g.s.dice.roll(lapLength))
	return g, nil
}

func (g *rally) Tasks() []game.Task {
	return []game.Task{{Name: "car", Run: g.drive}, {Name: "world", After: []string{"car"}, Run: g.updateWorld}}
}

func (g *rally) Step(f *game.Frame) {
	g.drive(f)
	g.updateWorld(f)
}

func (g *rally) drive(f *game.Frame) {
	s, input := &g.s, f.Input(0)
	switch down := pressed(&s.held, input[0]); {
	case down&gearUpButton != 0:
		s.gear = min(topGear, s.gear+1)
	case down&gearDownButton != 0:
		s.gear = max(1, s.gear-1)
	case down&lightsButton != 0:
		s.lights ^= 1
	}
	if s.height > 0 {
		s.height, s.climb = max(0, s.height+s.climb), s.climb-0.005
	} else {
		g.grip(float64(int8(input[1]))/127, float64(input[2])/255, float64(input[3])/255)
	}
	s.along += s.speed
	if s.along >= lapLength { // the ramp is on the finish line
		s.along -= lapLength
		s.laps++
		if near(s.across, 0, rampEdge) {
			s.height, s.climb = 0.01, 0.2*s.speed/escapeSpeed
		}
	}
}

func (g *rally) grip(steer, throttle, brake float64) {
	s := &g.s
	limit := speedPerGear * float64(s.gear)
	pull := 0.004 * throttle
	if s.speed > limit || s.speed < limit-2*speedPerGear { // outside the engine's range
		pull = 0
	}
	bend := math.Sin((s.along + g.firstBend) * 4 * math.Pi / lapLength)
	s.across = max(-2*roadEdge, min(2*roadEdge, s.across+s.speed*(0.15*steer-0.06*bend)))
	drag := 0.001
	s.onGrass = 0
	if !near(s.across, 0, roadEdge) {
		drag, s.onGrass = 0.015, 1
	}
	s.speed = max(0, s.speed*(1-drag)+pull-0.008*brake)
}

func (g *rally) updateWorld(f *game.Frame) {
	s := &g.s
	s.seconds += 1.0 / 60
	if s.onGrass != 0 && s.speed > 0 {
		s.birds[s.dice.roll(len(s.birds))] = s.along // startled
	}
	drift(s.birds[:], 0.11, lapLength, &s.dice)
	g.animate(70 * microsecond)
	defer f.Zone("terrain").End()
	if s.height > loadedHeight {
		g.streamFarTerrain()
	}
}

// streamFarTerrain fits in the budget once, but not in every frame of a rollback.
//
//go:noinline
func (g *rally) streamFarTerrain() {
	x := g.result
	for range g.spike(4 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}
