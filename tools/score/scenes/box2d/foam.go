package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	burstFrame   = 104
	bubbles      = 1500
	popsPerFrame = 20
	bubbleRadius = 1.2 // metres
	foamReach    = 20  // metres
)

// foam has a tank that bursts and covers the floor. Its bubbles hold back what
// they touch, and pop a few at a time: a rise that decays.
type foam struct{ *warehouse }

func newFoam() game.Game {
	g := &foam{newWarehouse()}
	for i := range 49 {
		g.addMover(box(0.6, 0.6), vec(float64(9+i%7*8), float64(9+i/7*8)))
	}
	return g
}

func (g *foam) Step(f *game.Frame) {
	g.steerPlayers(f)
	if age := f.Number() - burstFrame; age >= 0 {
		g.clingToBodies(f, max(bubbles-age*popsPerFrame, 0))
	}
	g.moveBodies(f)
}

func (g *foam) clingToBodies(f *game.Frame, left int) {
	defer f.Zone("clingToBodies").End()
	bubble, place, bounds := disc(bubbleRadius), box2d.MakeB2Transform(), box2d.MakeB2AABB()
	for i := range left {
		place.Set(box2d.B2Vec2Add(vec(side/2, side/2), towards(2.4*float64(i), foamReach*float64(i)/bubbles)), 0)
		bubble.ComputeAABB(&bounds, place, 0)
		g.world.QueryAABB(func(fixture *box2d.B2Fixture) bool {
			if body := fixture.GetBody(); box2d.B2TestOverlapShapes(bubble, 0, fixture.GetShape(), 0, place, body.GetTransform()) {
				body.SetLinearVelocity(box2d.B2Vec2MulScalar(0.98, body.GetLinearVelocity()))
			}
			return true
		}, bounds)
	}
}

func (g *foam) Load(src []byte) error { return g.loadBodies(src, nil) }
