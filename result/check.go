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
	// shortcut, and has no Series or Columns.
	Stretches []TimedStretch `json:"stretches,omitempty"`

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

// TimedStretch is the times of some ticks in a row, the first of which is From.
type TimedStretch struct {
	From     int     `json:"from"`
	Total    []int64 `json:"total_ns"`
	RunQueue []int64 `json:"run_queue_ns"`
}

// At returns a tick as the replay timed it, if it did. One of its Stretches has only Total and RunQueue.
func (r *Replay) At(tick int) (_ Tick, timed bool) {
	if tick >= 0 && tick < len(r.Series) {
		return r.Series[tick], true
	}
	i := sort.Search(len(r.Stretches), func(i int) bool { return tick < r.Stretches[i].From+len(r.Stretches[i].Total) })
	if i == len(r.Stretches) || tick < r.Stretches[i].From {
		return Tick{}, false
	}
	s := r.Stretches[i]
	return Tick{Total: s.Total[tick-s.From], RunQueue: s.RunQueue[tick-s.From]}, true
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
