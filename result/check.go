package result

import "sort"

// Check is the verdict on one budget.
type Check struct {
	// Name is the budget's key in the config file, such as "tick.max".
	Name     string  `json:"name"`
	Unit     string  `json:"unit"` // "ns", "bytes" or "count"
	Limit    int64   `json:"limit"`
	Measured int64   `json:"measured"`
	Verdict  Verdict `json:"verdict"`
	Reason   string  `json:"reason"`
	// Estimate is set if the machine was busy, and the verdict rests on what the
	// figure would be with free cores. Reason says so.
	Estimate int64 `json:"estimate,omitempty"`
	// Evidence is that of a failed budget. One on the longest tick has none if the
	// game has incidents, which are its evidence.
	Evidence *Evidence `json:"evidence,omitempty"`
}

// Replay is the evidence from running the same plans in a fresh process.
type Replay struct {
	Ticks int `json:"ticks"` // replayed, from tick 0
	// Stretches, if set, are the only ticks that it timed, in order. It reached them by a
	// shortcut, and its other ticks are zero.
	Stretches []TickRange `json:"stretches,omitempty"`

	Tick  Stats `json:"tick_ns"`
	Over  []int `json:"over"` // the ticks over the tick budget
	Noise Noise `json:"noise"`
	// Loose says that the replay's estimates may be much too long, because the game
	// sleeps, takes locks or works on threads of its own.
	Loose bool `json:"loose,omitempty"`

	// Series and Columns are as in a Result, and stored in a file of their own.
	Series  []Tick   `json:"-"`
	Columns []Column `json:"-"`
}

// TickRange is the ticks from From up to, but not including, To.
type TickRange struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Timed reports whether the replay has a time for a tick.
func (r *Replay) Timed(tick int) bool {
	if r.Stretches == nil {
		return tick < max(r.Ticks, len(r.Series))
	}
	i := sort.Search(len(r.Stretches), func(i int) bool { return tick < r.Stretches[i].To })
	return i < len(r.Stretches) && r.Stretches[i].From <= tick
}

// Noise is the evidence that a machine was busy with other work.
type Noise struct {
	// Known is false where the system does not report run-queue delay.
	Known bool `json:"known"`
	// RunQueue is the time that the game's threads waited for a core, and
	// Steal the time that the hypervisor kept the cores, each as a share of
	// the run's length.
	RunQueue float64 `json:"run_queue"`
	Steal    float64 `json:"steal"`
	// Throttled is the time for which a CPU quota stopped the game, as such a
	// share. It counts in RunQueue too.
	Throttled float64 `json:"throttled,omitempty"`
	// Contended is set when RunQueue or Steal is large enough to distort timings.
	Contended bool `json:"contended"`
}
