package budget

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/result"
)

// Quorum is the fewest runs, the measured one included, that can confirm a
// breach. Two could have met a hiccup in the same tick.
const Quorum = 3

const (
	// Beyond the quorum, a time is confirmed by confirmingRuns runs, or by
	// confirmingThirds thirds of them if that is more. So neither one lucky
	// replay nor a breach in every other run decides.
	confirmingRuns, confirmingThirds = Quorum + 1, 2
	// A time stays in doubt while doubtingRuns runs reach it, so one lucky
	// replay clears nothing. With more runs it takes all but that many, up to Quorum.
	doubtingRuns = 2
	// contendedShare is the part of a time that counts on a busy machine, where
	// shared caches and cores slow a thread down even while it runs.
	contendedShare = 0.8
	// A task or other piece of at most smallShare of its tick seldom meets any of
	// a quiet machine's run-queue delay, which may well be longer than the piece.
	smallShare = 0.05
	// A CPU quota is named as the cause of a doubt from throttledShare of the delay. That is
	// low, since a delay is summed over the threads, and throttling is counted once.
	throttledShare = 0.25
	// gcRisk bounds the chance that hiccups merely fell in collections. That
	// test has no power if the collector works in over busyGCShare of the ticks:
	// then one tick in busyGCOneIn must be over, on a quiet machine.
	gcRisk, busyGCShare, busyGCOneIn = 0.001, 0.9, 20
)

// Evidence is one quantity, tick by tick, in a measured run and its replays.
//
// It tells what the game costs from what the machine added. A tick's net time
// in a run is its time less the wait for a core, and somewhat less again on a
// contended machine. From those come two bounds: the game surely costs the low
// one, and cannot be blamed for more than the high one. A budget between them
// is inconclusive, unless the replays' estimates for free cores decide it.
type Evidence struct {
	runs  []timedRun // the measured one first
	floor []int64    // if set, caps the low bound
	// estimates are the quantity as it would be with free cores, in the replays that say.
	estimates estimates
}

// timedRun is one process's values of a quantity. A replay may stop early.
type timedRun struct {
	values []int64
	timed  []bool // by tick, if it timed only some stretches
	noise  result.Noise
	series []result.Tick
	// sparesSmall leaves small pieces their whole time, unless the run was contended.
	sparesSmall bool
}

func (r timedRun) raw(tick int) int64       { return r.values[tick] }
func (r timedRun) collecting(tick int) bool { return r.series[tick].GC }

// net is a tick's value less all that the machine is known to have added.
func (r timedRun) net(tick int) int64 {
	if r.sparesSmall && !r.noise.Contended && float64(r.values[tick]) <= smallShare*float64(r.series[tick].Total) {
		return r.values[tick]
	}
	value := max(0, r.values[tick]-r.series[tick].RunQueue)
	if r.noise.Contended {
		return int64(float64(value) * contendedShare)
	}
	return value
}

// EvidenceOf gathers a quantity, named as in [Budget], from res. If res lacks
// it, the evidence has no runs, and only [Evidence.RunsTo] may be called.
func EvidenceOf(res *result.Result, quantity string) (e Evidence) {
	values, found := valuesOf(quantity, res.Series, res.Columns)
	if !found {
		return e
	}
	e.runs = []timedRun{{values: values, noise: res.Noise, series: res.Series}}
	e.estimates = estimatesOf(res, quantity)
	for _, replay := range res.Replays {
		if replay.Stretches != nil {
			if quantity == Tick {
				e.runs = append(e.runs, shortRun(replay))
			}
		} else if values, found := valuesOf(quantity, replay.Series, replay.Columns); found {
			e.runs = append(e.runs, timedRun{values: values, noise: replay.Noise, series: replay.Series})
		} else if strings.HasPrefix(quantity, "zone.") { // it never opened in this replay
			e.runs = append(e.runs, timedRun{values: make([]int64, len(replay.Series)), noise: replay.Noise, series: replay.Series})
		}
	}
	// The floor leaves out any cost that moves from step to step, a real
	// collection too, so it is used only where net times cannot be trusted.
	if quantity == Tick && slices.ContainsFunc(e.runs, func(r timedRun) bool { return r.noise.Contended || !r.noise.Known }) {
		e.floor, _ = valuesOf(Floor, res.Series, res.Columns)
	}
	return e
}

func shortRun(replay result.Replay) timedRun {
	r := timedRun{values: make([]int64, replay.Ticks), timed: make([]bool, replay.Ticks), noise: replay.Noise, series: make([]result.Tick, replay.Ticks)}
	for tick := range r.series {
		r.series[tick], r.timed[tick] = replay.At(tick)
		r.values[tick] = r.series[tick].Total
	}
	return r
}

var tickFields = map[string]func(*result.Tick) int64{
	Tick:          func(t *result.Tick) int64 { return t.Total },
	Restore:       func(t *result.Tick) int64 { return t.Restore },
	Save:          func(t *result.Tick) int64 { return t.Save },
	CriticalPath:  func(t *result.Tick) int64 { return t.CriticalPath },
	SnapshotBytes: func(t *result.Tick) int64 { return t.SnapshotBytes },
}

func valuesOf(quantity string, series []result.Tick, columns []result.Column) ([]int64, bool) {
	if field := tickFields[quantity]; field != nil {
		return byTick(len(series), func(tick int) int64 { return field(&series[tick]) }), true
	}
	if i := slices.IndexFunc(columns, func(c result.Column) bool { return c.Name == quantity }); i >= 0 {
		return columns[i].Values, true
	}
	return nil, false
}

func byTick(ticks int, value func(tick int) int64) []int64 {
	values := make([]int64, ticks)
	for tick := range values {
		values[tick] = value(tick)
	}
	return values
}

// across lists a tick's value in each run that reaches it, in rising order.
func (e Evidence) across(tick int, value func(timedRun, int) int64) []int64 {
	values := make([]int64, 0, len(e.runs))
	for _, r := range e.runs {
		if tick < len(r.values) && (r.timed == nil || r.timed[tick]) {
			values = append(values, value(r, tick))
		}
	}
	slices.Sort(values)
	return values
}

// runsTo lists the runs that timed all of the first so many ticks.
func (e Evidence) runsTo(ticks int) []timedRun {
	return slices.DeleteFunc(slices.Clone(e.runs), func(r timedRun) bool { return len(r.values) < ticks || r.timed != nil })
}

func (e Evidence) ticks() int { return len(e.runs[0].values) }

func (e Evidence) contended() bool {
	return slices.ContainsFunc(e.runs, func(r timedRun) bool { return r.noise.Contended })
}

// throttledOver reports whether a CPU quota is much of what delayed the values over limit.
func (e Evidence) throttledOver(limit int64) bool {
	var throttled, waited int64
	for _, r := range e.runs {
		for tick, value := range r.values {
			if value > limit {
				throttled, waited = throttled+r.series[tick].Throttled, waited+r.series[tick].RunQueue
			}
		}
	}
	return float64(throttled) > throttledShare*float64(waited)
}

// RunsTo counts the runs that timed all of the first so many ticks, the measured one included.
func (e Evidence) RunsTo(ticks int) int { return len(e.runsTo(ticks)) }

// Best is the least that a tick took in any run, with nothing taken off.
func (e Evidence) Best(tick int) int64 { return e.across(tick, timedRun.raw)[0] }

// low is the low bound of each tick: the net time that enough runs reached to
// confirm it. It is 0 where there is no quorum.
func (e Evidence) low() []int64 {
	return byTick(e.ticks(), func(tick int) int64 {
		net := e.across(tick, timedRun.net)
		n := len(net)
		if n < Quorum {
			return 0
		}
		low := net[n-max(min(n, confirmingRuns), n*confirmingThirds/3)]
		if e.floor != nil {
			return min(low, e.floor[tick])
		}
		return low
	})
}

// Reproduced is, for each tick, the time that came back in all of three or four
// runs, or in four of five or six, less the wait for a core. It is 0 where fewer
// than [Quorum] runs reach. It is the low bound without the discount for a
// contended machine, so it may be too close to a budget to fail on. Where the
// replays' estimates for free cores prove more, it is that.
func (e Evidence) Reproduced() []int64 {
	e.runs = slices.Clone(e.runs)
	for i := range e.runs {
		e.runs[i].noise.Contended = false
	}
	low := e.low()
	for tick, estimated := range e.estimates.low() {
		low[tick] = max(low[tick], estimated)
	}
	return low
}

// High is the high bound of each tick: its best time or, if that is more, the
// net time that came back in two of up to four runs, or in three of more.
func (e Evidence) High() []int64 {
	return byTick(e.ticks(), func(tick int) int64 {
		net := e.across(tick, timedRun.net)
		if n := len(net); n >= doubtingRuns {
			return max(e.Best(tick), net[n-min(max(doubtingRuns, n-doubtingRuns), Quorum)])
		}
		return e.Best(tick)
	})
}

// RecurringGC reports whether the garbage collector takes net times over limit
// in every whole run, though perhaps in other ticks, and more often than chance
// allows. It takes [Quorum] whole runs.
func (e Evidence) RecurringGC(limit int64) bool { return e.recurringGC(limit, timedRun.net) }

func (e Evidence) recurringGC(limit int64, value func(timedRun, int) int64) bool {
	whole := e.runsTo(e.ticks())
	var ticks, collecting, over, both float64
	for _, r := range whole {
		before := both
		ticks += float64(len(r.values))
		for tick := range r.values {
			isOver := value(r, tick) > limit
			if isOver {
				over++
			}
			if r.collecting(tick) {
				collecting++
			}
			if isOver && r.collecting(tick) {
				both++
			}
		}
		if both == before || len(whole) < Quorum {
			return false
		}
	}
	if collecting/ticks > busyGCShare {
		return both >= ticks/busyGCOneIn && !e.contended()
	}
	return distuv.Binomial{N: over, P: collecting / ticks}.Survival(both-1) < gcRisk
}
