// Package replay reads and writes recordings: the inputs of a match, pass by
// pass, with the rollbacks that happened in it.
//
// [Open] reads CSV, which any engine can print from its step function,
// Slippi .slp files and FCEUX .fm2 movies. [Writer] writes the CSV.
package replay

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/rbbench/rbbench/game"
)

// Recording is a match as one machine simulated it.
type Recording struct {
	Format     string // "csv", "slippi", "fm2" or "clip"
	Version    string // of the format, where it has one
	Players    int
	Ports      []int    // each player's port, from 1
	InputSize  int      // bytes a player a frame
	FirstFrame int      // the file's own number for frame 0
	Passes     []Pass   // in the order in which they ran
	Notices    []string // what was skipped or assumed in reading, for the user
	Clip       *Clip    // nil unless the file is one
}

// Pass is one simulation of one frame. A pass whose frame is not above that
// of the pass before it starts a rollback.
type Pass struct {
	Frame int // from 0

	// Inputs holds Players*InputSize bytes, player by player, as they were
	// known or predicted when the pass ran.
	Inputs []byte

	// Confirmed is the latest frame whose inputs were all known, counted like
	// Frame; -1 means none yet.
	Confirmed    int
	HasConfirmed bool

	// Checksum is the recording game's own, of the state after the pass.
	Checksum    uint64
	HasChecksum bool
}

// Frames returns the number of distinct frames.
func (r *Recording) Frames() int {
	frames := 0
	for i := range r.Passes {
		frames = max(frames, r.Passes[i].Frame+1)
	}
	return frames
}

// Inputs returns each frame's true inputs, which are those of its last pass.
// The bytes are shared with Passes.
func (r *Recording) Inputs() [][]byte {
	inputs := make([][]byte, r.Frames())
	for i := range r.Passes {
		inputs[r.Passes[i].Frame] = r.Passes[i].Inputs
	}
	return inputs
}

// Stats describes a recording in figures.
type Stats struct {
	Format     string `json:"format"`
	Version    string `json:"version"`
	Players    int    `json:"players"`
	Ports      []int  `json:"ports"`
	InputSize  int    `json:"input_size"`
	FirstFrame int    `json:"first_frame"`
	Frames     int    `json:"frames"`
	Rollbacks  int    `json:"rollbacks"`

	// ResimulatedFrames is the number of passes less the number of frames.
	ResimulatedFrames int `json:"resimulated_frames"`

	// Depths counts rollbacks by depth. Going back from frame p to frame f
	// has depth p-f+1.
	Depths map[int]int `json:"depths"`

	// ButtonChanges counts, by port, the frames whose true buttons differ from
	// those of the frame before. An 8-byte input is taken for the built-in pad,
	// whose buttons are its first two bytes; at other sizes every byte counts.
	ButtonChanges map[int]int `json:"button_changes"`

	Notices []string `json:"notices"`
}

// Stats counts the recording's frames, rollbacks and button changes. No map
// or slice in the result is nil.
func (r *Recording) Stats() Stats {
	inputs := r.Inputs()
	s := Stats{
		Format:            r.Format,
		Version:           r.Version,
		Players:           r.Players,
		Ports:             append([]int{}, r.Ports...),
		InputSize:         r.InputSize,
		FirstFrame:        r.FirstFrame,
		Frames:            len(inputs),
		ResimulatedFrames: len(r.Passes) - len(inputs),
		Depths:            map[int]int{},
		ButtonChanges:     map[int]int{},
		Notices:           append([]string{}, r.Notices...),
	}
	for i := 1; i < len(r.Passes); i++ {
		if depth := r.Passes[i-1].Frame - r.Passes[i].Frame + 1; depth > 0 {
			s.Rollbacks++
			s.Depths[depth]++
		}
	}
	buttons := r.InputSize
	if buttons == game.PadSize {
		buttons = binary.Size(game.Buttons(0))
	}
	for player, port := range r.Ports {
		start, changes := player*r.InputSize, 0
		for f := 1; f < len(inputs); f++ {
			if !bytes.Equal(inputs[f-1][start:start+buttons], inputs[f][start:start+buttons]) {
				changes++
			}
		}
		s.ButtonChanges[port] = changes
	}
	return s
}

func (r *Recording) noticef(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}
