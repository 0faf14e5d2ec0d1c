package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	firstForecastFrame = 62
	forecastEvery      = 37 // frames
	forecastSeconds    = 4
	forklifts          = 80
)

// traffic has forklifts drive along the aisles. Every so often a controller finds
// which of them are about to crash, and brakes those: a period.
type traffic struct{ *warehouse }

func newTraffic() game.Game {
	g := &traffic{newWarehouse()}
	for i := range forklifts {
		g.addMover(box(0.7, 0.4), vec(float64(5+i%10*6), float64(2+i/10*8)))
	}
	return g
}

func (g *traffic) Step(f *game.Frame) {
	g.steerPlayers(f)
	for i, forklift := range g.movers[players:] {
		forklift.ApplyForceToCenter(vec(float64(i%5-2), 0), true)
	}
	if since := f.Number() - firstForecastFrame; since >= 0 && since%forecastEvery == 0 {
		g.forecastCrashes(f)
	}
	g.moveBodies(f)
}

func (g *traffic) forecastCrashes(f *game.Frame) {
	defer f.Zone("forecastCrashes").End()
	for _, forklift := range g.movers[players:] {
		input := box2d.B2TOIInput{SweepA: courseOf(forklift), TMax: 1}
		input.ProxyA.Set(forklift.GetFixtureList().GetShape(), 0)
		for other := g.world.GetBodyList(); other != nil; other = other.GetNext() {
			if other == forklift {
				continue
			}
			input.SweepB = courseOf(other)
			input.ProxyB.Set(other.GetFixtureList().GetShape(), 0)
			var crash box2d.B2TOIOutput
			box2d.B2TimeOfImpact(&crash, &input)
			if crash.T < 1 {
				forklift.SetLinearVelocity(vec(0, 0))
				break
			}
		}
	}
}

func courseOf(body *box2d.B2Body) box2d.B2Sweep {
	at, travel := body.GetPosition(), box2d.B2Vec2MulScalar(forecastSeconds, body.GetLinearVelocity())
	return box2d.B2Sweep{C0: at, C: box2d.B2Vec2Add(at, travel), A0: body.GetAngle(), A: body.GetAngle()}
}

func (g *traffic) Load(src []byte) error { return g.loadBodies(src, nil) }
