package plan

import (
	"encoding/binary"
	"errors"
	"fmt"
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

// Before returns plans that play the lead-in and then l, with the game's own frame
// numbers. The last pass of the lead-in saves l's first snapshot, so without one l must not
// restore that.
func (s Start) Before(l *List) *List {
	b := NewBuilder(l.Players, l.InputSize)
	b.list.Window = l.Window
	if s.LeadIn != nil {
		for c := s.LeadIn.Cursor(); c.Tick < s.LeadIn.Ticks; {
			p := c.Next().moved(s.Frame)
			p.Passes[0].Save = c.Tick == s.LeadIn.Ticks
			b.Add(p)
		}
	}
	c := l.Cursor()
	for c.Tick < l.Ticks {
		b.Add(c.Next().moved(s.Origin()))
	}
	return b.Finish(c.Next().moved(s.Origin()))
}

// RestoresStart reports whether any plan loads snapshot 0.
func (l *List) RestoresStart() bool {
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		if c.Next().Restore == 0 {
			return true
		}
	}
	return false
}

// WithoutStart returns plans for the same match that never load snapshot 0. Frame 0 is
// played once, with its last inputs, and a rollback to it ends one frame later.
func (l *List) WithoutStart() *List {
	b := NewBuilder(l.Players, l.InputSize)
	b.list.Window = l.Window
	last, played := l.LastInputs(0), false
	for c := l.Cursor(); ; {
		p := *c.Next()
		switch {
		case len(p.Passes) == 0 || p.Passes[0].Frame > 0:
		case played:
			p.Restore, p.Passes = 1, p.Passes[1:]
		default:
			p.Restore, p.Passes[0].Inputs, p.Passes[0].Save, played = NoRestore, last, true, true
		}
		if c.Tick > l.Ticks {
			return b.Finish(&p)
		}
		b.Add(&p)
	}
}

// moved changes p to play so many frames later.
func (p *Plan) moved(frames int) *Plan {
	if p.Restore != NoRestore {
		p.Restore += frames
	}
	p.ConfirmFrom, p.ConfirmTo = p.ConfirmFrom+frames, p.ConfirmTo+frames
	for i := range p.Passes {
		p.Passes[i].Frame += frames
	}
	return p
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

// ErrNoBytes is why a game of slots cannot start from a state.
var ErrNoBytes = errors.New("the game keeps its snapshots in slots of its own, and takes no bytes: give it a save and a load of bytes, or get there with --lead-in")

// Divide returns the bytes for each of a game's parts. mayHaveLength says, of a game of one
// part, that a length in front of the bytes is not the part's own.
func (s *State) Divide(count int, mayHaveLength bool) ([][]byte, error) {
	parts, joined := Split(s.Bytes, count)
	switch {
	case s.Parts != 0 && s.Parts != count:
		return nil, fmt.Errorf("it has %d parts, and the game has %d: use the build and the parameters that saved it", s.Parts, count)
	case count > 1 && !joined:
		return nil, fmt.Errorf("the game has %d parts, and these bytes do not divide into as many: want each part's length, as 8 bytes with the lowest first, and then its bytes", count)
	case count > 1 || joined && mayHaveLength:
		return parts, nil
	}
	return [][]byte{slices.Clip(s.Bytes)}, nil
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
