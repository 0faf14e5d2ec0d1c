package arena

import "math"

// vec is in metres, with y up. A player with no heading faces along z.
type vec struct{ x, y, z float32 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) scale(k float32) vec { return vec{a.x * k, a.y * k, a.z * k} }
func (a vec) dot(b vec) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) length() float32     { return sqrt(a.dot(a)) }

func (a vec) cross(b vec) vec {
	return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// unit returns a at length 1, and takes no direction for straight ahead.
func (a vec) unit() vec {
	if length := a.length(); length > 1e-6 {
		return a.scale(1 / length)
	}
	return vec{z: 1}
}

// quat is a rotation.
type quat struct {
	v vec
	w float32
}

func about(axis vec, angle float32) quat {
	sin, cos := math.Sincos(float64(angle) / 2)
	return quat{axis.scale(float32(sin)), float32(cos)}
}

func (a quat) times(b quat) quat {
	return quat{b.v.scale(a.w).add(a.v.scale(b.w)).add(a.v.cross(b.v)), a.w*b.w - a.v.dot(b.v)}
}

func (a quat) rotate(p vec) vec {
	t := a.v.cross(p).scale(2)
	return p.add(t.scale(a.w)).add(a.v.cross(t))
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// clamp compares, since min and max spend time on NaNs and signed zeros.
func clamp(x, low, high float32) float32 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// ease moves x a share of the way to its goal, and arrives: a gap that only
// ever shrank would end in denormal numbers, which are slow.
func ease(x, goal, share float32) float32 {
	if gap := goal - x; gap > 1e-4 || gap < -1e-4 {
		return lerp(x, goal, share)
	}
	return goal
}
