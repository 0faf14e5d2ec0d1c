package diagnose

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// cutShort brings a fresh process to a tick by a shortcut, if that is much quicker than playing
// on and is seen to lead to the same work. One that fails leaves the seeker with no process.
func (s *seeker) cutShort(ctx context.Context, tick int) {
	at := 0
	if s.session != nil && s.session.Next <= tick {
		at = s.session.Next
	}
	if !s.quick || s.NeedsHistory() || tick-at <= job.LeadTicks {
		return
	}
	lead := plan.Stretch{From: tick - job.LeadTicks, To: tick}
	route := s.RouteTo(lead)
	if !route.Beats(at, tick) {
		return
	}
	o := route.Process()
	o.Game.Profiled = true
	s.close() // two games may not fit side by side
	p, err := o.Start(ctx)
	if err == nil {
		_, err = route.Approach(ctx, p, lead)
	}
	var reply *protocol.Reply
	if err == nil {
		reply, err = p.Play(ctx, protocol.Play{To: tick, Times: true})
	}
	if err == nil && route.Check(reply) == nil && !s.lacksHistory(lead, reply.Times) {
		s.session = p
		return
	}
	p.Discard()
	s.quick = false // the long way meets any fault of the game's again
}

// lacksHistory reports whether the ticks before a loop are much quicker than they were, though
// no short replay has shown that a shortcut will do.
func (s *seeker) lacksHistory(lead plan.Stretch, times []protocol.Times) bool {
	if slices.ContainsFunc(s.Figures.Replays, func(r result.Replay) bool {
		_, timed := r.At(lead.To)
		return timed && r.Stretches != nil
	}) {
		return false
	}
	for i, t := range times {
		if measured := s.Figures.Series[lead.From+i]; float64(t.Tick) >= job.GrownShare*float64(measured.Total-measured.RunQueue) {
			return false
		}
	}
	return true
}
