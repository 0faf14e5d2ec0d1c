package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	frostFrame    = 108
	patchesInARow = 56
	patchGap      = float64(side) / patchesInARow
	patchCorners  = 8
	thickestIce   = 90 // frames until it has melted
	iceSlip       = 1.03
)

// thaw has a frost spell that leaves patches of ice, on which the players slide.
// The patches shrink in every frame, so their outlines are made anew, and the
// thin ones are gone first: a rise that decays.
type thaw struct {
	*warehouse
	ice      [patchesInARow * patchesInARow]byte // each patch's thickness
	pattern  [patchCorners]box2d.B2Vec2          // the corners of a patch of radius 1
	outlines []box2d.B2PolygonShape              // of this frame
}

func newThaw() game.Game {
	g := &thaw{warehouse: newWarehouse()}
	g.outlines = make([]box2d.B2PolygonShape, 0, len(g.ice))
	for i := range g.pattern {
		g.pattern[i] = towards(2*box2d.B2_pi*float64(i)/patchCorners, 1)
	}
	for i := range 30 {
		g.addMover(box(0.5, 0.4), vec(float64(6+i%6*10), float64(16+i/6*8)))
	}
	return g
}

func (g *thaw) Step(f *game.Frame) {
	if f.Number() == frostFrame {
		for patch := range g.ice {
			g.ice[patch] = byte(thickestIce - patch*37%thickestIce)
		}
	}
	g.meltIce(f)
	g.steerPlayers(f)
	g.slidePlayers(f)
	g.moveBodies(f)
}

func (g *thaw) meltIce(f *game.Frame) {
	defer f.Zone("meltIce").End()
	g.outlines = g.outlines[:0]
	for patch, thickness := range g.ice {
		if thickness == 0 {
			continue
		}
		g.ice[patch]--
		centre := vec(float64(patch%patchesInARow)*patchGap, float64(patch/patchesInARow)*patchGap)
		radius := 0.2 + float64(thickness)/thickestIce
		var rim [patchCorners]box2d.B2Vec2
		for i := range rim {
			rim[i] = box2d.B2Vec2Add(centre, box2d.B2Vec2MulScalar(radius, g.pattern[i]))
		}
		g.outlines = append(g.outlines, box2d.MakeB2PolygonShape())
		g.outlines[len(g.outlines)-1].Set(rim[:], len(rim))
	}
}

func (g *thaw) slidePlayers(f *game.Frame) {
	defer f.Zone("slidePlayers").End()
	var floor box2d.B2Transform
	floor.SetIdentity()
	for _, player := range g.movers[:players] {
		for i := range g.outlines {
			if g.outlines[i].TestPoint(floor, player.GetPosition()) {
				player.SetLinearVelocity(box2d.B2Vec2MulScalar(iceSlip, player.GetLinearVelocity()))
				break
			}
		}
	}
}

func (g *thaw) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.ice[:]...) }

func (g *thaw) Load(src []byte) error { return g.loadBodies(src, g.ice[:]) }
