package job

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

const (
	// LeadTicks roll back in full before the first that matters, so that the caches, the
	// snapshots' memory and the scheduler's costs are as they were in the match.
	LeadTicks = 3
	// GrownShare of their measured time is the least that ticks take after a shortcut, unless they
	// owe much to the match's history, such as a grown cache. A machine's speed drifts by less.
	GrownShare = 0.6
	// A shortcut is taken if it saves leastSaving and a third of the time. A process takes
	// some of that to start, and the whole history is the better evidence.
	leastSaving = 400 * time.Millisecond
	// A checkpoint lies checkpointSlack frames earlier than it must, to serve for the
	// ordinary tick before a stretch too.
	checkpointSlack = 4
	// A checkpoint is worth its save, its copies and its load if it skips leastSkipped frames.
	leastSkipped = 20
)

// Checkpoint is the state before a frame, from a run with no rollback.
type Checkpoint struct {
	Frame int
	Parts [][]byte
}

// Route is a quick way to some stretches of a measured match. Its process plays straight up
// to each, from a checkpoint if there is one.
type Route struct {
	m         Measured
	stretches []plan.Stretch
	settled   []int // frames, by tick
}

// RouteTo plans a way to stretches, which are in order.
func (m Measured) RouteTo(stretches ...plan.Stretch) Route {
	return Route{m, stretches, m.Process.Plans.Settled()}
}

// CheckpointFrames lists the frames before which a checkpoint would shorten the route.
func (r Route) CheckpointFrames() (frames []int) {
	reached := 0
	for _, s := range r.stretches {
		if frame := r.settled[s.From] - 1 - checkpointSlack; frame-reached >= leastSkipped {
			frames = append(frames, frame)
		}
		reached = s.To
	}
	return frames
}

// jump returns the latest checkpoint that leads from one tick to another.
func (r Route) jump(from, to int) (_ Checkpoint, found bool) {
	for _, c := range slices.Backward(r.m.Checkpoints) {
		// The snapshots that are loaded later must be saved by passes that follow it.
		if from < c.Frame && c.Frame < r.settled[to] {
			return c, true
		}
	}
	return Checkpoint{}, false
}

// Beats reports whether the route is much quicker than playing the ticks from one up to another.
func (r Route) Beats(from, to int) bool {
	series, at := r.m.Figures.Series, 0
	var cost int64
	for _, s := range r.stretches {
		if c, found := r.jump(at, s.From); found {
			at = c.Frame
		}
		for _, t := range series[at:s.From] {
			cost += t.Render + t.Confirm + t.Save/int64(t.Depth+1)
		}
		cost, at = cost+r.m.TimeOf(s.From, s.To), s.To
	}
	whole := r.m.TimeOf(from, to)
	return whole-cost >= max(int64(leastSaving), whole/3)
}

// TimeOf is how long it takes to play the ticks from one up to another again.
func (m Measured) TimeOf(from, to int) (sum int64) {
	var period int64
	if s := m.Figures.Settings; s.Paced {
		period = int64(float64(time.Second) / s.Rate)
	}
	for _, t := range m.Figures.Series[from:to] {
		sum += max(t.Total, period)
	}
	return sum
}

// Process says how to start the route's process.
func (r Route) Process() process.Options {
	o := r.m.Process
	o.Plans = o.Plans.Only(r.stretches...)
	return o
}

// Approach brings the route's process to a stretch, and returns the ticks that it played for that.
func (r Route) Approach(ctx context.Context, p *process.Session, s plan.Stretch) (played plan.Stretch, err error) {
	if c, found := r.jump(p.Next, s.From); found {
		if _, err := p.Do(ctx, protocol.Request{SkipTo: &protocol.SkipTo{Tick: c.Frame, Parts: c.Parts}}); err != nil {
			return played, err
		}
	}
	played = plan.Stretch{From: p.Next, To: s.From}
	_, err = p.Play(ctx, protocol.Play{To: s.From})
	return played, err
}

// Check returns an error unless a reply's checksum is that of the last tick played.
func (r Route) Check(reply *protocol.Reply) error {
	if reply.Checksum != r.m.Figures.Series[reply.Next-1].Checksum {
		return errors.New("the shortcut leads to another state")
	}
	return nil
}

// NeedsHistory reports whether a tick's cost may depend on all the work before it. That is
// so with a JIT, and once a slow tick has needed whole replays to come back.
func (m Measured) NeedsHistory() bool {
	return m.JIT || slices.ContainsFunc(m.Figures.Replays, func(r result.Replay) bool { return r.Stretches == nil && len(r.Over) > 0 })
}
