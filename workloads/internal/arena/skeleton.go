package arena

import (
	"math"

	"github.com/rbbench/rbbench/game"
)

// The bones of a usual humanoid rig: a spine, then each side in turn.
const (
	pelvis = iota
	waist
	ribs
	chest
	neck
	head
	left
	right     = left + sideBones
	boneCount = right + sideBones
)

// The bones of a side, counted from left or right.
const (
	hip = iota
	knee
	ankle
	toe
	collar
	shoulder
	elbow
	wrist
	fingers
	sideBones = fingers + 5*3
)

type transform struct {
	at   vec
	turn quat
}

// pose is every bone's place in the world.
type pose [boneCount]transform

// bone is a hinge. It bends by rest, and more with the walk and the crouch.
type bone struct {
	parent              int
	offset              vec
	rest, swing, crouch float32
}

var rig = func() (r [boneCount]bone) {
	r[waist] = bone{pelvis, vec{y: 0.12}, 0.05, 0, 0.3}
	r[ribs] = bone{waist, vec{y: 0.14}, 0.05, 0.04, 0.2}
	r[chest] = bone{ribs, vec{y: 0.14}, 0, 0.04, 0}
	r[neck] = bone{chest, vec{y: 0.2}, -0.05, -0.08, -0.4}
	r[head] = bone{neck, vec{y: 0.1}, 0, 0, -0.1}
	for i, side := range []int{left, right} {
		out := float32(2*i - 1)
		r[side+hip] = bone{pelvis, vec{x: 0.1 * out}, -0.2, 0.7 * out, -1}
		r[side+knee] = bone{side + hip, vec{y: -0.45}, 0.4, 0.35 * out, 1.8}
		r[side+ankle] = bone{side + knee, vec{y: -0.43}, -0.2, -0.2 * out, -0.8}
		r[side+toe] = bone{side + ankle, vec{y: -0.06, z: 0.15}, 0, 0.2 * out, 0}
		r[side+collar] = bone{chest, vec{x: 0.05 * out, y: 0.08}, 0, 0, 0}
		r[side+shoulder] = bone{side + collar, vec{x: 0.15 * out}, -0.7, -0.15 * out, -0.4}
		r[side+elbow] = bone{side + shoulder, vec{y: -0.3}, -1, 0.1 * out, 0}
		r[side+wrist] = bone{side + elbow, vec{y: -0.27}, 0.1, 0, 0}
		for finger := range 5 {
			first := side + fingers + 3*finger
			r[first] = bone{side + wrist, vec{x: 0.02 * float32(finger-2), y: -0.08}, -0.5, 0.05, 0}
			r[first+1] = bone{first, vec{y: -0.035}, -0.8, 0.05, 0}
			r[first+2] = bone{first + 1, vec{y: -0.025}, -0.6, 0.05, 0}
		}
	}
	return r
}()

func (w *world) animate(f *game.Frame, i int) {
	p := &w.players[i]
	if p.life != absent {
		walk := float32(math.Sin(float64(p.stride))) * p.groundSpeed() / runSpeed
		p.pose[pelvis] = transform{p.at.add(vec{y: 0.95 - 0.4*p.crouch}), about(vec{y: 1}, p.heading)}
		for b := pelvis + 1; b < boneCount; b++ {
			r := &rig[b]
			parent := &p.pose[r.parent]
			p.bends[b] = ease(p.bends[b], r.rest+r.swing*walk+r.crouch*p.crouch, 0.6)
			p.pose[b] = transform{parent.at.add(parent.turn.rotate(r.offset)), parent.turn.times(about(vec{x: 1}, p.bends[b]))}
		}
	}
	w.colliders[i].fit(&p.pose)
	p.client.trail[ringSlot(f.Number(), maxHistory)] = p.pose[chest].at
}
