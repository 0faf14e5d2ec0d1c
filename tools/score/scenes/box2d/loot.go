package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	bossDeathFrame = 115
	lootPieces     = 42
	pickUpReach    = 1.5
	goldenAngle    = 2.39996 // radians; spreads any number of things evenly round a point
)

// loot has a boss who dies and drops all his treasure on one spot. Every piece
// overlaps every other until the solver has pushed them apart: a mass spawn,
// whose cost is in the engine's step and decays.
type loot struct {
	*warehouse
	pieces []*box2d.B2Body
}

func newLoot() game.Game {
	g := &loot{warehouse: newWarehouse()}
	for i := range lootPieces {
		g.pieces = append(g.pieces, g.addMover(box(0.3, 0.2), poolPlace(i)))
	}
	return g
}

// poolPlace is where a piece waits, off the floor, while it is not in play.
func poolPlace(piece int) box2d.B2Vec2 { return vec(float64(3*piece), -100) }

func (g *loot) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() == bossDeathFrame {
		g.dropLoot(f)
	}
	zone := f.Zone("forgetContacts")
	g.forgetContacts()
	zone.End()
	g.stepWorld(f)
	g.pickUpLoot(f)
}

func (g *loot) dropLoot(f *game.Frame) {
	defer f.Zone("dropLoot").End()
	bossAt := vec(side/2, side/2)
	for i, piece := range g.pieces {
		angle := float64(i) * goldenAngle
		piece.SetTransform(box2d.B2Vec2Add(bossAt, towards(angle, 0.1)), angle)
		piece.SetLinearVelocity(towards(angle, 12+2*float64(i%7)))
	}
}

func (g *loot) stepWorld(f *game.Frame) {
	defer f.Zone("stepWorld").End()
	const velocityIterations, positionIterations = 90, 30 // for overlaps to clear quickly
	g.world.Step(frameTime, velocityIterations, positionIterations)
}

// pickUpLoot returns the pieces that a player reaches to the pool.
func (g *loot) pickUpLoot(f *game.Frame) {
	defer f.Zone("pickUpLoot").End()
	for _, player := range g.movers[:players] {
		for i, piece := range g.pieces {
			if box2d.B2Vec2Distance(player.GetPosition(), piece.GetPosition()) < pickUpReach {
				piece.SetTransform(poolPlace(i), 0)
				piece.SetLinearVelocity(vec(0, 0))
			}
		}
	}
}

func (g *loot) Load(src []byte) error { return g.loadBodies(src, nil) }
