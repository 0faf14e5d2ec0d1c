package fighter

// vec has x along the stage, y up and z towards the camera.
type vec struct{ x, y, z fix }

func (a vec) add(b vec) vec   { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec   { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) scale(s fix) vec { return vec{a.x.mul(s), a.y.mul(s), a.z.mul(s)} }

func (a vec) lerp(b vec, t fix) vec {
	return vec{a.x.lerp(b.x, t), a.y.lerp(b.y, t), a.z.lerp(b.z, t)}
}

// dot keeps all 32 fractional bits, so that short lengths survive squaring.
func (a vec) dot(b vec) int64 {
	return int64(a.x)*int64(b.x) + int64(a.y)*int64(b.y) + int64(a.z)*int64(b.z)
}

func (a vec) cross(b vec) vec {
	return vec{a.y.mul(b.z) - a.z.mul(b.y), a.z.mul(b.x) - a.x.mul(b.z), a.x.mul(b.y) - a.y.mul(b.x)}
}

func (a vec) length() fix            { return root(a.dot(a)) }
func (a vec) shorterThan(r fix) bool { return a.dot(a) < int64(r)*int64(r) }

// resized returns a with another length. The zero vector points up.
func (a vec) resized(length fix) vec {
	was := a.length()
	if was == 0 {
		return vec{y: length}
	}
	s := int64(length) << fracBits / int64(was)
	return vec{narrow(int64(a.x) * s), narrow(int64(a.y) * s), narrow(int64(a.z) * s)}
}

// quat is a rotation.
type quat struct{ x, y, z, w fix }

var (
	noTurn    = quat{w: one}
	aboutFace = quat{y: one}
)

func turn(axis vec, degrees int) quat {
	v := axis.scale(sine(degrees / 2))
	return quat{v.x, v.y, v.z, sine(degrees/2 + 90)}.normalized()
}

// mul returns the rotation by b and then a.
func (a quat) mul(b quat) quat {
	ax, ay, az, aw := int64(a.x), int64(a.y), int64(a.z), int64(a.w)
	bx, by, bz, bw := int64(b.x), int64(b.y), int64(b.z), int64(b.w)
	return quat{
		narrow(aw*bx + ax*bw + ay*bz - az*by),
		narrow(aw*by - ax*bz + ay*bw + az*bx),
		narrow(aw*bz + ax*by - ay*bx + az*bw),
		narrow(aw*bw - ax*bx - ay*by - az*bz),
	}
}

func (a quat) rotate(v vec) vec {
	axis := vec{a.x, a.y, a.z}
	t := axis.cross(v.add(v))
	return v.add(t.scale(a.w)).add(axis.cross(t))
}

func (a quat) dot(b quat) int64 {
	return int64(a.x)*int64(b.x) + int64(a.y)*int64(b.y) + int64(a.z)*int64(b.z) + int64(a.w)*int64(b.w)
}

func (a quat) normalized() quat {
	s := one.div(root(a.dot(a)))
	return quat{a.x.mul(s), a.y.mul(s), a.z.mul(s), a.w.mul(s)}
}

// blend turns a towards b, the short way round.
func (a quat) blend(b quat, t fix) quat {
	if a.dot(b) < 0 {
		b = quat{-b.x, -b.y, -b.z, -b.w}
	}
	return quat{a.x.lerp(b.x, t), a.y.lerp(b.y, t), a.z.lerp(b.z, t), a.w.lerp(b.w, t)}.normalized()
}
