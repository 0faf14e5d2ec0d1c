package fighter

import "github.com/rbbench/rbbench/game"

// capsule is every point within radius of the line from a to b.
type capsule struct {
	a, b   vec
	radius fix
}

// nearest returns the point of the capsule's line that is closest to p.
func (c *capsule) nearest(p vec) vec {
	line := c.b.sub(c.a)
	along, whole := p.sub(c.a).dot(line), line.dot(line)
	switch {
	case along <= 0:
		return c.a
	case along >= whole:
		return c.b
	}
	return c.a.add(line.scale(fix(along << fracBits / whole)))
}

// body is a fighter's shape on this frame. Tasks that collide with a fighter
// read this, and so may run while the fighter itself takes damage.
type body struct {
	joints    joints
	hurtBoxes [boneCount]capsule
	lo, hi    vec // bounds of the hurt boxes
	pos, vel  vec
}

func (w *world) placeBoxes(_ *game.Frame, p int) {
	b := &w.bodies[p]
	b.pos, b.vel = w.duel.fighters[p].pos, w.duel.fighters[p].vel
	b.lo, b.hi = b.joints[pelvis], b.joints[pelvis]
	for i, at := range b.joints {
		r := rig[i].radius
		b.hurtBoxes[i] = capsule{b.joints[rig[i].parent], at, r}
		b.lo = vec{min(b.lo.x, at.x-r), min(b.lo.y, at.y-r), min(b.lo.z, at.z-r)}
		b.hi = vec{max(b.hi.x, at.x+r), max(b.hi.y, at.y+r), max(b.hi.z, at.z+r)}
	}
}

// touch tests a sphere against the hurt boxes. If it overlaps one, out is the
// shortest move that frees it from that box.
func (b *body) touch(at vec, radius fix) (out vec, touching bool) {
	if at.x+radius < b.lo.x || at.x-radius > b.hi.x ||
		at.z+radius < b.lo.z || at.z-radius > b.hi.z ||
		at.y+radius < b.lo.y || at.y-radius > b.hi.y {
		return vec{}, false
	}
	for i := range b.hurtBoxes {
		box := &b.hurtBoxes[i]
		if gap := at.sub(box.nearest(at)); gap.shorterThan(radius + box.radius) {
			return gap.resized(radius + box.radius).sub(gap), true
		}
	}
	return vec{}, false
}
