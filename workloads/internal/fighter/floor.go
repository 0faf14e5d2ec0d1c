package fighter

import "github.com/rbbench/rbbench/game"

// The floor is a height map of sand that blows dent. Stones and arrows
// rest on it, so it is gameplay.
const (
	floorCellsPerMetre = 32
	floorWidth         = int(2*stageHalfWidth/one) * floorCellsPerMetre
	floorDepth         = int(2*stageHalfDepth/one) * floorCellsPerMetre
	deepestDent        = -6 * cm
)

func (w *world) initFloor() {
	w.floor, w.dentedRows = make([]fix, floorWidth*floorDepth), make(marks, floorDepth)
}

// floorCell returns the cell under a point, or the nearest one.
func floorCell(at vec) (x, z int, tx, tz fix) {
	x, tx = ((at.x + stageHalfWidth) * floorCellsPerMetre).clamp(0, fix(floorWidth-1)*one-1).cell()
	z, tz = ((at.z + stageHalfDepth) * floorCellsPerMetre).clamp(0, fix(floorDepth-1)*one-1).cell()
	return x, z, tx, tz
}

func (w *world) floorHeight(at vec) fix {
	x, z, tx, tz := floorCell(at)
	near, far := w.floor[z*floorWidth+x:], w.floor[(z+1)*floorWidth+x:]
	return near[0].lerp(near[1], tx).lerp(far[0].lerp(far[1], tx), tz)
}

func (w *world) dentFloor(*game.Frame) {
	if w.duel.match.fresh() {
		clear(w.floor) // raked between rounds
		clear(w.dentedRows)
	}
	for _, i := range w.impacts.all() {
		cx, cz, _, _ := floorCell(i.at)
		r := 2 + int(min(i.strength, 120))/8
		for z := max(cz-r, 0); z < min(cz+r, floorDepth); z++ {
			w.dentedRows[z] = 1
			for x := max(cx-r, 0); x < min(cx+r, floorWidth); x++ {
				if inside := r*r - (x-cx)*(x-cx) - (z-cz)*(z-cz); inside > 0 {
					h := &w.floor[z*floorWidth+x]
					*h = max(*h-cm*fix(inside)/fix(r*r), deepestDent)
				}
			}
		}
	}
}
