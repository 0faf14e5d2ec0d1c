package main

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	pipeBurstFrame = 96
	firstJets      = 1400
	pressureKept   = 0.95 // from one frame to the next
	jetReach       = 30   // metres
)

// steam has a pipe burst in the middle of the floor. Its jets push what they hit,
// and are fewer as the pressure falls: a rise that decays.
type steam struct{ *warehouse }

func newSteam() game.Game {
	g := &steam{newWarehouse()}
	for i := range 49 {
		g.addMover(box(0.5, 0.4), vec(float64(7+i%7*8), float64(9+i/7*8)))
	}
	return g
}

func (g *steam) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() >= pipeBurstFrame {
		g.ventSteam(f)
	}
	g.moveBodies(f)
}

func (g *steam) ventSteam(f *game.Frame) {
	defer f.Zone("ventSteam").End()
	pipe := vec(33, 30.5)
	jets := int(firstJets * math.Pow(pressureKept, float64(f.Number()-pipeBurstFrame)))
	for jet := range jets {
		push := towards(2*math.Pi*float64(jet)/float64(jets), jetReach)
		var struck *box2d.B2Body
		g.world.RayCast(func(fixture *box2d.B2Fixture, _, _ box2d.B2Vec2, fraction float64) float64 {
			struck = fixture.GetBody()
			return fraction // shortens the ray
		}, pipe, box2d.B2Vec2Add(pipe, push))
		if struck != nil {
			struck.ApplyForceToCenter(box2d.B2Vec2MulScalar(0.002, push), true)
		}
	}
}

func (g *steam) Load(src []byte) error { return g.loadBodies(src, nil) }
