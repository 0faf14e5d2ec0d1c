package verify

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/verify/peers"
	"github.com/rbbench/rbbench/replay"
)

// peerStates works out two peers' states, from their snapshots and inputs.
type peerStates struct {
	*verifier
	pair  *peers.Pair
	plans [2]*plan.List // by peer, a straight run from the first one's start
	// padding has the bytes that differed while the peers agreed. It is nil if none did.
	padding map[partByte]bool
}

type partByte struct{ part, offset int }

// differingInParts goes as far as both have a part.
func differingInParts(a, b [][]byte) iter.Seq[partByte] {
	return func(yield func(partByte) bool) {
		for part := range min(len(a), len(b)) {
			for offset := range min(len(a[part]), len(b[part])) {
				if a[part][offset] != b[part][offset] && !yield(partByte{part, offset}) {
					return
				}
			}
		}
	}
}

// mostPadding bounds the memory for that.
const mostPadding = 1 << 20

func (s *peerStates) notePadding(a, b [][]byte) {
	if s.padding == nil {
		s.padding = map[partByte]bool{}
	}
	for at := range differingInParts(a, b) {
		if len(s.padding) < mostPadding {
			s.padding[at] = true
		}
	}
}

// sameFields is false for a game with no dump.
func (s peerStates) sameFields(a, b *engine.Inspection) bool {
	return len(a.Dump) > 0 && len(s.differingInDumps(a.Dump, b.Dump)) == 0
}

// differ reports whether two states do so in more than padding.
func (s peerStates) differ(a, b *engine.Inspection) bool {
	switch {
	case a.Checksum == b.Checksum || s.padding == nil:
		return a.Checksum != b.Checksum
	case len(a.Dump) > 0:
		return !s.sameFields(a, b)
	}
	for at := range differingInParts(a.Parts, b.Parts) {
		if !s.padding[at] {
			return true
		}
	}
	return !slices.EqualFunc(a.Parts, b.Parts, func(x, y []byte) bool { return len(x) == len(y) })
}

func newPeerStates(v *verifier, pair *peers.Pair) peerStates {
	s, first := peerStates{verifier: v, pair: pair}, pair.Peers[0].First
	for peer := range s.plans {
		in := plan.NewInputs(pair.End()-first, v.Inputs.Players, v.Inputs.Size)
		for frame := range in.Frames() {
			copy(in.Frame(frame), pair.Inputs(peer, first+frame))
		}
		s.plans[peer] = plan.Straight(in, in.Frames())
	}
	return s
}

// playedOn loads one of a peer's snapshots, and returns the state before a frame.
func (s peerStates) playedOn(ctx context.Context, peer int, from replay.Snapshot, frame int) (*engine.Inspection, error) {
	first := s.pair.Peers[0].First
	t := trial{plans: s.plans[peer], from: from.Frame - first, parts: from.Parts}
	p, _, err := s.start(ctx, t)
	if err != nil && ctx.Err() == nil {
		return nil, process.RefuseState(fmt.Sprintf("%s, frame %d", s.pair.Peers[peer].Path, from.Frame), err)
	} else if err != nil {
		return nil, err
	}
	defer p.Discard()
	s.Layout = p.Layout
	if _, err := p.Trace(ctx, t.trace(frame-first, nil)); err != nil {
		return nil, err
	}
	reply, err := p.Trace(ctx, protocol.Trace{Peek: &engine.Probe{Checksum: true}})
	if err != nil {
		return nil, err
	}
	return reply.Inspection, nil
}

// peerState is a peer's state before some frame.
type peerState struct {
	*engine.Inspection
	// saved says that it is the peer's own snapshot. Otherwise it was played on from an earlier one.
	saved bool
	// strayed says that the peer's snapshot before does not lead to it here.
	strayed bool
}

func (s peerStates) before(ctx context.Context, frame int) (states [2]peerState, err error) {
	for i, peer := range s.pair.Peers {
		state := &states[i]
		from, _ := peer.Latest(frame)
		if state.Inspection, err = s.playedOn(ctx, i, from, frame); err != nil {
			return states, err
		}
		state.saved = from.Frame == frame
		if earlier, has := peer.Latest(frame - 1); has && state.saved {
			ours, err := s.playedOn(ctx, i, earlier, frame)
			if err != nil {
				return states, err
			}
			state.strayed = s.differ(ours, state.Inspection)
		}
	}
	return states, nil
}
