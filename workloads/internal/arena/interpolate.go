package arena

// Interpolation. A client draws others between two of the server's frames, so
// a request names a frame and how far it is from there to the next.

// moment is a time or a span, in 256ths of a frame. It is a whole number so
// that requests can be sorted, and found to be at the same moment, exactly.
type moment int64

const oneFrame moment = 256

func momentOf(frame int) moment    { return moment(frame) * oneFrame }
func (m moment) frame() int        { return int(m / oneFrame) }
func (m moment) fraction() float32 { return float32(m%oneFrame) / float32(oneFrame) }

// frames returns the two that m lies between, or one twice if m is on it.
func (m moment) frames() (from, to int) { return m.frame(), (m + oneFrame - 1).frame() }

// The conversion in lerp forbids a fused multiply-add. The compiler could use
// one for a pose and not for a proxy, and their hits would differ.
func lerp(a, b, t float32) float32 { return a + float32((b-a)*t) }

func (a vec) lerp(b vec, t float32) vec {
	return vec{lerp(a.x, b.x, t), lerp(a.y, b.y, t), lerp(a.z, b.z, t)}
}

// lerp turns the short way round.
func (a quat) lerp(b quat, t float32) quat {
	if a.v.dot(b.v)+a.w*b.w < 0 {
		b = quat{b.v.scale(-1), -b.w}
	}
	v, w := a.v.lerp(b.v, t), lerp(a.w, b.w, t)
	k := 1 / sqrt(v.dot(v)+w*w)
	return quat{v.scale(k), w * k}
}
