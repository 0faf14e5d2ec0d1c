package main

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	sproutFrame  = 84
	leavesAFrame = 40
	leafReach    = 1.5 // metres
	goldenAngle  = 2.399963229728653
)

// ivy spreads from the middle of the floor until the match ends. Each leaf slows
// whatever it touches: a ramp.
type ivy struct{ *warehouse }

func newIvy() game.Game {
	g := &ivy{newWarehouse()}
	for i := range 49 {
		g.addMover(box(0.6, 0.6), vec(float64(8+i%7*8), float64(10+i/7*8)))
	}
	return g
}

func (g *ivy) Step(f *game.Frame) {
	g.steerPlayers(f)
	if age := f.Number() - sproutFrame; age >= 0 {
		g.snagBodies(f, (age+1)*leavesAFrame)
	}
	g.moveBodies(f)
}

func (g *ivy) snagBodies(f *game.Frame, leaves int) {
	defer f.Zone("snagBodies").End()
	leaf, pose := disc(leafReach), box2d.MakeB2Transform()
	for i := range leaves {
		pose.Set(box2d.B2Vec2Add(vec(side/2, side/2), towards(float64(i)*goldenAngle, 0.45*math.Sqrt(float64(i)))), 0)
		var bounds box2d.B2AABB
		leaf.ComputeAABB(&bounds, pose, 0)
		g.world.QueryAABB(func(fixture *box2d.B2Fixture) bool {
			body := fixture.GetBody()
			if box2d.B2TestOverlapShapes(leaf, 0, fixture.GetShape(), 0, pose, body.GetTransform()) {
				body.SetLinearVelocity(box2d.B2Vec2MulScalar(0.999, body.GetLinearVelocity()))
			}
			return true
		}, bounds)
	}
}

func (g *ivy) Load(src []byte) error { return g.loadBodies(src, nil) }
