package child

import (
	"context"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/order"
)

// Trace runs the ticks before To, untimed, and brings the checksum after every
// restore and pass. The settling plan counts as one more tick.
type Trace struct {
	To int `json:"to"`
	// Serial runs the tasks on one thread: as declared or, with a seed in
	// Shuffle, in another legal order in every frame.
	Serial  bool   `json:"serial,omitempty"`
	Shuffle uint64 `json:"shuffle,omitempty"`
	// Probe looks into the last of the ticks.
	Probe *engine.Probe `json:"probe,omitempty"`
	// Rehearsal, if set, runs in place of any ticks.
	Rehearsal *rehearsal `json:"rehearsal,omitempty"`
}

// adoption skips to a tick, and loads the state that another process had there.
type adoption struct {
	Tick  int      `json:"tick"`
	Parts [][]byte `json:"parts"`
}

// Trace runs ticks for their checksums.
func (p *Process) Trace(ctx context.Context, t Trace) (*Reply, error) {
	return p.call(ctx, request{Trace: &t})
}

// Adopt has a straight run go on from the state before a tick, and returns the
// checksum of what it loaded.
func (p *Process) Adopt(ctx context.Context, tick int, parts [][]byte) (uint64, error) {
	reply, err := p.call(ctx, request{Adopt: &adoption{tick, parts}})
	if err != nil {
		return 0, err
	}
	return reply.Checksum, nil
}

func (s *session) trace(t *Trace, reply *Reply) (err error) {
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

func (s *session) adopt(a *adoption, reply *Reply) (err error) {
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
