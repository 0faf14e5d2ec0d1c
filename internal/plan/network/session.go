package network

import (
	"slices"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// Session is what passed between a client and its server. That does not depend
// on the game; what the client had to correct does, and Plan works it out.
type Session struct {
	// Ticks is fewer than the match's after a disconnect.
	Ticks int
	// Applied holds the inputs that the server ran with.
	Applied plan.Inputs

	client *client
}

// Connect plays a match between a client, which owns player 1, and a server.
func Connect(m Match) *Session {
	s := newServer(&m)
	c := newClient(&m, s)
	for connected := true; connected && (c.playing() || s.buffer.next < m.Ticks); {
		if s.next < c.next {
			s.wake()
		} else {
			connected = c.wake()
		}
	}
	for s.buffer.next < m.Ticks { // without its client
		s.runFrame()
	}
	return &Session{Ticks: len(c.knownByTick), Applied: s.applied, client: c}
}

// outcome is all but the plans and the corrections.
func (s *Session) outcome() Outcome {
	c, server := s.client, s.client.server
	fills, underruns := server.fills[:s.Ticks], server.underruns[:s.Ticks]
	o := Outcome{
		Network: result.Network{
			Mode: result.NetClient, Duration: int64(c.ended), Packets: server.outbox.counts,
			Client: &result.Client{
				Lead: c.Spec.Lead, Buffer: c.Spec.Buffer, Fill: result.Summarize(fills), LateInputs: server.late, Overruns: server.overruns,
				Resyncs: c.resyncs, CatchUpTicks: c.catchUpTicks, Adaptive: c.Spec.Adaptive, ServerPeriod: int64(server.period),
				SendPeriod: result.Summarize(slices.DeleteFunc(slices.Clone(c.periods), func(period int64) bool { return period == 0 })),
			},
		},
		Columns: []result.Column{
			{Name: result.ColumnPauses, Values: c.pauses},
			{Name: result.ColumnBufferFill, Values: fills},
			{Name: result.ColumnUnderrun, Values: underruns},
			{Name: result.ColumnSendPeriod, Values: c.periods},
		},
	}
	c.countPauses(&o)
	for _, underrun := range underruns {
		o.Network.Client.Underruns += int(underrun)
	}
	return o
}
