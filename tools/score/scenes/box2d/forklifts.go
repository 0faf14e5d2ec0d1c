package main

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	firstDispatchFrame = 78
	dispatchEvery      = 45 // frames
	fleetSize          = 56
	headings           = 8
	legLength          = 12 // metres
	leastThrust        = 1.5
	thrustStep         = 0.1 // no two trucks are equally fast
)

// forklifts has a fleet that gets new orders at fixed times. For each truck the
// dispatcher sweeps it along every heading against all the others, and picks the
// one on which a crash comes last: a period, in times of impact.
type forklifts struct {
	*warehouse
	fleet  []*box2d.B2Body
	orders [fleetSize]byte // each truck's heading
}

func alongHeading(heading byte, length float64) box2d.B2Vec2 {
	return towards(2*box2d.B2_pi*float64(heading)/headings, length)
}

func newForklifts() game.Game {
	g := &forklifts{warehouse: newWarehouse()}
	for i := range fleetSize {
		g.fleet = append(g.fleet, g.addMover(box(0.8, 0.5), vec(float64(5+i%8*8), float64(8+i/8*8))))
		g.orders[i] = byte(i * 3 % headings)
	}
	return g
}

func (g *forklifts) Step(f *game.Frame) {
	if since := f.Number() - firstDispatchFrame; since >= 0 && since%dispatchEvery == 0 {
		g.dispatchFleet(f)
	}
	g.steerPlayers(f)
	for i, truck := range g.fleet {
		truck.ApplyForceToCenter(alongHeading(g.orders[i], leastThrust+thrustStep*float64(i)), true)
	}
	g.moveBodies(f)
}

func (g *forklifts) dispatchFleet(f *game.Frame) {
	defer f.Zone("dispatchFleet").End()
	for i := range g.fleet {
		latest := -1.0
		for turn := range byte(headings) {
			heading, crash := (turn+byte(i))%headings, box2d.B2TOIInput{TMax: 1}
			crash.ProxyA, crash.SweepA = legOf(g.fleet[i], heading)
			for j, other := range g.fleet {
				if j != i && crash.TMax > 0 {
					var impact box2d.B2TOIOutput
					crash.ProxyB, crash.SweepB = legOf(other, g.orders[j])
					box2d.B2TimeOfImpact(&impact, &crash)
					crash.TMax = impact.T
				}
			}
			if crash.TMax > latest {
				latest, g.orders[i] = crash.TMax, heading
			}
		}
	}
}

// legOf is a truck's outline, and how it would move on a heading.
func legOf(truck *box2d.B2Body, heading byte) (outline box2d.B2DistanceProxy, leg box2d.B2Sweep) {
	outline.Set(truck.GetFixtureList().GetShape(), 0)
	at, angle := truck.GetPosition(), truck.GetAngle()
	return outline, box2d.B2Sweep{C0: at, C: box2d.B2Vec2Add(at, alongHeading(heading, legLength)), A0: angle, A: angle}
}

func (g *forklifts) Save(dst []byte) []byte { return append(g.warehouse.Save(dst), g.orders[:]...) }

func (g *forklifts) Load(src []byte) error { return g.loadBodies(src, g.orders[:]) }
