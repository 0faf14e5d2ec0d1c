package replay

import "time"

// Clip is what a [Recorder] keeps beside the passes: the state that they start
// from, and how long they took. Its frames count from 0, as a [Pass]'s do.
type Clip struct {
	Build  string
	Reason Reason
	// Frame is the last one of the slow tick, or the one that the game reported
	// as desynced, which may be before the clip's first.
	Frame     int
	Threshold time.Duration // that a slow tick is over
	// Snapshots are in order. The first is of frame 0.
	Snapshots []Snapshot
	// Ticks are in order. The last of a slow clip is the slow one.
	Ticks []Tick
	// PassTimes has a time for each of the recording's passes: since the pass
	// before, or the start of its tick.
	PassTimes []time.Duration
}

// Reason is why a clip was written.
type Reason string

// The reasons.
const (
	Slow   Reason = "slow"
	Desync Reason = "desync"
)

// Snapshot is the confirmed state before a frame.
type Snapshot struct {
	Frame int
	Parts [][]byte
}

// Tick is one tick of the recording machine. It may hold any number of new frames.
type Tick struct {
	From, To int // its passes, as a slice of the recording's
	Time     time.Duration
	// Cut says that Time includes passes from before the clip's first frame.
	Cut bool
}
