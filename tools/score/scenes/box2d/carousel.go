package main

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	rideStartsFrame = 118
	swingChains     = 8
	linksInAChain   = 7
	linkLength      = 0.45 // metres
	rideSpeed       = 3    // radians a second
	idleIterations  = 4
	// A whirling chain stretches unless the solver works this hard.
	rideIterations = 800
)

// carousel has a ride whose seats hang from a hub on chains. Once its motor starts,
// the game has the solver iterate much more, to hold the chains together: a rise
// that lasts and grows, in the engine's step.
type carousel struct {
	*warehouse
	hub *box2d.B2Body
}

func newCarousel() game.Game {
	g := &carousel{warehouse: newWarehouse()}
	centre := vec(32, 48)
	g.hub = g.addBody(box2d.B2BodyType.B2_kinematicBody, disc(linkLength), centre)
	g.movers = append(g.movers, g.hub)
	for chain := range swingChains {
		along := func(links float64) box2d.B2Vec2 {
			return box2d.B2Vec2Add(centre, towards(2*math.Pi*float64(chain)/swingChains, (1+links)*linkLength))
		}
		holder := g.hub
		for i := range linksInAChain {
			link := g.addMover(disc(linkLength/3), along(float64(i)+0.5))
			pin := box2d.MakeB2RevoluteJointDef()
			pin.Initialize(holder, link, along(float64(i)))
			g.world.CreateJoint(&pin)
			holder = link
		}
	}
	return g
}

func (g *carousel) Step(f *game.Frame) {
	g.steerPlayers(f)
	iterations := idleIterations
	if f.Number() >= rideStartsFrame {
		g.hub.SetAngularVelocity(rideSpeed)
		iterations = rideIterations
	}
	g.runFairground(f, iterations)
}

func (g *carousel) runFairground(f *game.Frame, velocityIterations int) {
	defer f.Zone("runFairground").End()
	const positionIterations = 3
	g.forgetContacts()
	g.world.Step(frameTime, velocityIterations, positionIterations)
}

func (g *carousel) Load(src []byte) error { return g.loadBodies(src, nil) }
