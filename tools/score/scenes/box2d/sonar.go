package main

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	firstPingFrame = 70
	pingEvery      = 55 // frames
	sweepFrames    = 5  // for the beam to go once round
	beamsInASweep  = 2880
	sonarRange     = 40 // metres
)

// sonar gives each player a beam that goes round every so often and draws a map.
// Drones that it touches give chase: a period whose every rise lasts some frames.
type sonar struct {
	*warehouse
	drones []*box2d.B2Body
	echoes [tilesOnFloor]byte // the brightness of each tile of the map
}

func newSonar() game.Game {
	g := &sonar{warehouse: newWarehouse()}
	for i := range 42 {
		g.drones = append(g.drones, g.addMover(box(0.4, 0.3), vec(float64(7+i%7*8), float64(10+i/7*8))))
	}
	return g
}

func (g *sonar) Step(f *game.Frame) {
	g.steerPlayers(f)
	g.fadeEchoes(f)
	if since := f.Number() - firstPingFrame; since >= 0 && since%pingEvery < sweepFrames {
		for _, player := range g.movers[:players] {
			g.sweepSector(f, player.GetPosition(), since%pingEvery)
		}
	}
	g.flyDrones(f)
	g.moveBodies(f)
}

func (g *sonar) fadeEchoes(f *game.Frame) {
	defer f.Zone("fadeEchoes").End()
	for i, brightness := range g.echoes {
		g.echoes[i] = brightness - min(brightness, 6)
	}
}

// sweepSector marks where each beam of one frame's share of the turn first hits.
func (g *sonar) sweepSector(f *game.Frame, from box2d.B2Vec2, sector int) {
	defer f.Zone("sweepSector").End()
	const beams = beamsInASweep / sweepFrames
	for beam := sector * beams; beam < (sector+1)*beams; beam++ {
		end := box2d.B2Vec2Add(from, towards(2*math.Pi*float64(beam)/beamsInASweep, sonarRange))
		nearest, echo := 1.0, end
		g.world.RayCast(func(_ *box2d.B2Fixture, point, _ box2d.B2Vec2, fraction float64) float64 {
			nearest, echo = fraction, point
			return fraction // shortens the ray
		}, from, end)
		if nearest < 1 {
			g.echoes[tileAt(echo)] = math.MaxUint8
		}
	}
}

func (g *sonar) flyDrones(f *game.Frame) {
	defer f.Zone("flyDrones").End()
	for i, drone := range g.drones {
		heading := box2d.B2Vec2Sub(g.movers[i%players].GetPosition(), drone.GetPosition())
		heading.Normalize()
		if g.echoes[tileAt(drone.GetPosition())] == 0 {
			heading = heading.Skew() // it circles until it is found
		}
		drone.ApplyForceToCenter(box2d.B2Vec2MulScalar(2, heading), true)
	}
}

func (g *sonar) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.echoes[:]...) }

func (g *sonar) Load(src []byte) error { return g.loadBodies(src, g.echoes[:]) }
