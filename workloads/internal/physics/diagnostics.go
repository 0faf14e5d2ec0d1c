package physics

import (
	"hash/crc32"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

// readable is the world as a person would compare it. Box2D's own structs are
// a web of pointers, with wall-clock times and scratch data among them.
type readable struct {
	held     [players]game.Buttons
	bodies   []readableBody
	contacts []readableContact
}

type readableBody struct {
	position, velocity box2d.B2Vec2
	angle, spin        float64
	awake              bool
	sleepTime          float64
}

type readableContact struct {
	bodies   [2]int
	touching bool
	points   []box2d.B2ManifoldPoint
}

// Dump writes the bodies, then the contacts in the order of the solver.
func (a *arena) Dump(dst []byte) []byte {
	var world readable
	for i, p := range a.players {
		world.held[i] = p.held
	}
	for _, b := range a.bodies {
		world.bodies = append(world.bodies, readableBody{b.M_xf.P, b.M_linearVelocity, b.M_sweep.A, b.M_angularVelocity, b.IsAwake(), b.M_sleepTime})
	}
	for contact := a.world.M_contactManager.M_contactList; contact != nil; {
		c, _ := fields(contact)
		between := [2]int{c.M_fixtureA.M_body.M_userData.(int), c.M_fixtureB.M_body.M_userData.(int)}
		world.contacts = append(world.contacts, readableContact{between, c.IsTouching(), c.M_manifold.Points[:c.M_manifold.PointCount]})
		contact = c.M_next
	}
	return game.AppendDump(dst, &world)
}

// fencepost notes a checksum of the poses and velocities.
func (a *arena) fencepost(f *game.Frame, name string) {
	if f.Verifying() {
		f.Fencepost(name, uint64(crc32.Checksum(poseArena{a}.Save(nil), castagnoli)))
	}
}
