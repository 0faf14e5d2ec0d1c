package search

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

// node is a state in the archive, known by the inputs that lead to it. It lives as long as a
// cell holds it or one of its descendants.
type node struct {
	parent *node  // nil for the start
	inputs []byte // from the parent
	frames int    // from the start
	name   explore.Snapshot
	// pace and save are the least that a pass and a save took just before it, in nanoseconds.
	pace, save float32
	// checksum is the game's when the node was first reached again, if hasChecksum.
	checksum    uint64
	hasChecksum bool
	// feat is as of the last time that it was seen: see guide.featAt.
	feat     float32
	measured bool // its last ticks, at full depth
	crashes  int
	counted  int // the census that last counted it
}

// nodeBytes is about what a node takes beside its inputs, with its place among the snapshots.
const nodeBytes = 320

// tail returns the inputs of the last frames, or of all if there are fewer.
func (n *node) tail(frames, width int) []byte {
	inputs := make([]byte, min(frames, n.frames)*width)
	for end := len(inputs); end > 0; n = n.parent {
		size := min(end, len(n.inputs))
		end -= copy(inputs[end-size:], n.inputs[len(n.inputs)-size:])
	}
	return inputs
}

// since lists the nodes after the nearest one that is known, down to n.
func (n *node) since(known func(*node) bool) (from *node, way []*node) {
	for ; n.parent != nil && !known(n); n = n.parent {
		way = append(way, n)
	}
	slices.Reverse(way)
	return n, way
}

// branch makes nodes of the places in one trial, each the child of the one before.
type branch struct {
	search *Search
	from   *node
	last   *node
	inputs []byte
	passes []explore.Pass
}

// at returns the node after so many of the trial's frames, which must not be fewer than before.
func (b *branch) at(frames int) *node {
	s, done := b.search, b.last.frames-b.from.frames
	if frames == done {
		return b.last
	}
	// Shorter stretches give a searcher places for its snapshots.
	for ; frames-done > 2*checkpointFrames; done += checkpointFrames {
		b.last = s.newNode(b.last, slices.Clone(b.inputs[done*s.width:(done+checkpointFrames)*s.width]))
	}
	n := s.newNode(b.last, slices.Clone(b.inputs[done*s.width:frames*s.width]))
	n.pace, n.save = b.passes[frames-1].Play, b.passes[frames-1].Save
	for _, p := range b.passes[max(0, frames-s.window):frames] {
		if n.pace = min(n.pace, p.Play); p.Save > 0 {
			n.save = min(n.save, p.Save)
		}
	}
	b.last = n
	return n
}

func (s *Search) branch(from *node, inputs []byte, passes []explore.Pass) *branch {
	return &branch{s, from, from, inputs, passes}
}

// earlier returns a node so many frames before n, or the start.
func (s *Search) earlier(n *node, frames int) *node {
	at := max(0, n.frames-frames)
	for n.parent != nil && n.parent.frames >= at {
		n = n.parent
	}
	if n.frames == at {
		return n
	}
	return s.newNode(n.parent, n.inputs[:(at-n.parent.frames)*s.width])
}

func (s *Search) newNode(parent *node, inputs []byte) *node {
	s.named++
	return &node{parent: parent, inputs: inputs, frames: parent.frames + len(inputs)/s.width, name: s.named, pace: parent.pace, feat: parent.feat}
}
