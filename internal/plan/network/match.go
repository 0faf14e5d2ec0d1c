package network

import (
	"time"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// Match is a game to play over a network.
type Match struct {
	Spec   *Spec
	Seed   uint64
	Inputs plan.Inputs // the true ones
	Ticks  int
	Rate   float64
	Window int // the deepest rollback
	Saving plan.Saving
	// Cost, if set, is how long a side takes over a tick. Side 0 is the
	// measured one.
	Cost func(side int, p *plan.Plan) time.Duration
}

// Outcome is a match as one side played it. After a disconnect its plans are
// fewer than the match's ticks.
type Outcome struct {
	Plans   *plan.List
	Network result.Network // but for Depths and Forced, which are measured
	Pauses  int
	Columns []result.Column
}

// period is rounded up, so that a latency of whole frames does not count as one more.
func (m *Match) period() time.Duration { return time.Duration(float64(time.Second)/m.Rate) + 1 }

// quality decides when to disconnect: once the game has stood still for half
// of the spec's stretch of time.
type quality struct {
	stretch, period time.Duration
	pauses          []time.Duration // when the recent ones were
}

// tooLowAfterPause notes one period of standing still.
func (q *quality) tooLowAfterPause(now time.Duration) bool {
	q.pauses = append(q.pauses, now)
	for now-q.pauses[0] >= q.stretch {
		q.pauses = q.pauses[1:]
	}
	return now >= q.stretch && time.Duration(len(q.pauses))*q.period >= q.stretch/2
}
