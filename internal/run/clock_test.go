package run

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

func TestACoarseClockDecidesOnlyWhatItCan(t *testing.T) {
	const us, ms = time.Microsecond, time.Millisecond
	// A tick is four passes.
	for name, c := range map[string]struct {
		step, pass time.Duration
		quantity   string
		limit      time.Duration
		want       result.Verdict
	}{
		"over, and reads as within":  {ms, 2600 * us, budget.Tick, 10200 * us, result.Inconclusive},
		"within, and reads as over":  {ms, 2650 * us, budget.Tick, 10800 * us, result.Inconclusive},
		"over, and reads as nothing": {16 * ms, ms, budget.Tick, 2 * ms, result.Inconclusive},
		"a sum of passes":            {ms, 2 * ms, "task.step", 10 * ms, result.Inconclusive},
		"far within":                 {ms, ms, budget.Tick, 10 * ms, result.Pass},
		"far over":                   {ms, 5 * ms, budget.Tick, 10 * ms, result.Fail},
		"a step that hardly matters": {10 * us, 2498 * us, budget.Tick, 10 * ms, result.Pass},
		"a count within":             {16 * ms, ms, budget.Allocs, 4, result.Pass},
		"a count over":               {16 * ms, ms, budget.Allocs, 3, result.Fail},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := &scripted.Game{ClockStep: c.step, Work: func(scripted.Pass) []scripted.Work {
				return []scripted.Work{{Function: "main.physics", Time: c.pass, Allocs: 1}}
			}}
			res, err := Measure(t.Context(), newJob(t, g, func(s *settings.Run) {
				s.Budgets = []budget.Budget{{Quantity: c.quantity, Stat: "p50", Limit: int64(c.limit)}}
			}), nil, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			if res.Verdict != c.want || res.ClockStep != int64(c.step) || strings.Contains(res.Reason, "clock moves in steps of") != (c.want == result.Inconclusive) {
				t.Errorf("%s: got %s (%s) on a step of %d, want %s", name, res.Verdict, res.Reason, res.ClockStep, c.want)
			}
		})
	}
}
