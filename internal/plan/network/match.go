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

// pacing is a machine's progress through the match, and the periods in which it
// stood still because its window was full.
type pacing struct {
	*Match
	period time.Duration
	// frame is its next frame. It goes on counting after the last one, so that
	// the other machine meets a match that is still under way.
	frame  int
	next   time.Duration   // when it next wakes
	paused int             // periods since its last frame
	pauses []int64         // by tick
	recent []time.Duration // when it paused, within the spec's Disconnect
}

func (p *pacing) playing() bool { return p.frame < p.Ticks }

// room is how many more frames it could predict after its next, if those before
// known are final. Below 0, it must pause.
func (p *pacing) room(known int) int { return p.Window - (p.frame + 1 - known) }

// pause stands still for a period, and reports whether the machine stays
// connected. It does not once it has paused for half of the spec's Disconnect.
func (p *pacing) pause(now time.Duration) bool {
	p.paused, p.next, p.recent = p.paused+1, now+p.period, append(p.recent, now)
	for now-p.recent[0] >= p.Spec.Disconnect {
		p.recent = p.recent[1:]
	}
	return now < p.Spec.Disconnect || time.Duration(len(p.recent))*p.period < p.Spec.Disconnect/2
}

// countPauses fills in how o's match ended, and how long it stood still.
func (p *pacing) countPauses(o *Outcome) {
	n := &o.Network
	if p.playing() {
		n.Disconnected, n.Duration = true, int64(p.next)
		o.Pauses, n.LongestPause = p.paused, p.paused
	}
	for _, paused := range p.pauses {
		o.Pauses, n.LongestPause = o.Pauses+int(paused), max(n.LongestPause, int(paused))
	}
}
