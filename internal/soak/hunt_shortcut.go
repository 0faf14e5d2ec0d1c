package soak

import (
	"context"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

const (
	// A lead-in is worth a shortcut if it may take longer than slowLeadIn.
	slowLeadIn = 300 * time.Millisecond
	// The shortcut ends settlingFrames before the match, so that what a load leaves to be
	// rebuilt is not timed.
	settlingFrames = 10
)

func (m match) hasSlowLeadIn() bool {
	return time.Duration(float64(m.untimed()-settlingFrames)*m.pace) > slowLeadIn
}

// shortcut returns a start from a saved state that spares each process most of m's lead-in.
// Confirming and profiling a spike takes a dozen processes, and the way to a pile-up is slow. It
// is zero unless the state is seen to give the very same match.
func shortcut(ctx context.Context, j job.Job, m match) plan.Start {
	skipped := m.untimed() - settlingFrames
	if !m.hasSlowLeadIn() || j.Settings.Inputs == "" {
		return plan.Start{}
	}
	o, rest := j.Process(), m.inputs.From(skipped)
	o.From, o.Plans = m.start, plan.Straight(m.inputs, m.frames)
	var (
		state *plan.State
		want  []uint64
	)
	err := o.With(ctx, func(p *process.Session) error {
		if slices.Contains(p.Layout.Abilities, "slots") {
			return plan.ErrNoBytes
		}
		reply, err := p.Trace(ctx, protocol.Trace{To: skipped, Watch: engine.Watch{Look: engine.LookNone}, Probe: &engine.Probe{State: true, NoDump: true}})
		if err != nil {
			return err
		}
		state = plan.StateOf("", reply.Inspection.Parts)
		if reply, err = p.Trace(ctx, protocol.Trace{To: m.frames}); err == nil {
			want = reply.Sums
		}
		return err
	})
	if err != nil {
		return plan.Start{} // the attempt meets it again
	}
	start, same := plan.Start{Frame: m.start.Origin() + skipped, State: state}, false
	o.From, o.Plans = start, plan.Straight(rest, m.frames-skipped)
	err = o.With(ctx, func(p *process.Session) error {
		reply, err := p.Trace(ctx, protocol.Trace{To: o.Plans.Ticks})
		same = err == nil && slices.Equal(reply.Sums, want)
		return err
	})
	if err != nil || !same {
		return plan.Start{}
	}
	start.LeadIn = plan.Straight(rest, settlingFrames)
	return start
}

// hasLoneSpike reports whether a tick is over budget while its neighbours are not. That may be a
// cost of the first use, which the whole lead-in would have paid.
func hasLoneSpike(res *result.Result) bool {
	if res.Settings.Budget == 0 || isSteady(res) {
		return false
	}
	times := leastTimes(res)
	over := func(tick int) bool { return tick >= 0 && tick < len(times) && times[tick] > res.Settings.Budget }
	for tick := range times {
		if over(tick) && !over(tick-1) && !over(tick+1) {
			return true
		}
	}
	return false
}
