// Package tracing answers the requests that play a game untimed, to look at its state.
package tracing

import (
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// Game is an engine at a place in its plans.
type Game struct {
	Engine   *engine.Engine
	Cursor   *plan.Cursor
	Ticks    int // of the plans
	Position *flight.Position
	// FillStack is nil for a game that does not run on this thread's C stack.
	FillStack func(byte)
	// Played, if set, is called after each tick.
	Played func() error
}

// Trace answers that request.
func (g Game) Trace(t *protocol.Trace, reply *protocol.Reply) (err error) {
	var orderOf func(frame int) []order.Call
	if layout := g.Engine.Layout(); t.Shuffle != 0 {
		orderOf = func(frame int) []order.Call { return order.Shuffled(layout, t.Shuffle, frame) }
	} else if t.Serial {
		declared := order.Declared(layout)
		orderOf = func(int) []order.Call { return declared }
	}
	g.Engine.Wake()
	g.Engine.SetWatch(t.Watch)
	defer g.Engine.SetWatch(engine.Watch{})
	if t.Peek != nil {
		if t.FillStack != 0 && g.FillStack != nil {
			g.FillStack(t.FillStack)
		}
		reply.Inspection, err = g.Engine.Peek(*t.Peek)
		return err
	}
	if t.Rehearsal != nil {
		return g.rehearse(t.Rehearsal, orderOf, reply)
	}
	for to := min(t.To, g.Ticks+1); g.Cursor.Tick < to && err == nil; {
		g.Position.Tick = int64(g.Cursor.Tick)
		p := g.Cursor.Next()
		var probe *engine.Probe
		if g.Cursor.Tick == to {
			probe = t.Probe
		}
		reply.Sums, reply.Inspection, err = g.Engine.Trace(p, orderOf, probe, reply.Sums)
		if err == nil && g.Played != nil {
			err = g.Played()
		}
		if t.Effects {
			reply.Asked = append(reply.Asked, g.Engine.AskedEffects())
		}
	}
	reply.Footprint, reply.HasEffects = g.Engine.Footprint(), g.Engine.HasEffects()
	return err
}

// SkipTo answers that request.
func (g Game) SkipTo(a *protocol.SkipTo, reply *protocol.Reply) (err error) {
	for g.Cursor.Tick < min(a.Tick, g.Ticks) {
		g.Cursor.Next()
	}
	g.Position.Tick = int64(a.Tick)
	if err := g.Engine.LoadState(a.Tick, a.Parts); err != nil {
		return err
	}
	reply.Checksum, err = g.Engine.Checksum()
	return err
}

func (g Game) rehearse(r *protocol.Rehearsal, orderOf func(frame int) []order.Call, reply *protocol.Reply) (err error) {
	p := r.Plan
	end := p.Passes[len(p.Passes)-1].Frame + 1
	var before *engine.Inspection
	var last *engine.Probe
	g.Position.Tick = int64(end - 1)
	if r.Compare {
		g.Position.Tick, last = int64(end), &engine.Probe{Step: len(p.Passes), State: true}
		look := plan.Plan{Restore: end, Keep: true, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmFrom}
		if _, before, err = g.Engine.Trace(&look, nil, &engine.Probe{State: true}, nil); err != nil {
			return err
		}
	}
	sums, after, err := g.Engine.Trace(p, orderOf, last, nil)
	if err != nil {
		return err
	}
	reply.Sums = sums[len(sums)-len(p.Passes):]
	if !r.Compare {
		return nil
	}
	reply.Inspection = &engine.Inspection{Dump: []byte(protocol.FieldOf(before.Dump, r.Field) + "\n" + protocol.FieldOf(after.Dump, r.Field))}
	for i, part := range after.Parts {
		if !g.Engine.Layout().Parts[i].Cosmetic {
			reply.Inspection.Parts = append(reply.Inspection.Parts, ChangedBytes(before.Parts[i], part))
		}
	}
	return nil
}

// ChangedBytes returns the bytes of b that differ from a's, and those that only
// one of them has.
func ChangedBytes(a, b []byte) (changed []byte) {
	shared := min(len(a), len(b))
	for i := range shared {
		if a[i] != b[i] {
			changed = append(changed, b[i])
		}
	}
	return append(append(changed, a[shared:]...), b[shared:]...)
}
