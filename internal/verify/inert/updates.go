package inert

import (
	"bytes"
	"context"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

const (
	// A byte is updated if play adds about as much to it, give or take wobble, whatever it
	// held. Garbage does so in one replay of two, and in mostReplays running next to never.
	wobble, mostReplays = 64, 20
	// A byte that idleReplays leave as it was is not played with at all.
	idleReplays = 4
	// startsApart spreads a byte's starting values so that no counter keeps pace with them.
	startsApart = 97
)

// candidate is a byte that play may have updated.
type candidate struct {
	place
	added   byte // in the last replay
	changed bool
}

// updated reports whether play computed some byte of the spans from its earlier value, in the
// frames that led to the pair. Padding is overwritten or left alone; health is subtracted from.
// It is not sure if the state changed size in those frames, or would not take other values.
func (c *inquiry) updated(ctx context.Context, spans []Span) (updated, sure bool, err error) {
	var left []candidate
	for _, s := range spans {
		for at := s.From; at < s.To; at++ {
			left = append(left, candidate{place: place{s.Part, at}})
		}
	}
	if len(left) == 0 {
		return false, true, nil
	}
	p, before, err := c.advance(ctx)
	if err == nil && sameSizes(c.A, c.StateOf(p, before)) {
		updated, sure, err = c.replay(ctx, p, before, left)
	}
	if process.Crashed(err) || process.LacksMemory(err) {
		c.Close()
		return false, false, nil
	}
	return updated, sure, err
}

// advance brings the judge's own process to just before frame Since, and returns its state.
func (c *inquiry) advance(ctx context.Context) (p *process.Session, parts [][]byte, err error) {
	if c.player == nil {
		if c.player, err = c.Start(ctx, plan.Straight(c.Inputs, c.Frames)); err != nil {
			return nil, nil, err
		}
	}
	reply, err := c.player.Trace(ctx, protocol.Trace{To: c.Since, Serial: true, Watch: engine.Watch{Look: engine.LookNone, Mute: true}})
	if err == nil {
		reply, err = c.player.Trace(ctx, protocol.Trace{Peek: &engine.Probe{NoDump: true}})
	}
	if err != nil {
		return nil, nil, err
	}
	return c.player, reply.Inspection.Parts, nil
}

// Close ends any process that the judge has kept.
func (j *Judge) Close() {
	if j.player != nil {
		j.player.Discard()
		j.player = nil
	}
}

// replay plays those frames again and again, each time from another value in every candidate.
// They all get the same one, so that padding which is copied from record to record looks idle.
func (c *inquiry) replay(ctx context.Context, p *process.Session, before [][]byte, left []candidate) (updated, sure bool, err error) {
	frames := &plan.Plan{Restore: plan.NoRestore}
	for frame := c.Since; frame <= c.Frame; frame++ {
		frames.Passes = append(frames.Passes, plan.Pass{Frame: frame, Inputs: c.Inputs.Frame(frame), New: true})
	}
	load := func(parts [][]byte) error {
		_, err := p.Do(ctx, protocol.Request{SkipTo: &protocol.SkipTo{Tick: c.Since, Parts: parts}})
		return err
	}
	sure = true
	for n, start := 1, byte(0); n <= mostReplays && len(left) > 0; n++ {
		start += byte(n * startsApart)
		marked := cloneParts(before)
		for _, b := range left {
			marked[b.part][b.at] = start
		}
		var reply *protocol.Reply
		if err = load(marked); err == nil {
			_, err = p.Trace(ctx, protocol.Trace{Serial: true, Watch: engine.Watch{Look: engine.LookNone, Mute: true}, Rehearsal: &protocol.Rehearsal{Plan: frames}})
		}
		if err == nil {
			reply, err = p.Trace(ctx, protocol.Trace{Peek: &engine.Probe{NoDump: true}})
		}
		if err != nil {
			return false, false, err
		}
		after := c.StateOf(p, reply.Inspection.Parts)
		if !sameSizes(c.A, after) {
			left, sure = nil, false
		}
		var still []candidate
		for _, b := range left {
			added := b.in(after) - start
			slip, changed := int8(added-b.added), b.changed || added != 0
			if (n == 1 || -wobble <= slip && slip <= wobble) && (changed || n < idleReplays) {
				still = append(still, candidate{b.place, added, changed})
			}
		}
		left = still
	}
	return len(left) > 0, sure, load(before)
}

func cloneParts(parts [][]byte) [][]byte {
	cloned := make([][]byte, len(parts))
	for i, part := range parts {
		cloned[i] = bytes.Clone(part)
	}
	return cloned
}
