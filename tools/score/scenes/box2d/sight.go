package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	postsInARow = 10
	posts       = postsInARow * postsInARow
	postGap     = float64(side) / postsInARow
)

// sight has guards that chase a player whom they can see. Which posts of the
// floor see each other is cached and not saved, so a load drops the cache and
// the next step fills it: a cost after each restore.
type sight struct {
	*warehouse
	guards []*box2d.B2Body
	sees   [posts][posts]bool
	stale  bool
}

func newSight() game.Game {
	g := &sight{warehouse: newWarehouse()}
	for i := range 56 {
		g.guards = append(g.guards, g.addMover(disc(0.5), vec(float64(1+i%8*8), float64(8+i/8*8))))
	}
	g.traceSightLines()
	return g
}

func (g *sight) Step(f *game.Frame) {
	g.steerPlayers(f)
	g.updateGuards(f)
	g.moveBodies(f)
}

func (g *sight) updateGuards(f *game.Frame) {
	defer f.Zone("updateGuards").End()
	for i, guard := range g.guards {
		prey := g.movers[i%players].GetPosition()
		if g.canSee(f, guard.GetPosition(), prey) {
			heading := box2d.B2Vec2Sub(prey, guard.GetPosition())
			heading.Normalize()
			guard.ApplyForceToCenter(box2d.B2Vec2MulScalar(5, heading), true)
		}
	}
}

func (g *sight) canSee(f *game.Frame, from, to box2d.B2Vec2) bool {
	if g.stale {
		zone := f.Zone("traceSightLines")
		g.traceSightLines()
		zone.End()
	}
	return g.sees[nearestPost(from)][nearestPost(to)]
}

func nearestPost(at box2d.B2Vec2) int {
	index := func(v float64) int { return min(max(int(v/postGap), 0), postsInARow-1) }
	return index(at.Y)*postsInARow + index(at.X)
}

func placeOfPost(post int) box2d.B2Vec2 {
	return vec((float64(post%postsInARow)+0.5)*postGap, (float64(post/postsInARow)+0.5)*postGap)
}

func (g *sight) traceSightLines() {
	const passThrough, stopRay = -1, 0
	for a := range posts {
		g.sees[a][a] = true
		for b := range a {
			open := true
			g.world.RayCast(func(fixture *box2d.B2Fixture, _, _ box2d.B2Vec2, _ float64) float64 {
				if fixture.GetBody().GetType() != box2d.B2BodyType.B2_staticBody {
					return passThrough
				}
				open = false
				return stopRay
			}, placeOfPost(a), placeOfPost(b))
			g.sees[a][b], g.sees[b][a] = open, open
		}
	}
	g.stale = false
}

func (g *sight) Load(src []byte) error {
	g.stale = true
	return g.loadBodies(src, nil)
}
