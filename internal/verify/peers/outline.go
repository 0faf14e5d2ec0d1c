package peers

import (
	"hash/maphash"

	"github.com/rbbench/rbbench/replay"
)

// leastChanges is how often the inputs of two clips must change alike, from their first
// common frame on, for that alone to show that they are of one match.
const leastChanges = 3

var seed = maphash.MakeSeed()

// Outline is enough of a clip to find its peer among thousands.
type Outline struct {
	first int
	// These are hashes: of each confirmed frame's inputs, and by frame, of the snapshot
	// before it and the game's own after it.
	inputs            []uint64
	states, checksums map[int]uint64
}

// OutlineOf takes a clip.
func OutlineOf(r *replay.Recording) Outline {
	p := peerOf("", r)
	o := Outline{first: p.First, states: map[int]uint64{}, checksums: map[int]uint64{}}
	for i, pass := range p.last[:p.End-p.First] {
		if o.inputs = append(o.inputs, maphash.Bytes(seed, pass.Inputs)); pass.HasChecksum {
			o.checksums[p.First+i] = pass.Checksum
		}
	}
	for _, s := range p.Snapshots {
		for _, part := range s.Parts {
			o.states[s.Frame] = maphash.Comparable(seed, [2]uint64{o.states[s.Frame], maphash.Bytes(seed, part)})
		}
	}
	return o
}

// Likelihood ranks another clip as the peer to compare with, and is 0 if it seems to be
// of another match. One that is known to differ comes before one that may agree.
func (o Outline) Likelihood(other Outline) int {
	from, to := max(o.first, other.first), min(o.first+len(o.inputs), other.first+len(other.inputs))
	frame, changes := from, 0
	for ; frame < to && o.inputs[frame-o.first] == other.inputs[frame-other.first]; frame++ {
		if frame > from && o.inputs[frame-o.first] != o.inputs[frame-o.first-1] {
			changes++
		}
	}
	if frame == from {
		return 0
	}
	sameState, otherState := compare(o.states, other.states)
	sameSum, otherSum := compare(o.checksums, other.checksums)
	// Every match may have the same first state, so that counts only with the same inputs.
	sameInputs := frame == to
	switch {
	case changes < leastChanges && (!sameInputs || !sameState && !sameSum):
		return 0
	case otherState || otherSum || !sameInputs:
		return 2
	}
	return 1
}

// compare reports whether two clips have the same hash on some frame, and other hashes on some.
func compare(a, b map[int]uint64) (same, differ bool) {
	for frame, ours := range a {
		if theirs, has := b[frame]; has {
			same, differ = same || ours == theirs, differ || ours != theirs
		}
	}
	return same, differ
}
