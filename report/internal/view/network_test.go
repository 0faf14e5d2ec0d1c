package view

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestDeepHistogramLosesNoTick(t *testing.T) {
	m := Match{&result.Network{Depths: slices.Repeat([]int{1}, 26)}, &result.Result{Ticks: 26}}
	if got, want := m.depths(), "1 tick at 0, 3 at 1–3, 3 at 4–6, 3 at 7–9, 3 at 10–12, 3 at 13–15, 3 at 16–18, 3 at 19–21, 3 at 22–24, 1 at 25"; got != want {
		t.Errorf("got %s", got)
	}
}
