package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	gridCells     = 160 // along each side
	cellSize      = float64(side) / gridCells
	refreshFrames = 40
)

// navGrid has robots that steer round pillars and crates. Crates get pushed
// about, so the grid of blocked cells is made again every so often: a periodic
// rebuild.
type navGrid struct {
	*warehouse
	robots  []*box2d.B2Body
	blocked [gridCells * gridCells]byte
}

func newNavGrid() game.Game {
	g := &navGrid{warehouse: newWarehouse()}
	for i := range 30 {
		g.addMover(box(0.5, 0.5), vec(float64(8+i%6*9), float64(8+i/6*11)))
		g.robots = append(g.robots, g.addMover(disc(0.4), vec(float64(2+2*i), float64(1+i%2*61))))
	}
	g.markBlockedCells()
	return g
}

func (g *navGrid) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number()%refreshFrames == refreshFrames-1 {
		zone := f.Zone("markBlockedCells")
		g.markBlockedCells()
		zone.End()
	}
	g.driveRobots(f)
	g.moveBodies(f)
}

func (g *navGrid) markBlockedCells() {
	for i := range g.blocked {
		centre := vec((float64(i%gridCells)+0.5)*cellSize, (float64(i/gridCells)+0.5)*cellSize)
		g.blocked[i] = 0
		g.world.QueryAABB(func(fixture *box2d.B2Fixture) bool {
			if fixture.GetType() == box2d.B2Shape_Type.E_polygon && fixture.TestPoint(centre) {
				g.blocked[i] = 1
			}
			return g.blocked[i] == 0
		}, box2d.B2AABB{LowerBound: centre, UpperBound: centre})
	}
}

func (g *navGrid) isBlocked(at box2d.B2Vec2) bool {
	x, y := int(at.X/cellSize), int(at.Y/cellSize)
	return x < 0 || y < 0 || x >= gridCells || y >= gridCells || g.blocked[y*gridCells+x] != 0
}

// driveRobots heads each robot for a player, and turns it aside from a blocked cell.
func (g *navGrid) driveRobots(f *game.Frame) {
	defer f.Zone("driveRobots").End()
	for i, robot := range g.robots {
		heading := box2d.B2Vec2Sub(g.movers[i%players].GetPosition(), robot.GetPosition())
		heading.Normalize()
		if g.isBlocked(box2d.B2Vec2Add(robot.GetPosition(), heading)) {
			heading = heading.Skew()
		}
		robot.ApplyForceToCenter(box2d.B2Vec2MulScalar(4, heading), true)
	}
}

func (g *navGrid) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.blocked[:]...) }

func (g *navGrid) Load(src []byte) error { return g.loadBodies(src, g.blocked[:]) }
