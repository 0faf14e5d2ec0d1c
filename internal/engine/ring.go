package engine

import (
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
)

const (
	noSlot   = -1
	pageSize = 4096
)

// ring holds the snapshots. A game of slots holds its own, and the ring only
// numbers them.
type ring struct {
	parts []game.Part
	slots bool // the game has slots of its own
	// consumes says that a load may use its slot up, and hasBytes that a snapshot's
	// bytes can be had.
	consumes, hasBytes bool
	reported           []int // by part, the sizes in a program's latest save
	window             int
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
	r.consumes, r.hasBytes = r.slots, !r.slots
	switch {
	case r.slots:
		r.parts = []game.Part{{Name: "state"}}
	case len(r.parts) == 0:
		r.parts = []game.Part{{Name: "state", Save: spec.Save, Load: spec.Load}}
	}
	r.buffers = make([][][]byte, Slots(window))
	for i := range r.buffers {
		r.buffers[i] = make([][]byte, len(r.parts))
	}
	r.reserved, r.errs = make([]int, len(r.parts)), make([]error, len(r.parts))
}

func (r *ring) initForProgram(g link.Game, window int) {
	*r = ring{parts: g.Parts, slots: true, consumes: g.Has(link.LoadUsesSlot), hasBytes: g.Has(link.GivesBytes), window: window}
	if len(r.parts) == 0 {
		r.parts = []game.Part{{Name: "state"}}
	}
	r.reported, r.errs = make([]int, len(r.parts)), make([]error, len(r.parts))
}

// noteSizes takes in a program's answer to a save.
func (r *ring) noteSizes(save link.Answer) {
	if len(r.parts) == 1 {
		r.reported[0] = int(max(0, save.Done.C))
	}
	for _, c := range save.Caused {
		if c.Kind == link.PartSize && c.D >= 0 && c.D < int64(len(r.parts)) {
			r.reported[c.D] = int(max(0, c.A))
		}
	}
}

func (r *ring) slot(snapshot int) int { return snapshot % r.window }
func (r *ring) rewindSlot() int       { return r.window }
func (r *ring) scratchSlot() int      { return r.window + 1 }

func (r *ring) sizes(dst []int, slot int) {
	if r.reported != nil {
		copy(dst, r.reported)
		return
	}
	for i, b := range r.buffers[slot] {
		dst[i] = len(b)
	}
}

// outgrown returns the parts whose buffers are to grow, and sets their new size: a
// quarter and a page more than that of those in slot, or than least.
func (r *ring) outgrown(slot int, least []int) (parts []int) {
	if r.slots {
		return nil
	}
	for part := range r.parts {
		size := len(r.buffers[slot][part])
		if part < len(least) {
			size = max(size, least[part])
		}
		if spare := size/4 + pageSize; size+spare/2 >= r.reserved[part] {
			r.reserved[part], parts = size+spare, append(parts, part)
		}
	}
	return parts
}

// grow gives a buffer its reserved size and faults its pages in. That is then done
// between ticks, and not charged to the game's saves.
func (r *ring) grow(slot, part int) {
	old := r.buffers[slot][part]
	grown := make([]byte, max(r.reserved[part], len(old)))
	for i := 0; i < len(grown); i += pageSize {
		grown[i] = 1
	}
	r.buffers[slot][part] = append(grown[:0], old...)
}
