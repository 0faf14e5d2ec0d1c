package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	switchOnFrame = 90
	magnetPull    = 8 // newtons on a piece of scrap
)

// magnet is switched on, and holds the floor's scrap in one heap from then on.
// The heap's contacts are a rise that builds up and lasts.
type magnet struct {
	*warehouse
	scrap []*box2d.B2Body
}

func newMagnet() game.Game {
	g := &magnet{warehouse: newWarehouse()}
	for i := range 100 {
		g.scrap = append(g.scrap, g.addMover(box(0.3, 0.2), vec(29.3+float64(i%5)*1.35, 22.5+float64(i/5))))
	}
	return g
}

func (g *magnet) Step(f *game.Frame) {
	g.steerPlayers(f)
	zone := f.Zone("forgetContacts")
	g.forgetContacts()
	zone.End()
	g.simulateScrap(f)
}

func (g *magnet) simulateScrap(f *game.Frame) {
	defer f.Zone("simulateScrap").End()
	const velocityIterations, positionIterations = 60, 20 // or the heap would squash
	if f.Number() >= switchOnFrame {
		for _, piece := range g.scrap {
			heading := box2d.B2Vec2Sub(vec(side/2, side/2), piece.GetPosition())
			heading.Normalize()
			piece.ApplyForceToCenter(box2d.B2Vec2MulScalar(magnetPull, heading), true)
		}
	}
	g.world.Step(frameTime, velocityIterations, positionIterations)
}

func (g *magnet) Load(src []byte) error { return g.loadBodies(src, nil) }
