package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	firstDropFrame = 65
	dropEvery      = 48 // frames
	sitesInARow    = 20
)

// airdrop lands a supply crate every so often, on the site that is farthest
// from everything: a period.
type airdrop struct {
	*warehouse
	supplies *box2d.B2Body
}

func newAirdrop() game.Game {
	g := &airdrop{warehouse: newWarehouse()}
	for i := range 36 {
		g.addMover(box(0.5, 0.4), vec(float64(7+i%6*10), float64(8+i/6*8)))
	}
	g.supplies = g.addMover(box(0.8, 0.8), vec(1, 1))
	return g
}

func (g *airdrop) Step(f *game.Frame) {
	g.steerPlayers(f)
	if since := f.Number() - firstDropFrame; since >= 0 && since%dropEvery == 0 {
		g.supplies.SetTransform(g.pickLandingSite(f), 0)
	}
	g.moveBodies(f)
}

func (g *airdrop) pickLandingSite(f *game.Frame) (best box2d.B2Vec2) {
	defer f.Zone("pickLandingSite").End()
	const gap = float64(side) / (sitesInARow + 1)
	query, mostRoom := box2d.MakeB2DistanceInput(), 0.0
	query.ProxyA.Set(g.supplies.GetFixtureList().GetShape(), 0)
	for site := range sitesInARow * sitesInARow {
		at, room := vec(float64(1+site%sitesInARow)*gap, float64(1+site/sitesInARow)*gap), float64(side)
		query.TransformA.Set(at, 0)
		for body := g.world.GetBodyList(); body != nil; body = body.GetNext() {
			query.ProxyB.Set(body.GetFixtureList().GetShape(), 0)
			query.TransformB = body.GetTransform()
			found, cache := box2d.MakeB2DistanceOutput(), box2d.MakeB2SimplexCache()
			box2d.B2Distance(&found, &cache, &query)
			room = min(room, found.Distance)
		}
		if room > mostRoom {
			best, mostRoom = at, room
		}
	}
	return best
}

func (g *airdrop) Load(src []byte) error { return g.loadBodies(src, nil) }
