package physics

import (
	"fmt"

	"github.com/rbbench/rbbench/game"
)

const poseSize = 2*16 + 2*8

// poseArena makes the commonest mistake with a physics engine: it saves only
// poses and velocities, and puts them back through the engine's setters. They
// read back the same, but contacts and sleep timers stay in the future.
type poseArena struct{ *arena }

func (a poseArena) size() int { return players*4 + len(a.bodies)*poseSize }

func (a poseArena) Save(dst []byte) []byte {
	dst, r := extend(dst, a.size())
	for _, p := range a.players {
		r.putUint(uint32(p.held))
	}
	for _, b := range a.bodies {
		r.putVec(b.M_xf.P)
		r.putFloat(b.M_sweep.A)
		r.putVec(b.M_linearVelocity)
		r.putFloat(b.M_angularVelocity)
	}
	return dst
}

func (a poseArena) Load(src []byte) error {
	if len(src) != a.size() {
		return fmt.Errorf("the physics snapshot has %d bytes: want %d, from a game with the same parameters", len(src), a.size())
	}
	r := record{bytes: src}
	for i := range a.players {
		a.players[i].held = game.Buttons(r.uint())
	}
	for _, b := range a.bodies {
		b.SetTransform(r.vec(), r.float())
		b.SetLinearVelocity(r.vec())
		b.SetAngularVelocity(r.float())
	}
	return nil
}
