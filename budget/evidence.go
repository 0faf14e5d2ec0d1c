package budget

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/result"
)

// The quantities that every result has. The rest are its columns.
const (
	Tick          = "tick"
	Restore       = "restore"
	Save          = "save"
	CriticalPath  = "critical_path"
	SnapshotBytes = "snapshot_bytes"
)

// The columns that only some results have.
const (
	Allocs     = "allocs"
	AllocBytes = "alloc_bytes"
	Floor      = "floor"
)

// Quorum is how many runs, the measured one included, must agree on a breach.
const Quorum = 3

// contendedShare is the part of a time that counts on a busy machine, where
// shared caches and cores slow a thread down even while it runs.
const contendedShare = 0.8

var fields = map[string]func(*result.Tick) int64{
	Tick:          func(t *result.Tick) int64 { return t.Total },
	Restore:       func(t *result.Tick) int64 { return t.Restore },
	Save:          func(t *result.Tick) int64 { return t.Save },
	CriticalPath:  func(t *result.Tick) int64 { return t.CriticalPath },
	SnapshotBytes: func(t *result.Tick) int64 { return t.SnapshotBytes },
}

// timedRun is one process's values of a quantity. A replay may stop early.
type timedRun struct {
	Values []int64
	Noise  result.Noise
	series []result.Tick
}

// unexcused is a tick's value less all that the machine is known to have added.
func (r timedRun) unexcused(tick int) int64 {
	value := max(0, r.Values[tick]-r.series[tick].RunQueue)
	if r.Noise.Contended {
		return int64(float64(value) * contendedShare)
	}
	return value
}

// collecting reports whether the garbage collector was at work in a tick.
func (r timedRun) collecting(tick int) bool { return r.series[tick].GC }

// Evidence is one quantity in the measured run, which comes first, and in its
// replays. It has no runs if the result lacks the quantity.
//
// It tells what the game costs from what the machine added, by two bounds for
// each tick. The game is surely to blame for the low one, and cannot be blamed
// for more than the high one. Where a budget lies between them, the answer is
// not known.
type Evidence struct {
	runs  []timedRun
	floor []int64
}

// EvidenceOf gathers a quantity from res.
func EvidenceOf(res *result.Result, name string) Evidence {
	var q Evidence
	add := func(series []result.Tick, columns []result.Column, noise result.Noise) {
		values, ok := valuesOf(name, series, columns)
		if !ok && len(q.runs) > 0 && strings.HasPrefix(name, "zone.") { // it never opened in this replay
			values, ok = make([]int64, len(series)), true
		}
		if ok {
			q.runs = append(q.runs, timedRun{values, noise, series})
		}
	}
	if add(res.Series, res.Columns, res.Noise); len(q.runs) == 0 {
		return q
	}
	for _, replay := range res.Replays {
		add(replay.Series, replay.Columns, replay.Noise)
	}
	// Steps' best times leave out what moves from step to step, a real
	// collection too, so they are a last resort.
	if name == Tick && slices.ContainsFunc(q.runs, func(r timedRun) bool { return r.Noise.Contended || !r.Noise.Known }) {
		q.floor, _ = valuesOf(Floor, res.Series, res.Columns)
	}
	return q
}

func valuesOf(name string, series []result.Tick, columns []result.Column) ([]int64, bool) {
	if field := fields[name]; field != nil {
		values := make([]int64, len(series))
		for i := range series {
			values[i] = field(&series[i])
		}
		return values, true
	}
	for _, c := range columns {
		if c.Name == name {
			return c.Values, true
		}
	}
	return nil, false
}

// unexcused lists a tick's unexcused values in the runs that reach it, in
// rising order.
func (q Evidence) unexcused(dst []int64, tick int) []int64 {
	for _, r := range q.runs {
		if tick < len(r.Values) {
			dst = append(dst, r.unexcused(tick))
		}
	}
	slices.Sort(dst)
	return dst
}

// RunsTo counts the runs of at least so many ticks.
func (q Evidence) RunsTo(ticks int) (runs int) {
	for _, r := range q.runs {
		if len(r.Values) >= ticks {
			runs++
		}
	}
	return runs
}

// Best is the least that a tick took in any run.
func (q Evidence) Best(tick int) int64 {
	best := q.runs[0].Values[tick]
	for _, r := range q.runs {
		if tick < len(r.Values) {
			best = min(best, r.Values[tick])
		}
	}
	return best
}

// low is, for each tick, what came back without excuse in all of three runs,
// or in four of five or six. It is 0 where too few runs reach.
func (q Evidence) low() []int64 {
	low := make([]int64, len(q.runs[0].Values))
	var values []int64
	for tick := range low {
		if values = q.unexcused(values[:0], tick); len(values) < Quorum {
			continue
		}
		low[tick] = values[len(values)-max(min(len(values), Quorum+1), len(values)*2/3)]
		if q.floor != nil {
			low[tick] = min(low[tick], q.floor[tick])
		}
	}
	return low
}

// Returning is low without the benefit of the doubt that a contended machine
// gets: what comes back, though it may be too close to fail a gate on.
func (q Evidence) Returning() []int64 {
	q.runs = slices.Clone(q.runs)
	for i := range q.runs {
		q.runs[i].Noise.Contended = false
	}
	return q.low()
}

// High is, for each tick, its best time, or more if more came back without
// excuse: in two runs of up to four, or in three of five or more. So one lucky
// replay clears nothing.
func (q Evidence) High() []int64 {
	high := make([]int64, len(q.runs[0].Values))
	var values []int64
	for tick := range high {
		values = q.unexcused(values[:0], tick)
		high[tick] = q.Best(tick)
		if n := len(values); n > 1 {
			high[tick] = max(high[tick], values[n-min(max(2, n-2), Quorum)])
		}
	}
	return high
}

// RecurringGC reports whether the garbage collector takes ticks over limit in
// every run, though perhaps not the same ticks.
func (q Evidence) RecurringGC(limit int64) bool { return q.recurringGC(limit, timedRun.unexcused) }

// suspectedGC is RecurringGC without regard to what the machine added.
func (q Evidence) suspectedGC(limit int64) bool {
	return q.recurringGC(limit, func(r timedRun, tick int) int64 { return r.Values[tick] })
}

func (q Evidence) recurringGC(limit int64, value func(timedRun, int) int64) bool {
	var runs, ticks, collecting, over, both float64
	for _, r := range q.runs {
		if len(r.Values) < len(q.runs[0].Values) {
			continue
		}
		before := both
		for tick := range r.Values {
			isOver := value(r, tick) > limit
			if r.collecting(tick) {
				if collecting++; isOver {
					both++
				}
			}
			if ticks++; isOver {
				over++
			}
		}
		if runs++; both == before {
			return false
		}
	}
	if runs < Quorum {
		return false
	}
	// A hiccup may fall in a collection by chance. Could that explain so many?
	// If the collector hardly rests, the test has no power, and numbers count.
	share := collecting / ticks
	if share > 0.9 {
		return both >= ticks/20 && !slices.ContainsFunc(q.runs, func(r timedRun) bool { return r.Noise.Contended })
	}
	return distuv.Binomial{N: over, P: share}.Survival(both-1) < 0.001
}
