package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	tipOverFrame  = 146
	kegs          = 48
	kegsInARow    = 8
	kegRadius     = 0.6
	spillSpacing  = 0.9 // metres
	rollAway      = 3   // metres a second, for each metre from the middle of the heap
	untangleSteps = 30
)

// forklift has a driver who collects all the kegs and tips them out in one place.
// They overlap there, so the game runs the engine until they have come apart,
// before it shows them: one tall frame.
type forklift struct{ *warehouse }

func newForklift() game.Game {
	g := &forklift{newWarehouse()}
	for keg := range kegs {
		g.addMover(disc(kegRadius), kegPlace(keg, vec(2, 9), 8))
	}
	return g
}

func kegPlace(keg int, corner box2d.B2Vec2, spacing float64) box2d.B2Vec2 {
	return vec(corner.X+spacing*float64(keg%kegsInARow), corner.Y+spacing*float64(keg/kegsInARow))
}

func (g *forklift) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() == tipOverFrame {
		g.tipKegs(f)
		g.untangleKegs(f)
	}
	g.moveBodies(f)
}

func (g *forklift) tipKegs(f *game.Frame) {
	defer f.Zone("tipKegs").End()
	corner := vec(29, 14)
	middle := kegPlace((kegs+kegsInARow)/2, corner, spillSpacing)
	for keg, body := range g.movers[players:] {
		at := kegPlace(keg, corner, spillSpacing)
		body.SetTransform(at, 0)
		body.SetLinearVelocity(box2d.B2Vec2MulScalar(rollAway, box2d.B2Vec2Sub(at, middle)))
	}
}

// untangleKegs takes steps so short that only the overlaps move anything.
func (g *forklift) untangleKegs(f *game.Frame) {
	defer f.Zone("untangleKegs").End()
	const instant, velocityIterations, positionIterations = 1e-6, 8, 40
	for range untangleSteps {
		g.forgetContacts()
		g.world.Step(instant, velocityIterations, positionIterations)
	}
}

func (g *forklift) Load(src []byte) error { return g.loadBodies(src, nil) }
