package fighter

import "github.com/rbbench/rbbench/game"

// Chimes hang over the stage in rows, the first above the fighters.
const (
	chainLinks   = 12
	linkLength   = 8 * cm
	chimesInRow  = 32
	chimeSpacing = 2 * stageHalfWidth / chimesInRow
)

// chain holds a chime at its lower end.
type chain struct{ links, last [chainLinks]vec }

func chimeHook(i int) vec {
	return vec{fix(i%chimesInRow)*chimeSpacing - stageHalfWidth, 4 * one, -fix(i/chimesInRow) * chimeSpacing}
}

func (w *world) initChimes() {
	w.chimes = make([]chain, w.config.chimes)
	for i := range w.chimes {
		w.chimes[i].hang(chimeHook(i))
	}
}

func (c *chain) hang(hook vec) {
	for i := range c.links {
		c.links[i] = hook.sub(vec{y: fix(i) * linkLength})
	}
	c.last = c.links
}

// swing is a Verlet step in air that moves at a velocity. The top link stays
// where it is while the chain is hooked.
func (c *chain) swing(air vec, hooked bool) {
	hook := c.links[0]
	for i, at := range c.links {
		vel := at.sub(c.last[i]).lerp(air, one/64)
		c.links[i], c.last[i] = at.add(vel).sub(vec{y: gravity}), at
	}
	for range clothIterations {
		for i := 1; i < chainLinks; i++ {
			if hooked {
				c.links[0] = hook
			}
			pull := excess(c.links[i].sub(c.links[i-1]), linkLength).scale(half)
			c.links[i], c.links[i-1] = c.links[i].sub(pull), c.links[i-1].add(pull)
		}
	}
}

func (w *world) swingChimes(_ *game.Frame, lo, hi int) {
	for i := lo; i < hi; i++ {
		c := &w.chimes[i]
		c.swing(w.wind.at(c.links[chainLinks/2]), true)
	}
}
