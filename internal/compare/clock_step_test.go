package compare

import (
	"slices"
	"testing"
)

func TestClockStepIn(t *testing.T) {
	times := func(n int, lengths ...int64) []int64 { return slices.Repeat(lengths, n) }
	for name, c := range map[string]struct {
		lengths []int64
		want    int64
	}{
		"nanoseconds":                {times(100, 30, 900_000), 0},
		"only long steps":            {times(100, 50_000, 900_000), 0},
		"Apple's 42 ns":              {times(100, 0, 0, 42, 900_000), 0},
		"even milliseconds":          {times(100, 0, 0, 0, 1_000_000), 1_000_000},
		"uneven, with one tiny move": {append(times(100, 0, 0, 0, 160_000, 900_000, 1_100_000), 400), 900_000},
		"it never moved":             {times(100, 0), coarsestStep},
	} {
		if got := clockStepIn(c.lengths); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
