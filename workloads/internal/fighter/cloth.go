package fighter

import "github.com/rbbench/rbbench/game"

const (
	clothWidth, clothHeight = 12, 18
	clothPoints             = clothWidth * clothHeight
	clothIterations         = 4
	bannerCount             = 4
	capeSpacing             = 5 * cm
	bannerSpacing           = 10 * cm
)

// cloth hangs from its top row. If it moves only on the render frame it is
// never restored: after a rollback it simply swings to where its owner is.
type cloth struct{ points, last [clothPoints]vec }

func bannerPole(i int) (left, right vec) {
	left = vec{fix(i)*3*one - 5*one, 4 * one, -stageHalfDepth}
	return left, left.add(vec{x: (clothWidth - 1) * bannerSpacing})
}

func (w *world) initCloth() {
	for p := range players {
		at := w.duel.fighters[p].pos.add(vec{y: 140 * cm})
		w.cloths[p].hang(at.sub(vec{z: 18 * cm}), at.add(vec{z: 18 * cm}), capeSpacing)
	}
	for i := range bannerCount {
		left, right := bannerPole(i)
		w.cloths[players+i].hang(left, right, bannerSpacing)
	}
}

func (c *cloth) hang(left, right vec, spacing fix) {
	for i := range c.points {
		c.points[i] = left.lerp(right, fix(i%clothWidth)*one/(clothWidth-1)).sub(vec{y: fix(i/clothWidth) * spacing})
	}
	c.last = c.points
}

// swing is a Verlet step, after which the threads pull back to their length.
func (c *cloth) swing(left, right vec, spacing fix, wind *windField) {
	for i := range clothWidth {
		c.points[i] = left.lerp(right, fix(i)*one/(clothWidth-1))
	}
	for i := clothWidth; i < clothPoints; i++ {
		at := c.points[i]
		vel := at.sub(c.last[i]).lerp(wind.at(at), one/12)
		c.points[i], c.last[i] = at.add(vel).sub(vec{y: gravity}), at
	}
	for range clothIterations {
		for i := clothWidth; i < clothPoints; i++ {
			if i%clothWidth > 0 {
				pull := excess(c.points[i].sub(c.points[i-1]), spacing).scale(half)
				c.points[i], c.points[i-1] = c.points[i].sub(pull), c.points[i-1].add(pull)
			}
			// Only the lower point gives, so that cloth keeps up with a jump.
			c.points[i] = c.points[i].sub(excess(c.points[i].sub(c.points[i-clothWidth]), spacing))
		}
	}
}

// excess is the part of thread beyond its length.
func excess(thread vec, length fix) vec {
	if thread.shorterThan(length) {
		return vec{}
	}
	return thread.sub(thread.resized(length))
}

func (w *world) swingCape(f *game.Frame, p int) {
	c, b := &w.cloths[p], &w.bodies[p]
	c.swing(b.joints[leftShoulder], b.joints[rightShoulder], capeSpacing, &w.wind)
	defer f.Zone("cape.collide").End()
	for i := clothWidth; i < clothPoints; i++ {
		out, _ := b.touch(c.points[i], cm)
		c.points[i] = c.points[i].add(out)
	}
}

func (w *world) swingBanners(_ *game.Frame, lo, hi int) {
	for i := lo; i < hi; i++ {
		left, right := bannerPole(i)
		w.cloths[players+i].swing(left, right, bannerSpacing, &w.wind)
	}
}
