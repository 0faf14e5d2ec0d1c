// Package peers lays two players' clips of one match side by side, and finds what
// the files alone say of where they parted. Its frames are the game's own numbers.
package peers

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/replay"
)

// Peer is one player's clip.
type Peer struct {
	Path  string
	Name  string // as short as tells it from the other
	Build string
	// Its frames from First up to End are confirmed. Later ones may be predictions.
	First, End int
	Snapshots  []replay.Snapshot
	last       []replay.Pass // of each frame, from First
	reported   []int         // the frame that the game said had desynced, if any
}

// Pair is two peers, of which the first starts no later.
type Pair struct {
	Peers [2]Peer
	// Both have the frames from From up to To.
	From, To int
}

// Open reads two clips. It is an error if they cannot be of the same stretch of one match.
func Open(paths [2]string) (*Pair, error) {
	var clips [2]*replay.Recording
	for i, path := range paths {
		r, err := replay.Open(path)
		if err != nil {
			return nil, err
		} else if r.Clip == nil {
			return nil, fmt.Errorf("%s: is a recording with no states in it: two peers are compared by the clips that their recorders wrote", path)
		}
		clips[i] = r
	}
	return New(paths, clips)
}

// New is Open for clips that have been read.
func New(paths [2]string, clips [2]*replay.Recording) (*Pair, error) {
	if a, b := clips[0], clips[1]; a.Players != b.Players || a.InputSize != b.InputSize {
		return nil, fmt.Errorf("%s has %d inputs of %d bytes a frame, and %s has %d of %d: they are not of one match", paths[0], a.Players, a.InputSize, paths[1], b.Players, b.InputSize)
	}
	if filepath.Clean(paths[0]) == filepath.Clean(paths[1]) {
		return nil, fmt.Errorf("%s is named twice: give one clip from each player", paths[0])
	}
	p := new(Pair)
	for i, r := range clips {
		p.Peers[i] = peerOf(paths[i], r)
		if filepath.Base(paths[0]) == filepath.Base(paths[1]) {
			p.Peers[i].Name = paths[i]
		}
	}
	slices.SortStableFunc(p.Peers[:], func(a, b Peer) int { return a.First - b.First })
	a, b := p.Peers[0], p.Peers[1]
	if p.From, p.To = b.First, min(a.End, b.End); p.To < p.From {
		return nil, fmt.Errorf("%s has confirmed frames from %d up to %d, and %s from %d up to %d: give clips of the same seconds of one match, or have the recorders keep more seconds",
			a.Path, a.First, a.End, b.Path, b.First, b.End)
	}
	return p, nil
}

func peerOf(path string, r *replay.Recording) Peer {
	p := Peer{Path: path, Name: filepath.Base(path), Build: r.Clip.Build, First: r.FirstFrame, last: make([]replay.Pass, r.Frames())}
	confirmed := 0
	for _, pass := range r.Passes {
		p.last[pass.Frame], confirmed = pass, max(confirmed, pass.Confirmed+1)
	}
	for _, s := range r.Clip.Snapshots {
		confirmed = max(confirmed, s.Frame)
		p.Snapshots = append(p.Snapshots, replay.Snapshot{Frame: p.First + s.Frame, Parts: s.Parts})
	}
	p.End = p.First + min(confirmed, len(p.last))
	if r.Clip.Reason == replay.Desync {
		p.reported = []int{p.First + r.Clip.Frame}
	}
	return p
}

// Latest returns the newest snapshot that is not after a frame, or false.
func (p Peer) Latest(frame int) (replay.Snapshot, bool) {
	for _, s := range slices.Backward(p.Snapshots) {
		if s.Frame <= frame {
			return s, true
		}
	}
	return replay.Snapshot{}, false
}

// End is the first frame that neither peer had confirmed.
func (p *Pair) End() int { return max(p.Peers[0].End, p.Peers[1].End) }

// Inputs returns a frame's inputs as one peer confirmed them, or else as the other did.
func (p *Pair) Inputs(peer, frame int) []byte {
	own := p.Peers[peer]
	if frame < own.First || frame >= own.End {
		own = p.Peers[1-peer]
	}
	return own.last[frame-own.First].Inputs
}

// OtherInputs returns the first frame that the two confirmed with different inputs.
func (p *Pair) OtherInputs() (frame int, found bool) {
	return p.first(func(a, b replay.Pass) bool { return !bytes.Equal(a.Inputs, b.Inputs) })
}

// OtherChecksums returns the first frame after which the game's own checksums differ, and
// the first frame after the last that is known to agree before it. The two are
// the same if there is a checksum on every frame.
func (p *Pair) OtherChecksums() (frame, earliest int, found bool) {
	earliest, next := p.From, p.From
	frame, found = p.first(func(a, b replay.Pass) bool {
		next++
		both := a.HasChecksum && b.HasChecksum
		if both && a.Checksum == b.Checksum {
			earliest = next
		}
		return both && a.Checksum != b.Checksum
	})
	return frame, earliest, found
}

func (p *Pair) first(differ func(a, b replay.Pass) bool) (frame int, found bool) {
	a, b := p.Peers[0], p.Peers[1]
	for frame := p.From; frame < p.To; frame++ {
		if differ(a.last[frame-a.First], b.last[frame-b.First]) {
			return frame, true
		}
	}
	return 0, false
}

// Reported returns the earliest frame that either game said had desynced.
func (p *Pair) Reported() (frame int, found bool) {
	frames := slices.Concat(p.Peers[0].reported, p.Peers[1].reported)
	if len(frames) == 0 {
		return 0, false
	}
	return slices.Min(frames), true
}

// SnapshotFrames lists in order those of either peer, from From on.
func (p *Pair) SnapshotFrames() (frames []int) {
	for _, s := range slices.Concat(p.Peers[0].Snapshots, p.Peers[1].Snapshots) {
		if s.Frame >= p.From {
			frames = append(frames, s.Frame)
		}
	}
	slices.Sort(frames)
	return slices.Compact(frames)
}
