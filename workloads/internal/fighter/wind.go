package fighter

import "github.com/rbbench/rbbench/game"

// The wind is a lattice of velocities, two nodes to a metre, over the stage.
const (
	windWidth, windHeight, windDepth = 25, 10, 13

	skyHalfWidth = (windWidth - 1) * one / 4
	skyHeight    = (windHeight - 1) * one / 2
	skyHalfDepth = (windDepth - 1) * one / 4

	breeze = 12 * mm
	gust   = 14 * mm
)

// windField is a function of the frame number, so it is not saved.
type windField [windWidth * windHeight * windDepth]vec

// blowWind adds eddies to a breeze. The cross product of two gradients has no
// divergence, so what rides on it does not bunch up.
func (w *world) blowWind(f *game.Frame, lo, hi int) {
	if !w.particlesDue(f) && min(w.environment, w.cloth, w.scenery) != game.EveryPass {
		return // nothing in this pass feels it
	}
	drift := fix(f.Number()%(noisePeriod*128)) * (one / 128)
	for i := lo; i < hi; i++ {
		node := vec{fix(i % windWidth), fix(i / windWidth % windHeight), fix(i / (windWidth * windHeight))}
		at := vec{node.x*(one/3) - drift, node.y * (one / 3), node.z*(one/3) + drift}
		wind := vec{x: breeze}
		for layer := range w.eddies { // each half the size and strength of the last
			eddy := noiseGradient(at, w.seed).cross(noiseGradient(at.add(vec{half, half, half}), ^w.seed))
			wind, at = wind.add(eddy.scale(gust>>layer)), at.add(at)
		}
		w.wind[i] = wind
	}
}

// at interpolates between the eight nodes around p.
func (field *windField) at(p vec) vec {
	x, tx := (2 * (p.x + skyHalfWidth)).clamp(0, (windWidth-1)*one-1).cell()
	y, ty := (2 * p.y).clamp(0, (windHeight-1)*one-1).cell()
	z, tz := (2 * (p.z + skyHalfDepth)).clamp(0, (windDepth-1)*one-1).cell()
	plane := func(n []vec) vec {
		return n[0].lerp(n[1], tx).lerp(n[windWidth].lerp(n[windWidth+1], tx), ty)
	}
	i := (z*windHeight+y)*windWidth + x
	return plane(field[i:]).lerp(plane(field[i+windWidth*windHeight:]), tz)
}

// noisePeriod lets the drift wrap without a jump.
const noisePeriod = 256

// noiseGradient returns the slope of value noise at p.
func noiseGradient(p vec, seed uint32) vec {
	x, tx := p.x.cell()
	y, ty := p.y.cell()
	z, tz := p.z.cell()
	var c [8]fix // the cell's corners, x varying fastest
	for i := range c {
		const mask = noisePeriod - 1
		corner := (x+i&1)&mask | (y+i>>1&1)&mask<<8 | (z+i>>2)&mask<<16
		c[i] = fix(hash(seed, uint32(corner))>>15) - one
	}
	ex, ey, ez := tx.ease(), ty.ease(), tz.ease()
	slope := func(t fix) fix { return 6 * t.mul(one-t) } // of ease
	return vec{
		(c[1]-c[0]).lerp(c[3]-c[2], ey).lerp((c[5]-c[4]).lerp(c[7]-c[6], ey), ez).mul(slope(tx)),
		(c[2]-c[0]).lerp(c[3]-c[1], ex).lerp((c[6]-c[4]).lerp(c[7]-c[5], ex), ez).mul(slope(ty)),
		(c[4]-c[0]).lerp(c[5]-c[1], ex).lerp((c[6]-c[2]).lerp(c[7]-c[3], ex), ey).mul(slope(tz)),
	}
}
