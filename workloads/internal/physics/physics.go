// Package physics is a workload on the Go port of Box2D: two players plough
// through a pile of bodies, and the world is saved and restored exactly.
package physics

import (
	"sync"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	players            = 2
	timeStep           = 1.0 / 60
	velocityIterations = 8
	positionIterations = 3
)

// Workload returns the physics workload.
func Workload() game.Workload {
	return game.Workload{
		Name:        "physics",
		Description: "two players stir a pile of bodies in Box2D, saved and restored exactly",
		Players:     players,
		InputSize:   game.PadSize,
		Params: []game.Param{
			{Name: "bodies", Description: "loose bodies in the arena", Default: "200", Min: 10, Max: 5000},
			{Name: "snapshot", Description: "what is saved; poses and awake are known to desync", Default: "exact", Choices: []string{"exact", "poses", "awake"}},
		},
		New: func(setup game.Setup) (game.Game, error) {
			a := newArena(setup.Seed, setup.Int("bodies"))
			if setup.Get("snapshot") == "poses" {
				return poseArena{a}, nil
			}
			a.awakeOnly = setup.Get("snapshot") == "awake"
			return a, nil
		},
	}
}

// library guards Box2D's package-level state, which all worlds share: a table
// of contact types that it fills on first use, and counters of solver calls.
var library sync.Mutex

// arena is the game. Its bodies, each with one fixture, are all made at the
// start and never destroyed, so a snapshot can name them by index.
type arena struct {
	world   box2d.B2World
	bodies  []*box2d.B2Body
	loose   []looseBody
	players [players]player
	spares  [contactKinds][]box2d.B2ContactInterface
	// awakeOnly makes a known mistake: sleeping bodies are not saved. One that
	// wakes and is then rolled back goes back to sleep wherever it has got to.
	awakeOnly bool
}

func (a *arena) Step(f *game.Frame) {
	zone := f.Zone("controls")
	for i := range a.players {
		a.control(&a.players[i], f.Pad(i))
	}
	a.recycle(f.Number())
	zone.End()
	a.fencepost(f, "controls")

	library.Lock()
	defer library.Unlock()
	zone = f.Zone("world step")
	a.world.Step(timeStep, velocityIterations, positionIterations)
	zone.End()
	a.fencepost(f, "world step")
}
