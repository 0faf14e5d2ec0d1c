package diagnose

import (
	"slices"
	"sort"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/result"
)

// A tick stands for a statistic if it is within standsWithin of it. That leaves
// most budgets a choice of ticks, so that they can share one loop.
const standsWithin = 0.1

// failure is a failed budget whose evidence is being gathered.
type failure struct {
	budget.Budget
	*result.Evidence
	place int    // among the checks
	unit  string // as in its check
	scope scope

	values    []int64 // by tick; noValue for one that the statistic leaves out
	typical   int64   // the statistic of those
	contended bool    // the machine was busy, which may have swollen them
}

const noValue = -1

// BudgetOf returns the budget that a check judged.
func BudgetOf(c result.Check) budget.Budget {
	dot := strings.LastIndex(c.Name, ".")
	return budget.Budget{Quantity: c.Name[:max(dot, 0)], Stat: c.Name[dot+1:], Limit: c.Limit}
}

// newFailure returns nil if figures lack the check's quantity.
func newFailure(figures *result.Result, c result.Check, place int) *failure {
	f := &failure{Budget: BudgetOf(c), Evidence: new(result.Evidence), place: place, unit: c.Unit, contended: analysis.Contended(figures)}
	f.scope = scopeOf(f.Quantity)
	runs := budget.EvidenceOf(figures, f.Quantity)
	// Replays may stop early. Beyond them, one run's hiccup would look like a cost.
	enough := min(runs.RunsTo(1), budget.Quorum)
	if enough == 0 {
		return nil
	}
	if f.unit != "ns" {
		enough = 1
	}
	var counted []int64
	for tick := range sort.Search(len(figures.Series), func(tick int) bool { return runs.RunsTo(tick+1) < enough }) {
		value := runs.Best(tick)
		if f.scope.phase == result.PhaseRestore && figures.Series[tick].Depth == 0 {
			value = noValue
		} else {
			counted = append(counted, value)
		}
		f.values = append(f.values, value)
	}
	if len(counted) == 0 {
		return nil
	}
	f.typical = typicalValue(counted, f.Stat)
	return f
}

// typicalValue is the one of values that stands for a statistic. It may reorder them.
func typicalValue(values []int64, stat string) int64 {
	switch s := result.Summarize(values); stat {
	case "p50":
		return s.P50
	case "p90":
		return s.P90
	case "p95":
		return s.P95
	case "p99":
		return s.P99
	case "mean":
		return weightedMedian(values)
	default:
		return s.Max
	}
}

// weightedMedian is the value at which half of the total is reached. No tick need
// be near a mean, and where a few spikes make it, those are the ticks to look at.
func weightedMedian(values []int64) int64 {
	slices.Sort(values)
	var total, below float64
	for _, v := range values {
		total += float64(v)
	}
	return values[slices.IndexFunc(values, func(v int64) bool {
		below += float64(v)
		return 2*below >= total
	})]
}

func (f *failure) distance(tick int) int64 {
	return max(f.values[tick]-f.typical, f.typical-f.values[tick])
}

// standsFor reports whether a tick can be the budget's evidence.
func (f *failure) standsFor(tick int) bool {
	if tick >= len(f.values) || f.values[tick] == noValue {
		return false
	}
	// Sizes and counts have no noise to allow for.
	near := f.unit == "ns" && f.values[tick] > f.Limit && float64(f.distance(tick)) <= standsWithin*float64(f.typical)
	return near || f.distance(tick) == 0
}

// chooseTicks gives each failure its tick: one that another has taken if it can,
// or else the one that stands for most of them.
func chooseTicks(failures []*failure, ticks int) {
	votes, taken := make([]int, ticks), len(failures)+1 // more than any tick's votes
	for _, f := range failures {
		for tick := range f.values {
			if f.standsFor(tick) {
				votes[tick]++
			}
		}
	}
	for _, f := range failures {
		best := -1
		for tick := range f.values {
			if f.standsFor(tick) && (best < 0 || votes[tick] > votes[best] || votes[tick] == votes[best] && f.distance(tick) < f.distance(best)) {
				best = tick
			}
		}
		f.Tick, f.Value, votes[best] = best, f.values[best], taken
	}
}
