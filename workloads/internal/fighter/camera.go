package fighter

import "github.com/rbbench/rbbench/game"

// camera looks along -z.
type camera struct {
	pos   vec
	shake fix
}

func (w *world) initCamera() { w.scene.camera.pos = vec{y: 3 * one / 2, z: 6 * one} }

// followFight keeps both fighters in view.
func (w *world) followFight(f *game.Frame) {
	c, a, b := &w.scene.camera, w.bodies[0].pos, w.bodies[1].pos
	c.shake = c.shake * 7 / 8
	for _, i := range w.impacts.all() {
		c.shake = max(c.shake, fix(i.strength)*mm/4)
	}
	want := a.lerp(b, half).add(vec{y: 3 * one / 2, z: 5*one + (a.x-b.x).abs()/2})
	d := w.dice(f.Number(), cameraDice)
	c.pos = c.pos.lerp(want, one/8).add(d.within(vec{x: c.shake, y: c.shake}))
}
