package main

import (
	"math"
	"slices"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	castFrame    = 137
	steelDrums   = 72
	joltStrength = 2 // newton seconds on the first drum; the bolt weakens as it forks
)

// lightning has a player cast a bolt that forks through every steel drum on the
// floor. Each fork jumps the narrowest gap between a body that has been struck
// and one that has not, and all of that is worked out at once: one tall frame.
type lightning struct {
	*warehouse
}

func newLightning() game.Game {
	g := &lightning{newWarehouse()}
	for i := range steelDrums {
		g.addMover(box(0.4, 0.6), vec(float64(1+i%8*8)+float64(i%3)/2, float64(i/8*7)+float64(i%5)/2))
	}
	return g
}

func (g *lightning) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() == castFrame {
		g.forkBolt(f)
	}
	g.moveBodies(f)
}

func (g *lightning) forkBolt(f *game.Frame) {
	defer f.Zone("forkBolt").End()
	input := box2d.B2DistanceInput{UseRadii: true}
	input.ProxyB.Set(g.movers[players].GetFixtureList().GetShape(), 0) // the drums are all alike
	struck, spared := []*box2d.B2Body{g.movers[0]}, slices.Clone(g.movers[players:])
	for len(spared) > 0 {
		next, narrowest := 0, box2d.B2DistanceOutput{Distance: math.Inf(1)}
		for _, from := range struck {
			input.TransformA = from.GetTransform()
			input.ProxyA.Set(from.GetFixtureList().GetShape(), 0)
			for i, to := range spared {
				input.TransformB = to.GetTransform()
				if gap := gapBetween(&input); gap.Distance < narrowest.Distance {
					next, narrowest = i, gap
				}
			}
		}
		heading := box2d.B2Vec2Sub(narrowest.PointB, narrowest.PointA)
		heading.Normalize()
		spared[next].ApplyLinearImpulse(box2d.B2Vec2MulScalar(joltStrength/float64(len(struck)), heading), narrowest.PointB, true)
		struck = append(struck, spared[next])
		spared = slices.Delete(spared, next, next+1)
	}
}

// gapBetween finds the nearest points of two shapes.
func gapBetween(shapes *box2d.B2DistanceInput) (gap box2d.B2DistanceOutput) {
	cache := box2d.MakeB2SimplexCache()
	box2d.B2Distance(&gap, &cache, shapes)
	return gap
}

func (g *lightning) Load(src []byte) error { return g.loadBodies(src, nil) }
