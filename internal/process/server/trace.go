package server

import (
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

func (s *server) trace(t *protocol.Trace, reply *protocol.Reply) (err error) {
	var orderOf func(frame int) []order.Call
	if layout := s.engine.Layout(); t.Shuffle != 0 {
		orderOf = func(frame int) []order.Call { return order.Shuffled(layout, t.Shuffle, frame) }
	} else if t.Serial {
		declared := order.Declared(layout)
		orderOf = func(int) []order.Call { return declared }
	}
	s.engine.Wake()
	if t.Rehearsal != nil {
		return s.rehearse(t.Rehearsal, orderOf, reply)
	}
	for to := min(t.To, s.plans.Ticks+1); s.cursor.Tick < to && err == nil; {
		if err := s.next(false); err != nil {
			return err
		}
		var probe *engine.Probe
		if s.cursor.Tick == to {
			probe = t.Probe
		}
		reply.Sums, reply.Inspection, err = s.engine.Trace(s.plan, orderOf, probe, reply.Sums)
	}
	reply.Footprint = s.engine.Footprint()
	return err
}

func (s *server) skipTo(a *protocol.SkipTo, reply *protocol.Reply) (err error) {
	for s.cursor.Tick < min(a.Tick, s.plans.Ticks) {
		s.cursor.Next()
	}
	s.recorder.Position().Tick = int64(a.Tick)
	if err := s.engine.LoadState(a.Tick, a.Parts); err != nil {
		return err
	}
	reply.Checksum, err = s.engine.Checksum()
	return err
}

func (s *server) rehearse(r *protocol.Rehearsal, orderOf func(frame int) []order.Call, reply *protocol.Reply) (err error) {
	p := r.Plan
	end := p.Passes[len(p.Passes)-1].Frame + 1
	var before *engine.Inspection
	var last *engine.Probe
	s.recorder.Position().Tick = int64(end - 1)
	if r.Compare {
		s.recorder.Position().Tick, last = int64(end), &engine.Probe{Step: len(p.Passes), State: true}
		look := plan.Plan{Restore: end, Keep: true, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmFrom}
		if _, before, err = s.engine.Trace(&look, nil, &engine.Probe{State: true}, nil); err != nil {
			return err
		}
	}
	sums, after, err := s.engine.Trace(p, orderOf, last, nil)
	if err != nil {
		return err
	}
	reply.Sums = sums[len(sums)-len(p.Passes):]
	if !r.Compare {
		return nil
	}
	reply.Inspection = &engine.Inspection{Dump: []byte(protocol.FieldOf(before.Dump, r.Field) + "\n" + protocol.FieldOf(after.Dump, r.Field))}
	for i, part := range after.Parts {
		if !s.engine.Layout().Parts[i].Cosmetic {
			reply.Inspection.Parts = append(reply.Inspection.Parts, changedBytes(before.Parts[i], part))
		}
	}
	return nil
}

// changedBytes returns the bytes of b that differ from a's, and those that only
// one of them has.
func changedBytes(a, b []byte) (changed []byte) {
	shared := min(len(a), len(b))
	for i := range shared {
		if a[i] != b[i] {
			changed = append(changed, b[i])
		}
	}
	return append(append(changed, a[shared:]...), b[shared:]...)
}
