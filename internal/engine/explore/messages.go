// Package explore is the game process's part in a hunt. It plays short trials from
// snapshots that it keeps, and says what they cost and what they did to the state. All
// choices are the parent's: see internal/soak/search.
package explore

import (
	"bytes"
	"encoding/gob"
)

// Snapshot is the parent's name for a state that a process keeps.
type Snapshot uint64

// Start is the state before the match, which is always kept.
const Start Snapshot = 0

// Batch is some milliseconds of work.
type Batch struct {
	// Room is how many bytes of snapshots may be kept. The first that is not 0 holds for good.
	Room int
	// Watch, unless Rewatch is false, replaces the words that each look brings.
	Watch   []Word
	Rewatch bool
	// Dump has the game's dump read beside its bytes. That of a game of slots always is.
	Dump bool
	// Unconfirmed leaves out the confirmation tasks.
	Unconfirmed bool
	// Blind leaves the state out of looks, which then bring only costs.
	Blind bool
	// Ceiling, in nanoseconds, ends a trial whose every pass has come to take longer.
	Ceiling float32
	Groups  []Group
}

// Group is some trials of one length from one state. What differs at their ends is what
// inputs affect.
type Group struct {
	From  Snapshot
	Frame int   // that follows From
	Legs  []Leg // from there to where the trials begin
	// The first look is after First frames, and the others every Stride.
	First, Stride int
	// SaveAll saves after every frame, and not only for a look.
	SaveAll bool
	Trials  [][]byte // each one's inputs
	// KeepEnd, unless it is Start, names the state in which the last trial ends.
	KeepEnd Snapshot
}

// MaxTrials is the most in a group.
const MaxTrials = 15

// Locate turns the tick of a crash into the index of its group, and that of its trial or -1.
func Locate(tick int) (group, trial int) { return tick / (MaxTrials + 1), tick%(MaxTrials+1) - 1 }

// Leg is a stretch of the way to a state that is not kept yet.
type Leg struct {
	Inputs []byte
	Keep   Snapshot // the name of its end
}

// Report answers a Batch.
type Report struct {
	// Measures name the costs of a look, as budgets do. The list only grows.
	Measures []string
	Groups   []Played
	Dropped  []Snapshot // no longer kept
	// Frames were played in all, and their passes took Stepping nanoseconds.
	Frames   int
	Stepping int64
	// Looks were taken in all, which with their saves took Looking nanoseconds.
	Looks   int
	Looking int64
	// Resident is the memory that the process holds, where that is known.
	Resident int64
	// StateBytes is the size of the first snapshot, and 0 for a game of slots.
	StateBytes int64
}

// Played is what came of a Group.
type Played struct {
	// Missed says that From was dropped earlier in the batch, so nothing was played.
	Missed bool
	// Travelled says that legs led to where the trials begin, and Checksum is the game's there.
	Travelled bool
	Checksum  uint64
	Words     []byte // there, as in a Look
	Trials    []Trial
}

// Trial is what came of some inputs.
type Trial struct {
	// Restore has the costs of the load that it began with, by measure.
	Restore []float32
	Passes  []Pass
	Looks   []Look
	Found   []Found
	Cut     bool // by the ceiling
}

// Pass is what one frame cost, in nanoseconds.
type Pass struct {
	Play float32 // in every pass of a rollback
	Once float32 // in render-only and confirmation tasks
	Save float32 // 0 if there was none
}

// Look is a trial's state after some frames.
type Look struct {
	Frames int
	// Peak and Least are each measure's extremes among the frames since the last look.
	Peak, Least []float32
	Words       []byte // 4 for each that is watched
}

// Word names 4 bytes of a part, or a number that has a name: a field of a dump or of a save
// in text, an observation, or the count of an effect. Such a number is held as a float32.
type Word uint64

const named Word = 1 << 63

// Named reports whether w is a number that has a name.
func (w Word) Named() bool { return w&named != 0 }

// Found is a word that has changed for the first time in this process.
type Found struct {
	Word Word
	// Place orders the words. Neighbours in the state differ by 1.
	Place int64
	Look  int
	// After is its value, and Before the one that it differs from.
	Before, After uint32
	// ByInput says that it differs between two trials. Otherwise it differs from the start.
	ByInput bool
}

// Pack encodes a message. Its numbers are too many for JSON.
func Pack[T Batch | Report](message *T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(message)
	return b.Bytes(), err
}

// Unpack is the inverse of Pack.
func Unpack[T Batch | Report](data []byte) (*T, error) {
	message := new(T)
	return message, gob.NewDecoder(bytes.NewReader(data)).Decode(message)
}
