package fighter

import "github.com/rbbench/rbbench/game"

// blade is a stalk of fixed length whose tip is on a spring.
type blade struct {
	root, tip, vel vec // tip is relative to root
	height         fix
}

func (w *world) initGrass() {
	w.grass = make([]blade, w.config.grass)
	for i := range w.grass {
		d := w.dice(grassSeed, i)
		height := d.between(15*cm, 45*cm)
		w.grass[i] = blade{root: d.within(vec{x: skyHalfWidth, z: skyHalfDepth}), tip: vec{y: height}, height: height}
	}
}

func (w *world) bendGrass(_ *game.Frame, lo, hi int) {
	const stiffness, grip = one / 64, one / 8
	for i := lo; i < hi; i++ {
		b := &w.grass[i]
		at := b.root.add(b.tip)
		spring := vec{y: b.height}.sub(b.tip).scale(stiffness)
		tip := b.tip.add(b.vel.lerp(w.wind.at(at), grip)).add(spring)
		for p := range w.bodies {
			out, _ := w.bodies[p].touch(at, cm)
			tip = tip.add(out)
		}
		tip = tip.resized(b.height)
		b.tip, b.vel = tip, tip.sub(b.tip)
	}
}
