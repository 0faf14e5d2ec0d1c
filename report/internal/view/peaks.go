package view

import "github.com/rbbench/rbbench/result"

// Metric reads one figure of a tick.
type Metric func(*result.Tick) int64

// TotalTime is the time of a whole tick.
func TotalTime(t *result.Tick) int64 { return t.Total }

// RestoreTime is its time to restore.
func RestoreTime(t *result.Tick) int64 { return t.Restore }

// CriticalPathTime is the length of its critical path.
func CriticalPathTime(t *result.Tick) int64 { return t.CriticalPath }

// WorkTime is its work on all workers.
func WorkTime(t *result.Tick) int64 { return t.Work }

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
