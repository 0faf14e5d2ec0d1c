package main

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	sparkFrame  = 90
	burningHeat = 12 // a tile burns once it has this much
	heatRays    = 8
	heatReach   = 1.2 // metres
)

// fire has a blaze that spreads over the floor's tiles.
// Every burning tile heats those that nothing shields from it: a ramp that
// steepens.
type fire struct {
	*warehouse
	workers []*box2d.B2Body
	heat    [tilesOnFloor]byte
}

func newFire() game.Game {
	g := &fire{warehouse: newWarehouse()}
	for i := range 48 {
		g.workers = append(g.workers, g.addMover(disc(0.4), vec(float64(7+i%8*7), float64(9+i/8*8))))
	}
	return g
}

func (g *fire) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() == sparkFrame {
		g.heat[tileAt(vec(side/2, side/2))] = burningHeat
	}
	g.radiateHeat(f)
	g.herdWorkers(f)
	g.moveBodies(f)
}

func (g *fire) radiateHeat(f *game.Frame) {
	defer f.Zone("radiateHeat").End()
	for tile, heat := range g.heat { // a copy, so that a tile lit now radiates from the next frame
		if heat < burningHeat {
			continue
		}
		from := vec(float64(tile%side)+0.5, float64(tile/side)+0.5)
		for ray := range heatRays {
			to, shielded := box2d.B2Vec2Add(from, towards(2*math.Pi*float64(ray)/heatRays, heatReach)), false
			g.world.RayCast(func(*box2d.B2Fixture, box2d.B2Vec2, box2d.B2Vec2, float64) float64 {
				shielded = true
				return 0 // ends the ray
			}, from, to)
			if target := tileAt(to); !shielded && g.heat[target] < burningHeat {
				g.heat[target]++
			}
		}
	}
}

// herdWorkers has each worker follow a player, and back off from a warm tile.
func (g *fire) herdWorkers(f *game.Frame) {
	defer f.Zone("herdWorkers").End()
	for i, worker := range g.workers {
		heading := box2d.B2Vec2Sub(g.movers[i%players].GetPosition(), worker.GetPosition())
		heading.Normalize()
		if g.heat[tileAt(worker.GetPosition())] > 0 {
			heading = box2d.B2Vec2MulScalar(-3, heading)
		}
		worker.ApplyForceToCenter(heading, true)
	}
}

func (g *fire) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.heat[:]...) }

func (g *fire) Load(src []byte) error { return g.loadBodies(src, g.heat[:]) }
