package process

import (
	"errors"
	"fmt"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/wording"
)

// Company is the other game processes that are alive beside one.
type Company int

// The kinds of company.
const (
	Alone       Company = iota
	InPair              // with a base, or the second process of --compete
	FirstOfPair         // with none yet, but one to come
	InSweep             // with one for each other value
)

const (
	// At depth 0 the ring has this many slots, and one more for each frame of depth.
	slotsAtDepth0 = 2
	// Advice leaves room for a super-pause's snapshot, and for the threads,
	// profilers and garbage that come after set-up.
	spareSlots, spareBytes = 1, 192 << 20
)

// NoMemory is the error of a process that has no room for what rbbench makes it
// hold. The game is not to blame.
type NoMemory struct{ Cause, Cure string }

func (e *NoMemory) Error() string { return e.Cause + ": " + e.Cure }

// LacksMemory reports whether err holds a NoMemory.
func LacksMemory(err error) bool {
	_, lacks := errors.AsType[*NoMemory](err)
	return lacks
}

// Refuse adds the cure to a shortage.
func (o Options) Refuse(s *engine.Shortage) *NoMemory {
	cause, room := s.Error(), s.Room.Free
	switch {
	case s.Room.Shared && o.Company == InSweep:
		return &NoMemory{cause + ", beside the processes of the sweep's other values", "sweep fewer values at a time, or " + o.LessMemory(s.Footprint)}
	case s.Room.Shared && o.Company == InPair:
		cause, room = cause+", beside a second process that holds as many", (room+s.Bytes())/2
	case s.Room.Shared && o.Company == FirstOfPair:
		cause, room = cause+", which a second process must share", room/2-s.State // it has a live state too
	}
	slots := min((room-spareBytes)/max(s.Slot, 1)-spareSlots, s.Slots-1)
	if slots < slotsAtDepth0 {
		return &NoMemory{cause, lastCure}
	}
	return &NoMemory{cause, o.cure(s.Footprint, fmt.Sprintf("use --rollback %d or less", slots-slotsAtDepth0))}
}

// LessMemory says how to make snapshots take less, when the room is not known.
func (o Options) LessMemory(f engine.Footprint) string {
	if f.Slots <= slotsAtDepth0 {
		return lastCure
	}
	return o.cure(f, "lower --rollback")
}

// lastCure is what is left when fewer snapshots would not help.
const lastCure = "make the state smaller, or give the run more memory"

func (o Options) cure(f engine.Footprint, shallower string) string {
	if o.SavesAll {
		return fmt.Sprintf("%s, use --save confirmed (which holds %s), %s", shallower, wording.Bytes(slotsAtDepth0*f.Slot), lastCure)
	}
	return shallower + ", " + lastCure
}
