package render

import "github.com/rbbench/rbbench/result"

// metric reads one figure of a tick.
type metric func(*result.Tick) int64

func total(t *result.Tick) int64        { return t.Total }
func restore(t *result.Tick) int64      { return t.Restore }
func criticalPath(t *result.Tick) int64 { return t.CriticalPath }
func work(t *result.Tick) int64         { return t.Work }

// stride is how many neighbouring ticks must share a place for n ticks to fit
// in so many places.
func stride(n, places int) int { return max((n+places-1)/places, 1) }

// peaks splits series into runs of step ticks, and returns the number of the
// tick with the largest m in each. A mean or a sample would lose the spikes.
func peaks(series []result.Tick, step int, m metric) []int {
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

func largest(series []result.Tick, m metric) int64 {
	var most int64
	for i := range series {
		most = max(most, m(&series[i]))
	}
	return most
}
