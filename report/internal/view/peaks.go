package view

import "github.com/rbbench/rbbench/result"

// Metric reads one figure of a tick.
type Metric func(*result.Tick) int64

// The metrics whose peaks the charts keep.
var (
	TotalTime        Metric = func(t *result.Tick) int64 { return t.Total }
	RestoreTime      Metric = func(t *result.Tick) int64 { return t.Restore }
	CriticalPathTime Metric = func(t *result.Tick) int64 { return t.CriticalPath }
	WorkTime         Metric = func(t *result.Tick) int64 { return t.Work }
)

// Peaks splits series into runs of step ticks, and returns the number of the
// tick with the largest m in each. A mean or a sample would lose the spikes.
func Peaks(series []result.Tick, step int, m Metric) []int {
	picks := make([]int, 0, len(series)/step+1)
	for i := range series {
		if i%step == 0 {
			picks = append(picks, i)
		} else if last := &picks[len(picks)-1]; m(&series[i]) > m(&series[*last]) {
			*last = i
		}
	}
	return picks
}
