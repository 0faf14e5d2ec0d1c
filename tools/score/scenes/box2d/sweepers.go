package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	brushRadius = 2 // metres
	sweeperPush = 3 // newtons
)

// sweepers are robots that turn aside where their brushes would scrape a pillar.
// The map of those tiles is not saved, so the step after a load surveys the floor
// anew: a cost after each restore.
type sweepers struct {
	*warehouse
	tight []bool // for each tile; nil after a load
}

func newSweepers() game.Game {
	g := &sweepers{warehouse: newWarehouse()}
	for i := range 36 {
		g.addMover(disc(0.4), vec(float64(9+i%6*8), float64(10+i/6*8)))
	}
	return g
}

func (g *sweepers) Step(f *game.Frame) {
	if g.tight == nil {
		g.surveyFloor(f)
	}
	g.steerPlayers(f)
	for i, robot := range g.movers[players:] {
		push := towards(float64(i), sweeperPush)
		if g.tight[tileAt(robot.GetPosition())] {
			push = push.Skew()
		}
		robot.ApplyForceToCenter(push, true)
	}
	g.moveBodies(f)
}

func (g *sweepers) surveyFloor(f *game.Frame) {
	defer f.Zone("surveyFloor").End()
	g.tight = make([]bool, tilesOnFloor)
	brush, pose := disc(brushRadius), box2d.MakeB2Transform()
	for tile := range g.tight {
		pose.Set(vec(float64(tile%side)+0.5, float64(tile/side)+0.5), 0)
		var bounds box2d.B2AABB
		brush.ComputeAABB(&bounds, pose, 0)
		g.world.QueryAABB(func(fixture *box2d.B2Fixture) bool {
			if body := fixture.GetBody(); body.GetType() == box2d.B2BodyType.B2_staticBody {
				g.tight[tile] = box2d.B2TestOverlapShapes(brush, 0, fixture.GetShape(), 0, pose, body.GetTransform())
			}
			return !g.tight[tile]
		}, bounds)
	}
}

func (g *sweepers) Load(src []byte) error {
	g.tight = nil
	return g.loadBodies(src, nil)
}
