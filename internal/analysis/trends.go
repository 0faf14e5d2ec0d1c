package analysis

import (
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

const (
	// A trend must rise through trendStretches, so that one step up is none. Each
	// needs leastStretch ticks for a steady median.
	trendStretches, leastStretch = 6, 10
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
	if res.Ticks < skip+leastStretch*trendStretches {
		return nil
	}
	sizes := make([]int64, res.Ticks)
	for tick, t := range res.Series {
		sizes[tick] = t.SnapshotBytes
	}
	for _, q := range []struct {
		metric string
		values []int64
		growth float64
		least  int64
		bytes  bool
	}{{"tick_ns", floor, timeGrowth, leastTimeGrowth, false}, {"snapshot_bytes", sizes, sizeGrowth, leastSizeGrowth, true}} {
		levels := stretchMedians(q.values[skip:])
		from, to := levels[0], levels[trendStretches-1]
		if !slices.IsSorted(levels) || len(slices.Compact(levels)) < trendStretches-1 || to-from < q.least || float64(to) < float64(from)*q.growth {
			continue
		}
		trend, most := result.Trend{Metric: q.metric, From: from, To: to}, int64(0)
		for _, c := range res.Columns {
			kind, name, _ := strings.Cut(c.Name, ".")
			bytes := kind == "part" && strings.HasSuffix(name, ".bytes")
			if kind == "part" {
				name = name[:strings.LastIndex(name, ".")]
			} else if kind != "task" {
				continue
			}
			levels := stretchMedians(c.Values[skip:])
			if growth := levels[trendStretches-1] - levels[0]; bytes == q.bytes && growth > most {
				trend.Task, most = name, growth
			}
		}
		trends = append(trends, trend)
	}
	return trends
}

func stretchMedians(values []int64) []int64 {
	medians := make([]int64, trendStretches)
	for i := range medians {
		medians[i] = result.Summarize(values[i*len(values)/trendStretches : (i+1)*len(values)/trendStretches]).P50
	}
	return medians
}
