package fighter

import "github.com/rbbench/rbbench/game"

// drawing is where the game ends: the points on screen that a renderer would
// be handed. Each list belongs to one task.
type drawing struct {
	petals, crowd, scenery, cloth, fight []vec
}

const (
	spectatorPoints = int(boneCount) + 1
	pondMeshStep    = 8 // cells to a vertex
)

func (w *world) initDrawing() {
	w.drawing = drawing{
		petals:  make([]vec, w.petals),
		crowd:   make([]vec, len(w.crowd)*spectatorPoints),
		scenery: make([]vec, 0, len(w.grass)+len(w.pond)/pondMeshStep+len(w.chimes)*chainLinks),
		cloth:   make([]vec, 0, (players+bannerCount)*clothPoints),
		fight:   make([]vec, 0, players*int(boneCount)+maxFireballs+sparkSlots*systemSize+len(w.arrows)+len(w.stones)),
	}
}

// project returns a point's place on screen, from -1 to 1, and its depth.
func (c *camera) project(p vec) vec {
	const nearPlane, focalLength = one / 4, 3 * one / 2
	p = p.sub(c.pos)
	depth := max(-p.z, nearPlane)
	s := focalLength.div(depth)
	return vec{p.x.mul(s), p.y.mul(s), depth}
}

func (c *camera) appendAll(list, points []vec) []vec {
	for _, p := range points {
		list = append(list, c.project(p))
	}
	return list
}

func (w *world) drawPetals(_ *game.Frame, lo, hi int) {
	for slot := lo; slot < hi; slot++ {
		for i, p := range w.systems.slots[slot].live() {
			w.drawing.petals[slot*systemSize+i] = w.scene.camera.project(p.pos)
		}
	}
}

func (w *world) drawCrowd(_ *game.Frame, lo, hi int) {
	c := &w.scene.camera
	for i := lo; i < hi; i++ {
		s, points := &w.crowd[i], w.drawing.crowd[i*spectatorPoints:]
		for b, at := range s.joints {
			points[b] = c.project(at)
		}
		points[boneCount] = c.project(s.lantern)
	}
}

func (w *world) drawScenery(*game.Frame) {
	c, list := &w.scene.camera, w.drawing.scenery[:0]
	for i := range w.grass {
		list = append(list, c.project(w.grass[i].root.add(w.grass[i].tip)))
	}
	for i := 0; i < len(w.pond); i += pondMeshStep {
		x, z := fix(i%pondWidth)*pondCellSize, fix(i/pondWidth)*pondCellSize/2
		list = append(list, c.project(vec{x - skyHalfWidth, w.pond[i].height, -skyHalfDepth - z}))
	}
	for i := range w.chimes {
		links := w.shownChime(i)
		list = c.appendAll(list, links[:])
	}
	w.drawing.scenery = list
}

func (w *world) drawCloth(*game.Frame) {
	c, list := &w.scene.camera, w.drawing.cloth[:0]
	for i := range w.cloths {
		list = c.appendAll(list, w.cloths[i].points[:])
	}
	w.drawing.cloth = list
}

func (w *world) drawFight(*game.Frame) {
	c, list := &w.scene.camera, w.drawing.fight[:0]
	for p := range w.bodies {
		list = c.appendAll(list, w.shown[p][:])
	}
	for _, b := range w.duel.fireballs {
		if b.life > 0 {
			list = append(list, c.project(b.pos))
		}
	}
	for _, i := range w.liveArrows {
		if a := &w.arrows[i]; a.state != spent {
			list = append(list, c.project(a.pos))
		}
	}
	for i := range w.stones {
		list = append(list, c.project(w.stones[i].pos))
	}
	for _, s := range w.systems.slots[w.systems.gusts:] {
		if s == nil {
			continue
		}
		for _, p := range s.live() {
			if p.life > 0 {
				list = append(list, c.project(p.pos))
			}
		}
	}
	w.drawing.fight = list
}
