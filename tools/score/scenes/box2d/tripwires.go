package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	firstWireFrame = 80
	wiresPerFrame  = 6
	wireLength     = 24 // metres
)

// tripwires has a turret that strings wires across the floor until the match ends.
// Each slows whoever crosses it: a ramp.
type tripwires struct{ *warehouse }

func newTripwires() game.Game {
	g := &tripwires{newWarehouse()}
	for i := range 40 {
		g.addMover(disc(0.5), vec(float64(6+i%8*7), float64(8+i/8*8)))
	}
	return g
}

func (g *tripwires) Step(f *game.Frame) {
	g.steerPlayers(f)
	g.checkWires(f, max(f.Number()-firstWireFrame+1, 0)*wiresPerFrame)
	g.moveBodies(f)
}

func (g *tripwires) checkWires(f *game.Frame, wires int) {
	defer f.Zone("checkWires").End()
	for wire := range wires {
		from := vec(float64(wire*13%side), float64(wire*7%61))
		g.world.RayCast(func(fixture *box2d.B2Fixture, _, _ box2d.B2Vec2, _ float64) float64 {
			body := fixture.GetBody()
			body.SetLinearVelocity(box2d.B2Vec2MulScalar(0.9, body.GetLinearVelocity()))
			return 1 // the ray goes on
		}, from, box2d.B2Vec2Add(from, towards(float64(wire), wireLength)))
	}
}

func (g *tripwires) Load(src []byte) error { return g.loadBodies(src, nil) }
