package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	windUpFrame   = 92
	letGoFrame    = 172
	curlingStones = 32
	stoneRadius   = 0.7
	iceDrag       = 0.4
	pushPerFrame  = 0.3 // metres a second
	guidePerFrame = 2   // steps
)

// curling has a player wind up a throw, while a guide shows where the stone would
// get to. The guide plays the throw on a spare sheet of ice, and looks further
// ahead the longer the wind-up lasts: a ramp that ends at the throw.
type curling struct {
	*warehouse
	guideEnd box2d.B2Vec2 // only drawn, so not saved
}

func newCurling() game.Game {
	g := &curling{warehouse: newWarehouse()}
	for i := range curlingStones {
		g.addMover(disc(stoneRadius), vec(float64(8+i/4*6), float64(8+i%4*16))).SetLinearDamping(iceDrag)
	}
	return g
}

func throwAfter(frames int) box2d.B2Vec2 { return vec(pushPerFrame*float64(frames), 0) }

func (g *curling) Step(f *game.Frame) {
	g.steerPlayers(f)
	switch held := f.Number() - windUpFrame + 1; {
	case f.Number() == letGoFrame:
		g.movers[players].SetLinearVelocity(throwAfter(held))
	case held > 0 && f.Number() < letGoFrame:
		g.previewThrow(f, held)
	}
	g.moveBodies(f)
}

func (g *curling) previewThrow(f *game.Frame, held int) {
	defer f.Zone("previewThrow").End()
	const velocityIterations, positionIterations = 6, 2
	sheet := &warehouse{world: box2d.MakeB2World(vec(0, 0))}
	sheet.world.SetAllowSleeping(false)
	for _, stone := range g.movers[players:] {
		sheet.addMover(disc(stoneRadius), stone.GetPosition()).SetLinearDamping(iceDrag)
	}
	thrown := sheet.movers[0]
	thrown.SetLinearVelocity(throwAfter(held))
	for range held * guidePerFrame {
		sheet.world.Step(frameTime, velocityIterations, positionIterations)
	}
	g.guideEnd = thrown.GetPosition()
}

func (g *curling) Load(src []byte) error { return g.loadBodies(src, nil) }
