package fighter

import "github.com/rbbench/rbbench/game"

// The pond lies behind the stage and obeys the wave equation. A cell's pull
// depends on its neighbours' heights, so pulling and rising are two tasks.
const (
	pondWidth    = 256
	pondCellSize = 2 * skyHalfWidth / pondWidth
)

type waterCell struct{ height, vel fix }

func (w *world) initPond() { w.pond = make([]waterCell, w.config.pond*pondWidth) }

func (w *world) pondRow(z int) *[pondWidth]waterCell {
	return (*[pondWidth]waterCell)(w.pond[z*pondWidth:])
}

// pullWater leaves the cells of the bank at rest.
func (w *world) pullWater(_ *game.Frame, lo, hi int) {
	for z := max(lo, 1); z < min(hi, w.config.pond-1); z++ {
		near, row, far := w.pondRow(z-1), w.pondRow(z), w.pondRow(z+1)
		for x := 1; x < pondWidth-1; x++ {
			c := &row[x]
			pull := row[x-1].height + row[x+1].height + near[x].height + far[x].height - 4*c.height
			c.vel += (pull*16 - c.vel - c.height) / 64
		}
	}
}

func (w *world) raiseWater(_ *game.Frame, lo, hi int) {
	cells := w.pond[lo*pondWidth : hi*pondWidth]
	for i := range cells {
		cells[i].height += cells[i].vel
	}
}

// splashPond adds a raindrop, and a ripple from the bank for each impact.
func (w *world) splashPond(f *game.Frame) {
	d := w.dice(f.Number(), pondDice)
	w.pondRow(1 + d.below(w.config.pond-2))[1+d.below(pondWidth-2)].vel -= 4 * cm
	for _, i := range w.impacts.all() {
		x := ((i.at.x + skyHalfWidth) / pondCellSize).clamp(1, pondWidth-2)
		w.pondRow(1)[x].vel -= fix(i.strength) * mm
	}
}
