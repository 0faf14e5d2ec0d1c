package fighter

import "math/bits"

// fix is a number with 16 fractional bits. Integer maths gives the same result
// on every processor and compiler, which floating point does not.
// Lengths are in metres and times in frames.
type fix int32

const (
	fracBits     = 16
	one      fix = 1 << fracBits
	half         = one / 2
	cm           = one / 100
	mm           = one / 1000

	gravity = 98 * one / 36000 // 9.8 m/s² at 60 frames a second
)

// narrow rounds a product of two fixes. Truncating would make things drift.
func narrow(product int64) fix { return fix((product + int64(half)) >> fracBits) }

func (a fix) mul(b fix) fix { return narrow(int64(a) * int64(b)) }
func (a fix) div(b fix) fix { return fix(int64(a) << fracBits / int64(b)) }
func (a fix) abs() fix      { return max(a, -a) }

func (a fix) clamp(lo, hi fix) fix { return min(max(a, lo), hi) }
func (a fix) lerp(b, t fix) fix    { return a + (b - a).mul(t) }

// cell splits a into its floor and what is left.
func (a fix) cell() (whole int, fraction fix) { return int(a >> fracBits), a & (one - 1) }

// ease maps 0..1 to 0..1, starting and ending gently.
func (a fix) ease() fix { return a.mul(a).mul(3*one - 2*a) }

// root returns the square root of a product of two fixes, by Newton's method
// from a guess that is too high.
func root(square int64) fix {
	if square <= 0 {
		return 0
	}
	n := uint64(square)
	shift := uint(bits.Len64(n)) / 2
	x := (1<<shift + n>>shift) / 2
	for range 3 { // each step doubles the correct bits, from 4
		x = (x + n/x) / 2
	}
	return fix(x)
}

// sine is Bhaskara's approximation, which is within 0.002.
func sine(degrees int) fix {
	d := (degrees%360 + 360) % 360
	p := int64(d%180) * int64(180-d%180)
	s := fix(4 * p << fracBits / (40500 - p))
	if d >= 180 {
		return -s
	}
	return s
}
