package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	detonationFrame = 143
	cellarHalfWidth = 2.8
	bottlesInARow   = 8
	blastSpeed      = 110 // metres a second
)

// keg has a powder keg that blows up in a cellar full of bottles. They fly so
// fast that the engine must find the moment of each hit on a wall, one after
// another, until they have slowed down: a sharp rise that decays, in the
// engine's step.
type keg struct {
	*warehouse
	centre  box2d.B2Vec2
	bottles []*box2d.B2Body
}

func newKeg() game.Game {
	g := &keg{warehouse: newWarehouse(), centre: vec(16, 16)}
	g.world.M_continuousPhysics = true
	near := func(x, y float64) box2d.B2Vec2 { return box2d.B2Vec2Add(g.centre, vec(x, y)) }
	for _, offset := range [...]float64{-cellarHalfWidth, cellarHalfWidth} {
		g.addBody(box2d.B2BodyType.B2_staticBody, box(0.1, cellarHalfWidth), near(offset, 0))
		g.addBody(box2d.B2BodyType.B2_staticBody, box(cellarHalfWidth, 0.1), near(0, offset))
	}
	place := func(i int) float64 { return (float64(i) - (bottlesInARow-1)/2.0) * 0.6 }
	for i := range bottlesInARow * bottlesInARow {
		bottle := g.addMover(box(0.05, 0.12), near(place(i%bottlesInARow), place(i/bottlesInARow)))
		bottle.GetFixtureList().SetRestitution(0.6)
		g.bottles = append(g.bottles, bottle)
	}
	return g
}

func (g *keg) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() == detonationFrame {
		g.detonate(f)
	}
	g.resetBounds(f)
	g.flyBottles(f)
}

func (g *keg) detonate(f *game.Frame) {
	defer f.Zone("detonate").End()
	for _, bottle := range g.bottles {
		away := box2d.B2Vec2Sub(bottle.GetPosition(), g.centre)
		away.Normalize()
		bottle.SetLinearVelocity(box2d.B2Vec2MulScalar(blastSpeed, away))
	}
}

// resetBounds makes each body's box in the engine's tree depend on its pose alone.
// The boxes decide the order of hits within a step, and are not saved.
func (g *keg) resetBounds(f *game.Frame) {
	defer f.Zone("resetBounds").End()
	tree := &g.world.M_contactManager.M_broadPhase.M_tree
	for _, body := range g.movers {
		fixture := body.GetFixtureList()
		proxy := &fixture.M_proxies[0]
		fixture.GetShape().ComputeAABB(&proxy.Aabb, body.GetTransform(), 0)
		if node := &tree.M_nodes[proxy.ProxyId]; node.Aabb != proxy.Aabb {
			tree.RemoveLeaf(proxy.ProxyId)
			node.Aabb = proxy.Aabb
			tree.InsertLeaf(proxy.ProxyId)
		}
	}
	g.forgetContacts()
}

func (g *keg) flyBottles(f *game.Frame) {
	defer f.Zone("flyBottles").End()
	const velocityIterations, positionIterations = 8, 3
	g.world.Step(frameTime, velocityIterations, positionIterations)
}

func (g *keg) Load(src []byte) error { return g.loadBodies(src, nil) }
