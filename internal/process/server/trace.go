package server

import (
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/order"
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
