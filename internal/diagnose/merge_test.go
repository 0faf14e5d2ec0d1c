package diagnose

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/result"
)

func TestLeftoversJoinTheCostThatRecurs(t *testing.T) {
	period := result.Incident{Frame: new(19), Period: 20}
	restores := result.Incident{AfterRestore: true}
	for name, c := range map[string]struct {
		recurring result.Incident
		cause     result.Cause
		function  string
		excess    int64
		ticks     []int
		joined    bool
	}{
		"a tick that holds a beat":          {period, result.CauseCode, "report", 10, []int{44}, true},
		"a tick between beats":              {period, result.CauseCode, "report", 10, []int{44, 50}, false},
		"a tick before the first beat":      {period, result.CauseCode, "report", 10, []int{4}, false},
		"a much larger spike":               {period, result.CauseCode, "report", 30, []int{44}, false},
		"another function":                  {period, result.CauseCode, "spawn", 10, []int{44}, false},
		"a few sustained ticks":             {restores, result.CauseSustained, "report", 10, []int{50, 51}, true},
		"more sustained ticks than its own": {restores, result.CauseSustained, "report", 10, []int{50, 51, 52, 53}, false},
		"a spike beside restores":           {restores, result.CauseCode, "report", 10, []int{44}, false},
	} {
		recurring := &analysis.Case{Incident: c.recurring}
		recurring.Cause, recurring.Function, recurring.Excess, recurring.Ticks = result.CauseCode, "report", 10, []int{19, 39, 59}
		other := &analysis.Case{Incident: result.Incident{Cause: c.cause, Function: c.function, Excess: c.excess, Ticks: c.ticks}}
		left := withoutLeftovers([]*analysis.Case{other, recurring}, 7)
		if (len(left) == 1) != c.joined || slices.Contains(recurring.Ticks, c.ticks[0]) != c.joined {
			t.Errorf("%s: %d cases are left, and the recurring one has ticks %v", name, len(left), recurring.Ticks)
		}
	}
}
