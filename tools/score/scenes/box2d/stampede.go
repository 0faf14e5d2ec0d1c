package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	fenceX       = 16
	gateY        = 32
	gateWidth    = 3 // metres
	startleFrame = 75
	herdSize     = 110
	cowHaste     = 14 // metres a second, each second
)

// stampede has a herd that takes fright, and bolts through the one gate in a
// fence. The cows jam in front of it, and only trickle through:
// a ramp that peaks and slowly ebbs, in the engine's step.
type stampede struct {
	*warehouse
	herd []*box2d.B2Body
}

func newStampede() game.Game {
	g := &stampede{warehouse: newWarehouse()}
	const halfLength = 12
	for _, way := range [...]float64{-1, 1} {
		g.addBody(box2d.B2BodyType.B2_staticBody, box(0.3, halfLength), vec(fenceX, gateY+way*(halfLength+gateWidth/2.0)))
	}
	for i := range herdSize {
		g.herd = append(g.herd, g.addMover(disc(0.3), vec(0.5+float64(i/6)*0.82, gateY-2.5+float64(i%6))))
	}
	return g
}

func (g *stampede) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() >= startleFrame {
		g.driveHerd(f)
	}
	zone := f.Zone("forgetContacts")
	g.forgetContacts()
	zone.End()
	g.jostleHerd(f)
}

// driveHerd heads each cow for the gate, and from there its own way.
func (g *stampede) driveHerd(f *game.Frame) {
	defer f.Zone("driveHerd").End()
	for i, cow := range g.herd {
		heading := towards(float64(i%11-5)*0.25, 1)
		if at := cow.GetPosition(); at.X < fenceX {
			heading = box2d.B2Vec2Sub(vec(fenceX+0.5, gateY), at)
			heading.Normalize()
		}
		cow.ApplyForceToCenter(box2d.B2Vec2MulScalar(cowHaste*cow.GetMass(), heading), true)
	}
}

func (g *stampede) jostleHerd(f *game.Frame) {
	defer f.Zone("jostleHerd").End()
	const velocityIterations, positionIterations = 160, 40 // or cows would squeeze into each other
	g.world.Step(frameTime, velocityIterations, positionIterations)
}

func (g *stampede) Load(src []byte) error { return g.loadBodies(src, nil) }
