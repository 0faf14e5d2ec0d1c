package machine

import "testing"

func TestClockStep(t *testing.T) {
	for name, c := range map[string]struct{ step, reading, stall, want int64 }{
		"nanoseconds":             {1, 30, 0, 0},
		"QueryPerformanceCounter": {100, 30, 0, 0},
		"slow to read":            {1, 5_000, 0, 0},
		"a millisecond":           {1_000_000, 3_000, 0, 1_000_000},
		"Windows's default":       {15_625_000, 30_000, 0, 15_625_000},
		"on a busy machine":       {1_000_000, 3_000, 7_000_000, 1_000_000},
	} {
		var time, readings int64
		got := ClockStep(func() int64 {
			readings++
			time += c.reading
			if readings%500 == 2 {
				time += c.stall
			}
			return time / c.step * c.step
		})
		if got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
