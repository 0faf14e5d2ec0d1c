package verify

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/plan"
)

func TestStatesAreComparedAgainAfterAHarmlessInput(t *testing.T) {
	const ticks = 10
	truth, used := plan.NewInputs(ticks, 1, 1), plan.NewInputs(ticks, 1, 1)
	used.Frame(2)[0] = 1
	line := newLineage(plan.Forced(used, ticks, 3), truth) // tick 5 confirms frame 2
	var unsure []int
	for tick := range ticks {
		if line.next(); !line.mustMatch(tick) {
			unsure = append(unsure, tick)
		}
	}
	if !slices.Equal(unsure, []int{2, 3}) {
		t.Errorf("ticks %v are not compared, want 2 and 3", unsure)
	}
}
