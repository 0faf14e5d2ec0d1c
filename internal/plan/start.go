package plan

import (
	"encoding/binary"
	"slices"
)

// MaxStateBytes is the limit on a state to start from.
const MaxStateBytes = 1 << 30

// Start is how a game gets to its first tick. The zero value leaves it as it was
// set up, before frame 0.
//
// Plans, ticks and timings count frames from 0 whatever the start. The game, its
// profiles and its result see those numbers with Origin added.
type Start struct {
	// Frame is the game's number for the frame that follows State, or its set-up.
	Frame int
	State *State // or nil
	// LeadIn, if set, is played once from Frame on, untimed.
	LeadIn *List
}

// IsZero reports whether the game begins as it was set up.
func (s Start) IsZero() bool { return s == Start{} }

// LeadInFrames is the length of the lead-in.
func (s Start) LeadInFrames() int {
	if s.LeadIn == nil {
		return 0
	}
	return s.LeadIn.Ticks
}

// Origin is the game's number for the new frame of tick 0.
func (s Start) Origin() int { return s.Frame + s.LeadInFrames() }

// LeadInInputs returns the inputs of the lead-in's frames.
func (s Start) LeadInInputs() [][]byte {
	var frames [][]byte
	if s.LeadIn != nil {
		for c := s.LeadIn.Cursor(); c.Tick < s.LeadIn.Ticks; {
			for _, pass := range c.Next().Passes {
				frames = append(frames, pass.Inputs)
			}
		}
	}
	return frames
}

// State is a game's saved bytes.
type State struct {
	File string // where it came from, for errors
	// Bytes are as a game's Save gives them. That of several parts puts each one's
	// length in front of it.
	Bytes []byte
	// Parts is how many it was joined from, or 0 if it came in one piece.
	Parts int
}

// partHeader is a part's length, as game.New's Save writes it.
const partHeader = 8

// StateOf joins a snapshot's parts.
func StateOf(file string, parts [][]byte) *State {
	if len(parts) == 1 {
		return &State{File: file, Bytes: parts[0]}
	}
	s := &State{File: file, Parts: len(parts)}
	for _, part := range parts {
		s.Bytes = append(binary.LittleEndian.AppendUint64(s.Bytes, uint64(len(part))), part...)
	}
	return s
}

// Split undoes StateOf, if data is exactly so many parts with their lengths.
func Split(data []byte, count int) (parts [][]byte, ok bool) {
	for range count {
		if len(data) < partHeader || binary.LittleEndian.Uint64(data) > uint64(len(data)-partHeader) {
			return nil, false
		}
		end := partHeader + int(binary.LittleEndian.Uint64(data))
		parts, data = append(parts, slices.Clip(data[partHeader:end])), data[end:]
	}
	return parts, len(data) == 0
}
