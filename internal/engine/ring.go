package engine

import "github.com/rbbench/rbbench/game"

const (
	noSlot   = -1
	pageSize = 4096
)

// ring holds the snapshots. A game of slots holds its own, and the ring only
// numbers them.
type ring struct {
	parts  []game.Part
	slots  bool // the game has slots of its own
	window int
	// buffers is indexed by slot, then part. Two spare slots follow the
	// window's: one for rewinding and one for checksums.
	buffers  [][][]byte
	reserved []int // by part
	// active is the slot being saved or loaded, and errs each part's outcome.
	active int
	errs   []error
}

func (r *ring) init(spec game.Spec, window int) {
	r.window, r.slots, r.parts = window, spec.SaveSlot != nil, spec.Parts
	switch {
	case r.slots:
		r.parts = []game.Part{{Name: "state"}}
	case len(r.parts) == 0:
		r.parts = []game.Part{{Name: "state", Save: spec.Save, Load: spec.Load}}
	}
	r.buffers = make([][][]byte, window+2)
	for i := range r.buffers {
		r.buffers[i] = make([][]byte, len(r.parts))
	}
	r.reserved, r.errs = make([]int, len(r.parts)), make([]error, len(r.parts))
}

func (r *ring) slot(snapshot int) int { return snapshot % r.window }
func (r *ring) rewindSlot() int       { return r.window }
func (r *ring) scratchSlot() int      { return r.window + 1 }

func (r *ring) sizes(dst []int, slot int) {
	for i, b := range r.buffers[slot] {
		dst[i] = len(b)
	}
}

// reserve gives the window's buffers a quarter and a page more than the size of
// those in slot, or than least. Growing them and faulting their pages in is then
// done between ticks, and not charged to the game's saves.
func (r *ring) reserve(slot int, least []int) {
	if r.slots {
		return
	}
	for part := range r.parts {
		size := len(r.buffers[slot][part])
		if part < len(least) {
			size = max(size, least[part])
		}
		spare := size/4 + pageSize
		if size+spare/2 < r.reserved[part] {
			continue
		}
		r.reserved[part] = size + spare
		for _, buffers := range r.buffers[:r.window] {
			grown := make([]byte, max(r.reserved[part], len(buffers[part])))
			for i := 0; i < len(grown); i += pageSize {
				grown[i] = 1
			}
			buffers[part] = append(grown[:0], buffers[part]...)
		}
	}
}
