package view

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/fixture"
)

func TestAChartHasOnlyTheBudgetsOfItsQuantity(t *testing.T) {
	for quantity, want := range map[string][]Limit{
		budget.Tick:         {{"budget", 16_600_000}, {"p99 budget", 12_000_000}},
		budget.Restore:      {{"restore.p99 budget", 90_000}},
		budget.CriticalPath: {{"critical_path.p50 budget", 5_000_000}},
		budget.Save:         nil,
	} {
		if got := Limits(fixture.ManyFailures(), quantity); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", quantity, got, want)
		}
	}
}
