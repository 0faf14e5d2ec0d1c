package arena

import "math"

// never is the distance to a shape that a ray misses. To one that it starts
// inside, the distance is 0.
const never = math.MaxFloat32

type box struct{ low, high vec }

func (r *ray) passesNear(centre vec, radius float32) bool {
	to := centre.sub(r.from)
	off := to.sub(r.direction.scale(clamp(to.dot(r.direction), 0, r.reach)))
	return off.dot(off) <= radius*radius
}

func (r *ray) toSphere(centre vec, radius float32) float32 {
	return entry(r.from.sub(centre), r.direction, radius)
}

// toCapsule takes a capsule for two spheres and the side of a cylinder.
func (r *ray) toCapsule(a, b vec, radius float32) float32 {
	nearest := min(r.toSphere(a, radius), r.toSphere(b, radius))
	length := b.sub(a).length()
	if length == 0 {
		return nearest
	}
	axis, from := b.sub(a).scale(1/length), r.from.sub(a)
	start, climb := from.dot(axis), r.direction.dot(axis)
	d := entry(from.sub(axis.scale(start)), r.direction.sub(axis.scale(climb)), radius)
	if along := start + d*climb; d < nearest && along >= 0 && along <= length {
		return d
	}
	return nearest
}

// entry returns when a point that moves from p by v first comes within radius
// of the origin. It works from the closest approach, because the usual
// discriminant loses a limb's width to rounding at the far side of the arena.
func entry(p, v vec, radius float32) float32 {
	if p.dot(p) <= radius*radius {
		return 0
	}
	speed2, closing := v.dot(v), -p.dot(v)
	if closing <= 0 || speed2 == 0 {
		return never
	}
	closest := p.add(v.scale(closing / speed2))
	inside := radius*radius - closest.dot(closest)
	if inside < 0 {
		return never
	}
	return max(0, closing/speed2-sqrt(inside/speed2))
}

func (r *ray) toBox(b *box) float32 {
	enter, leave := float32(0), float32(never)
	slab := func(from, direction, low, high float32) bool {
		if direction == 0 {
			return from >= low && from <= high
		}
		near, far := (low-from)/direction, (high-from)/direction
		if near > far {
			near, far = far, near
		}
		enter, leave = clamp(near, enter, never), clamp(far, -never, leave)
		return enter <= leave
	}
	if slab(r.from.x, r.direction.x, b.low.x, b.high.x) && slab(r.from.z, r.direction.z, b.low.z, b.high.z) && slab(r.from.y, r.direction.y, b.low.y, b.high.y) {
		return enter
	}
	return never
}
