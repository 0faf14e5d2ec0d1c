package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	firstShiftFrame = 83
	shiftEvery      = 61 // frames
	hedgesInARow    = 52
	hedgeLength     = float64(side) / hedgesInARow
)

// maze has enchanted hedges, which slow whatever pushes through them. Every so
// often they grow anew in other places, as static bodies in a world of their own:
// a periodic rebuild, of one tall frame each.
type maze struct {
	*warehouse
	// layout counts the shifts so far. It alone says where the hedges stand.
	layout byte
	// The maze before the last shift is kept too, so a rollback need not grow it again.
	grown map[byte]*box2d.B2World
}

func newMaze() game.Game {
	g := &maze{warehouse: newWarehouse(), grown: map[byte]*box2d.B2World{}}
	for i := range 24 {
		g.addMover(box(0.4, 0.4), vec(float64(2+i%6*11), float64(8+i/6*16)))
	}
	g.growHedges()
	return g
}

func (g *maze) Step(f *game.Frame) {
	if since := f.Number() - firstShiftFrame; since >= 0 && since%shiftEvery == 0 {
		g.layout++
		zone := f.Zone("growHedges")
		g.growHedges()
		zone.End()
	}
	g.steerPlayers(f)
	g.snagMovers(f)
	g.moveBodies(f)
}

// growHedges closes either the south or the west side of each cell, as if by a coin's toss.
func (g *maze) growHedges() {
	world, hedge := box2d.MakeB2World(vec(0, 0)), box(hedgeLength/2, 0.1)
	for cell := range hedgesInARow * hedgesInARow {
		x, y := float64(cell%hedgesInARow)*hedgeLength, float64(cell/hedgesInARow)*hedgeLength
		def := box2d.MakeB2BodyDef()
		def.Position = vec(x+hedgeLength/2, y)
		if toss := uint32(cell*cell+1) * (uint32(g.layout)*7919 + 13) * 2654435761; toss>>31 == 0 {
			def.Position, def.Angle = vec(x, y+hedgeLength/2), box2d.B2_pi/2
		}
		world.CreateBody(&def).CreateFixture(hedge, 0)
	}
	g.grown[g.layout] = &world
	delete(g.grown, g.layout-2)
}

func (g *maze) snagMovers(f *game.Frame) {
	defer f.Zone("snagMovers").End()
	for _, body := range g.movers {
		at := body.GetPosition()
		g.grown[g.layout].QueryAABB(func(*box2d.B2Fixture) bool {
			body.SetLinearVelocity(box2d.B2Vec2MulScalar(0.8, body.GetLinearVelocity()))
			return false
		}, box2d.B2AABB{LowerBound: at, UpperBound: at})
	}
}

func (g *maze) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.layout) }

func (g *maze) Load(src []byte) error {
	var layout [1]byte
	if err := g.loadBodies(src, layout[:]); err != nil {
		return err
	}
	if g.layout = layout[0]; g.grown[g.layout] == nil {
		g.growHedges()
	}
	return nil
}
