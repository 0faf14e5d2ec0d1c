package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	alarmFrame   = 80
	workers      = 64
	runningForce = 8   // newtons
	noticeRange  = 5.5 // metres; a worker watches those who are nearer
	lookAhead    = 0.5 // seconds
)

// evacuation has an alarm that sends the workers running to a muster point. Each
// slows down if it would soon bump into a neighbour, and the closer the crowd
// draws, the more neighbours each has: a ramp.
type evacuation struct {
	*warehouse
	crowd []*box2d.B2Body
}

func newEvacuation() game.Game {
	g := &evacuation{warehouse: newWarehouse()}
	for i := range workers {
		g.crowd = append(g.crowd, g.addMover(disc(0.3), vec(11+float64(i%8)*6, 11+float64(i/8)*6)))
	}
	return g
}

func (g *evacuation) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() >= alarmFrame {
		g.runToMuster(f)
	}
	g.avoidBumps(f)
	g.moveBodies(f)
}

func (g *evacuation) runToMuster(f *game.Frame) {
	defer f.Zone("runToMuster").End()
	for _, worker := range g.crowd {
		heading := box2d.B2Vec2Sub(vec(side/2, side/2), worker.GetPosition())
		heading.Normalize()
		worker.ApplyForceToCenter(box2d.B2Vec2MulScalar(runningForce, heading), true)
	}
}

// avoidBumps brakes each worker, the harder the sooner its first bump would come.
func (g *evacuation) avoidBumps(f *game.Frame) {
	defer f.Zone("avoidBumps").End()
	input, figure := box2d.B2TOIInput{TMax: 1}, g.crowd[0].GetFixtureList().GetShape() // all have the same
	input.ProxyA.Set(figure, 0)
	input.ProxyB.Set(figure, 0)
	for _, worker := range g.crowd {
		soonest := 1.0
		for _, other := range g.crowd {
			if other == worker || box2d.B2Vec2DistanceSquared(worker.GetPosition(), other.GetPosition()) > noticeRange*noticeRange {
				continue
			}
			input.SweepA, input.SweepB = pathAhead(worker), pathAhead(other)
			var bump box2d.B2TOIOutput
			box2d.B2TimeOfImpact(&bump, &input)
			soonest = min(soonest, bump.T)
		}
		worker.ApplyForceToCenter(box2d.B2Vec2MulScalar(2*(soonest-1), worker.GetLinearVelocity()), true)
	}
}

// pathAhead is where a body goes if it keeps its velocity.
func pathAhead(body *box2d.B2Body) box2d.B2Sweep {
	at := body.GetPosition()
	return box2d.B2Sweep{C0: at, C: box2d.B2Vec2Add(at, box2d.B2Vec2MulScalar(lookAhead, body.GetLinearVelocity()))}
}

func (g *evacuation) Load(src []byte) error { return g.loadBodies(src, nil) }
