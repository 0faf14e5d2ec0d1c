package inert

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// loadRepeats is how often each version is loaded, so that garbage does not come out the same
// by chance. A map of two entries does so seven times in eight, and gets up to mapRepeats.
const loadRepeats, mapRepeats = 4, 48

// fills are put on a library's stack before a save, in turn. Otherwise what a load left
// there could pass for bytes that it had taken in.
var fills = [...]byte{0x5a, 0xa5}

// loads is what one process saves: three times in a row, and then after each load of each version.
type loads struct {
	own, a, b    []State
	dumpA, dumpB []byte
}

func (l loads) sameSizes() bool {
	return !slices.ContainsFunc(slices.Concat(l.own, l.a, l.b), func(s State) bool { return !sameSizes(s, l.own[0]) })
}

// uninitialised returns all the bytes that the save takes from the stack, whether or not
// they have differed yet.
func (l loads) uninitialised() (spans []Span) {
	for _, s := range differ(l.own[1], l.own[2]).others {
		for at := (place{s.Part, s.From}); at.at < s.To; at.at++ {
			if at.in(l.own[1]) == fills[1] && at.in(l.own[2]) == fills[0] {
				spans = append(spans, Span{at.part, at.at, at.at + 1})
			}
		}
	}
	return spans
}

// takesIn reports whether what is saved after a load follows the version that was loaded.
func (l loads) takesIn(s Span) bool {
	return s.sameIn(l.a...) && s.sameIn(l.b...) && !s.sameIn(l.a[0], l.b[0])
}

// splitByLoad parts the bytes that a load takes in from their neighbours that it does not.
func (l loads) splitByLoad(spans []Span) (split []Span) {
	for _, s := range spans {
		taken := func(at int) bool { return l.takesIn(Span{s.Part, at, at + 1}) }
		for at := s.From + 1; at < s.To; at++ {
			if taken(at) != taken(at-1) {
				split, s.From = append(split, Span{s.Part, s.From, at}), at
			}
		}
		split = append(split, s)
	}
	return split
}

// keeps reports whether both versions of some spans always save back as they were loaded.
func (l loads) keeps(spans []Span, p Pair) bool {
	return l.sameSizes() && !slices.ContainsFunc(spans, func(s Span) bool {
		return !s.sameIn(l.a...) || !s.sameIn(l.a[0], p.A) || !s.sameIn(l.b...) || !s.sameIn(l.b[0], p.B)
	})
}

func (c *inquiry) loadBoth(ctx context.Context) (l loads, err error) {
	p, own, err := c.reach(ctx, c.Frame+1)
	if err != nil {
		return l, err
	}
	defer p.Discard()
	// save loads a version first, if there is one.
	save := func(version *State, into *[]State) (dump []byte) {
		if err == nil && version != nil {
			err = c.load(ctx, p, own.Parts, *version)
		}
		var reply *protocol.Reply
		if err == nil {
			reply, err = p.Trace(ctx, protocol.Trace{Peek: &engine.Probe{NoDump: len(*into) > 0}, FillStack: fills[len(*into)%len(fills)]})
		}
		if err != nil {
			return nil
		}
		*into = append(*into, c.StateOf(p, reply.Inspection.Parts))
		return reply.Inspection.Dump
	}
	l.own = []State{c.StateOf(p, own.Parts)}
	save(nil, &l.own)
	save(nil, &l.own)
	l.dumpA, l.dumpB = save(&c.A, &l.a), save(&c.B, &l.b)
	for range loadRepeats - 1 {
		save(&c.A, &l.a)
		save(&c.B, &l.b)
	}
	for n := loadRepeats; n < mapRepeats && err == nil && c.reordered && l.keeps(c.spans, c.Pair); n++ {
		l.a, l.b = l.a[:1], l.b[:1] // they are all alike, and may be large
		save(&c.A, &l.a)
		save(&c.B, &l.b)
	}
	return l, err
}

// errOtherSize stands for a version that cannot be laid over a process's own state.
var errOtherSize = &process.Crash{Crash: result.Crash{Message: "its snapshots differ in size from run to run"}}

// reach starts a process for so many frames, and plays up to the pair's. The match's inputs
// repeat if it is too short.
func (c *inquiry) reach(ctx context.Context, frames int) (*process.Session, *engine.Inspection, error) {
	inputs := plan.NewInputs(frames, c.Inputs.Players, c.Inputs.Size)
	for frame := range frames {
		copy(inputs.Frame(frame), c.Inputs.Frame(frame%c.Frames))
	}
	p, err := c.Start(ctx, plan.Straight(inputs, frames))
	if err != nil {
		return nil, nil, err
	}
	own, err := playTo(ctx, p, c.Frame+1)
	if err == nil && !sameSizes(c.A, c.StateOf(p, own.Parts)) {
		err = errOtherSize
	}
	if err != nil {
		p.Discard()
		return nil, nil, err
	}
	return p, own, nil
}

func playTo(ctx context.Context, p *process.Session, frames int) (*engine.Inspection, error) {
	reply, err := p.Trace(ctx, protocol.Trace{To: frames, Serial: true, Watch: engine.Watch{Look: engine.LookNone}, Probe: &engine.Probe{State: true, NoDump: true}})
	if err != nil {
		return nil, err
	}
	return reply.Inspection, nil
}

// load gives a process its own state with a version's bytes in the spans, so that its
// addresses stay its own. A map's entries move, so there all else is the version's.
func (c *inquiry) load(ctx context.Context, p *process.Session, own [][]byte, version State) error {
	parts, spans := cloneParts(own), c.spans
	if c.reordered {
		spans = differ(c.StateOf(p, own), version).others
	}
	for _, s := range spans {
		copy(s.of(parts), s.of(version.Parts))
	}
	_, err := p.Do(ctx, protocol.Request{SkipTo: &protocol.SkipTo{Tick: c.Frame + 1, Parts: parts}})
	return err
}
