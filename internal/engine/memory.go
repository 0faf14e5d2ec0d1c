package engine

import (
	"fmt"
	"runtime/debug"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/wording"
)

// leastChecked is the smallest need that is compared with the free memory, which
// takes several files to learn.
const leastChecked = 16 << 20

// OtherCopies is how many copies of the state a process may hold besides its
// window: the live one, the first save, the two spare slots, and one on its way
// to another process.
const OtherCopies = 5

// Footprint is what the snapshots take.
type Footprint struct {
	State int64 `json:"state"` // the bytes of one snapshot
	Slot  int64 `json:"slot"`  // the same, with its room to grow
	Slots int64 `json:"slots"`
}

// Bytes is the whole of it.
func (f Footprint) Bytes() int64 { return f.Slot * f.Slots }

func (f Footprint) String() string {
	return fmt.Sprintf("%s of the game's %s state", wording.Count(int(f.Slots), "snapshot"), wording.Bytes(f.State))
}

// Shortage is the error of snapshots that cannot fit.
type Shortage struct {
	Footprint
	// Room counts as free what the snapshots hold already.
	Room machine.Memory `json:"room"`
}

func (s *Shortage) Error() string {
	return fmt.Sprintf("not enough memory: %v need %s, and there is %s for them %s",
		s.Footprint, wording.Bytes(s.Bytes()), wording.Bytes(s.Room.Free), s.Room.Limit)
}

// Footprint is what the snapshots take now. For a game of slots it is an estimate.
func (e *Engine) Footprint() Footprint {
	return Footprint{State: e.position.StateBytes, Slot: e.position.SlotBytes, Slots: int64(e.ring.window)}
}

// reserve grows the ring's buffers if the snapshot in slot, or least, calls for
// it, and if they can fit.
func (e *Engine) reserve(slot int, least []int) error {
	r := &e.ring
	parts := r.outgrown(slot, least)
	if len(parts) == 0 {
		return nil
	}
	e.position.StateBytes, e.position.SlotBytes = 0, 0
	for part, buffer := range r.buffers[slot] {
		e.position.StateBytes += int64(len(buffer))
		e.position.SlotBytes += int64(r.reserved[part])
	}
	var added, freed int64
	for _, part := range parts {
		for _, buffers := range r.buffers[:r.window] {
			added, freed = added+int64(r.reserved[part]), freed+int64(cap(buffers[part]))
		}
	}
	tight := !e.mayFit(added)
	if tight {
		debug.FreeOSMemory()
		if err := e.admit(added - freed); err != nil {
			return err
		}
	}
	for _, part := range parts {
		for slot := range r.window {
			e.position.Beat++
			r.grow(slot, part)
			if tight { // the old buffers and the new do not fit side by side
				debug.FreeOSMemory()
			}
		}
	}
	return nil
}

// saveFirst saves snapshot 0, and refuses a window of such snapshots that cannot fit.
func (e *Engine) saveFirst(least []int) error {
	if e.remote != nil {
		return e.saveEverySlot()
	}
	if e.ring.slots {
		return e.saveFirstSlot()
	}
	if err := e.untimed(func() error { return e.save(0, 0) }); err != nil {
		return err
	}
	return e.reserve(0, least)
}

// saveFirstSlot is saveFirst for a game of slots, whose size shows only in what a
// save adds to the process.
func (e *Engine) saveFirstSlot() error {
	before := machine.Resident()
	if err := e.untimed(func() error { return e.save(0, 0) }); err != nil {
		return err
	}
	size, window := max(machine.Resident()-before, 0), int64(e.ring.window)
	e.position.StateBytes, e.position.SlotBytes = size, size
	if e.mayFit(size * (window - 2)) {
		return nil
	}
	// That may have been garbage, or all the slots at once. A second save tells.
	debug.FreeOSMemory()
	before = machine.Resident()
	if err := e.untimed(func() error { return e.save(1, 0) }); err != nil {
		return err
	}
	debug.FreeOSMemory()
	size = min(size, max(machine.Resident()-before, 0))
	e.position.StateBytes, e.position.SlotBytes = size, size
	return e.admit(size * (window - 2))
}

func (e *Engine) mayFit(more int64) bool { return e.admit(more) == nil }

// admit refuses the footprint if it takes more bytes than are free to reach it.
func (e *Engine) admit(more int64) error {
	if more < leastChecked || e.freeMemory == nil {
		return nil
	}
	room := e.freeMemory()
	if room.Holds(more) {
		return nil
	}
	need := e.Footprint()
	room.Free += need.Bytes() - more
	return &Shortage{need, room}
}
