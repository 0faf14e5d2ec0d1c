package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

// coins has a coin on each tile, for the players to pick up. Only which are taken
// is saved, so the step after a load builds the tree that finds them anew: a cost
// after each restore.
type coins struct {
	*warehouse
	taken [tilesOnFloor]byte
	tree  *box2d.B2DynamicTree // nil after a load
}

func newCoins() game.Game {
	g := &coins{warehouse: newWarehouse()}
	for i := range 48 {
		g.addMover(box(0.5, 0.5), vec(float64(2+i%8*8), float64(8+i/8*8)))
	}
	return g
}

func (g *coins) Step(f *game.Frame) {
	if g.tree == nil {
		g.indexCoins(f)
	}
	g.steerPlayers(f)
	g.moveBodies(f)
	g.collectCoins(f)
}

func (g *coins) indexCoins(f *game.Frame) {
	defer f.Zone("indexCoins").End()
	tree := box2d.MakeB2DynamicTree()
	for tile, taken := range g.taken {
		if taken == 0 {
			x, y := float64(tile%side), float64(tile/side)
			tree.CreateProxy(box2d.B2AABB{LowerBound: vec(x+0.3, y+0.3), UpperBound: vec(x+0.7, y+0.7)}, tile)
		}
	}
	g.tree = &tree
}

func (g *coins) collectCoins(f *game.Frame) {
	defer f.Zone("collectCoins").End()
	for _, player := range g.movers[:players] {
		at, reach := player.GetPosition(), vec(1, 1)
		g.tree.Query(func(proxy int) bool {
			g.taken[tileAt(g.tree.GetFatAABB(proxy).GetCenter())] = 1
			return true
		}, box2d.B2AABB{LowerBound: box2d.B2Vec2Sub(at, reach), UpperBound: box2d.B2Vec2Add(at, reach)})
	}
}

func (g *coins) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.taken[:]...) }

func (g *coins) Load(src []byte) error {
	g.tree = nil
	return g.loadBodies(src, g.taken[:])
}
