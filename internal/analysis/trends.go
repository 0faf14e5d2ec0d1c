package analysis

import (
	"slices"
	"sync"

	"github.com/rbbench/rbbench/result"
)

const (
	// A trend must rise through trendStretches, so that one step up is none. Each
	// needs leastStretch ticks for a steady median.
	trendStretches, leastStretch = 6, 10
	// Growth in under leastTrendSeconds of play is one event, at any rate.
	leastTrendSeconds = 1
	// A machine's speed drifts by tens of percent, so time must grow by more.
	timeGrowth, sizeGrowth = 1.5, 1.1
	// A tiny game can grow by those factors in amounts too small to matter.
	leastTimeGrowth, leastSizeGrowth = 50_000, 256 // nanoseconds and bytes
)

// Trends says whether tick time or snapshot size grows through the match. It
// does if every stretch of the run is above the one before, and the last is
// well above the first.
func Trends(res *result.Result, floor []int64) (trends []result.Trend) {
	skip := res.Settings.Rollback // the first ticks are shallower
	if ticks := res.Ticks - skip; ticks < leastStretch*trendStretches || float64(ticks) < leastTrendSeconds*res.Settings.Rate {
		return nil
	}
	sizes := make([]int64, res.Ticks)
	for tick, t := range res.Series {
		sizes[tick] = t.SnapshotBytes
	}
	grown := sync.OnceValue(func() map[string]int64 { return growth(res.Columns, skip) })
	if from, to, ok := rises(floor[skip:], timeGrowth, leastTimeGrowth); ok {
		name, kind := slowedMost(res, grown())
		trends = append(trends, result.Trend{Metric: "tick_ns", From: from, To: to, Task: name, Grew: kind})
	}
	if from, to, ok := rises(sizes[skip:], sizeGrowth, leastSizeGrowth); ok {
		name, kind := swelledMost(res, grown())
		trends = append(trends, result.Trend{Metric: "snapshot_bytes", From: from, To: to, Task: name, Grew: kind})
	}
	return trends
}

// growth is how much each column rose through the run, by name, leaving out so many ticks.
func growth(columns []result.Column, skip int) map[string]int64 {
	grown := map[string]int64{}
	for _, c := range columns {
		levels := stretchMedians(c.Values[skip:])
		grown[c.Name] = levels[trendStretches-1] - levels[0]
	}
	return grown
}

// rises reports whether values rise throughout, by a factor and by an amount.
func rises(values []int64, factor float64, amount int64) (from, to int64, ok bool) {
	levels := stretchMedians(values)
	from, to = levels[0], levels[trendStretches-1]
	steady := slices.IsSorted(levels) && len(slices.Compact(levels)) >= trendStretches-1
	return from, to, steady && to-from >= amount && float64(to) >= float64(from)*factor
}

// slowedMost names the task or part that added most to the tick. A task's chunks
// share its work among the workers, and a part costs both its save and its restore.
func slowedMost(res *result.Result, grown map[string]int64) (name string, kind result.Growth) {
	var most int64
	for _, t := range res.Tasks {
		if added := grown["task."+t.Name] / int64(max(1, min(t.Chunks, res.Settings.Workers))); added > most {
			name, kind, most = t.Name, result.GrowthTask, added
		}
	}
	for _, p := range res.Parts {
		if save, restore := grown["part."+p.Name+".save"], grown["part."+p.Name+".restore"]; save+restore > most {
			name, kind, most = p.Name, result.GrowthSave, save+restore
			if restore > save {
				kind = result.GrowthRestore
			}
		}
	}
	return name, kind
}

// swelledMost names the part that added most to the snapshot.
func swelledMost(res *result.Result, grown map[string]int64) (name string, kind result.Growth) {
	var most int64
	for _, p := range res.Parts {
		if added := grown["part."+p.Name+".bytes"]; added > most {
			name, kind, most = p.Name, result.GrowthSize, added
		}
	}
	return name, kind
}

func stretchMedians(values []int64) []int64 {
	medians := make([]int64, trendStretches)
	for i := range medians {
		medians[i] = result.Summarize(values[i*len(values)/trendStretches : (i+1)*len(values)/trendStretches]).P50
	}
	return medians
}
