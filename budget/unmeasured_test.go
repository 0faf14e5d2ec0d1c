package budget_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

// played is a run of so many like ticks, in which no task or part took any time.
func played(s result.Settings, ticks int, tick result.Tick) *result.Result {
	res := &result.Result{
		Ticks: ticks, Settings: s, Series: slices.Repeat([]result.Tick{tick}, ticks),
		Tasks: []result.Task{{Name: "step", When: "every"}, {Name: "stats", When: "confirm"}},
	}
	for _, name := range []string{"task.step", "task.stats", "part.p.restore", "part.p.save", "part.p.bytes"} {
		res.Columns = append(res.Columns, result.Column{Name: name, Values: make([]int64, ticks)})
	}
	return res
}

func TestWhatWasNotMeasuredDoesNotPass(t *testing.T) {
	const pass, fail, unsure = result.Pass, result.Fail, result.Inconclusive
	type settings = result.Settings
	still, busy := result.Tick{Total: 5}, result.Tick{Total: 5, Depth: 1, Restore: 1, Save: 1, SnapshotBytes: 99}
	library := played(settings{}, 9, busy)
	library.Build.LibraryHash = "abc"
	program := played(settings{Command: []string{"./game"}}, 9, result.Tick{Total: 5, Depth: 1, Restore: 1, Save: 1})
	for _, c := range []struct {
		res      *result.Result
		quantity string // with a limit of 10; empty for no budget
		want     result.Verdict
		reason   string
	}{
		{played(settings{}, 9, still), "restore", unsure, "no tick rolled back; raise --rollback"},
		{played(settings{}, 9, still), "part.p.restore", unsure, "no tick rolled back"},
		{played(settings{Net: "lan", Rollback: 7}, 9, still), "restore", unsure, "leave out --net"},
		{played(settings{Recorded: true}, 9, still), "restore", unsure, "--rollback N"},
		{played(settings{Rollback: 7}, 1, still), "restore", unsure, "--ticks 8"},
		{played(settings{Net: "lockstep", Save: "all"}, 9, still), "save", unsure, "no tick saved; leave out --net"},
		{played(settings{Net: "lockstep", Save: "all"}, 9, still), "snapshot_bytes", unsure, "no tick saved"},
		{played(settings{Save: "confirmed", Rollback: 7}, 3, still), "part.p.save", unsure, "no tick saved; raise --ticks"},
		{played(settings{Save: "confirmed", Rollback: 7}, 3, still), "part.p.bytes", unsure, "no tick saved"},
		{played(settings{}, 9, still), "task.stats", unsure, "never ran"},
		{library, "allocs", unsure, "only Go's allocations"},
		{library, "alloc_bytes", unsure, "only Go's allocations"},
		{program, "allocs", unsure, "cannot see the allocations"},
		{program, "snapshot_bytes", unsure, "reported no figure"},
		{program, "part.p.restore", unsure, "reported no figure"},
		{played(settings{}, 0, still), "tick", unsure, "no tick ran"},
		{played(settings{}, 0, still), "allocs", unsure, "no tick ran"},
		{played(settings{}, 0, still), "", unsure, "no tick ran"},
		{played(settings{Ticks: 600}, 9, still), "tick", unsure, "only 9 of 600 ticks"},
		{played(settings{Rollback: 60}, 60, busy), "tick", unsure, "--ticks 61 or more, or --rollback 59"},
		{played(settings{Rollback: 60, Inputs: "a.csv"}, 5, busy), "", unsure, "a recording that long"},

		{played(settings{Rollback: 60}, 5, busy), "snapshot_bytes", fail, "over"},
		{played(settings{Rollback: 60}, 61, busy), "restore", pass, "within"},
		{played(settings{Rollback: 60, Net: "lan"}, 5, still), "tick", pass, "within"},
		{played(settings{}, 1, still), "tick", pass, "within"},
		// These ran, too quickly for the clock.
		{played(settings{Save: "all"}, 9, still), "save", pass, "within"},
		{played(settings{}, 9, still), "task.step", pass, "within"},
	} {
		var budgets []budget.Budget
		if c.quantity != "" {
			budgets = []budget.Budget{{Quantity: c.quantity, Limit: 10}}
		}
		j, err := budget.Judge(c.res, budgets)
		if err != nil || j.Verdict != c.want || !strings.Contains(j.Reason, c.reason) || j.ReplayTicks > 0 || j.CountAllocations {
			t.Errorf("%q in %d ticks of %+v: got %+v, %v; want %s (%s)", c.quantity, c.res.Ticks, c.res.Settings, j, err, c.want, c.reason)
		}
	}
}

func TestShallowFirstTicksDoNotPassAPercentile(t *testing.T) {
	for _, c := range []struct {
		ticks int
		stat  string
		limit int64
		want  result.Verdict
	}{{61, "p50", 45, result.Inconclusive}, {80, "mean", 45, result.Inconclusive}, {61, "p50", 61, result.Pass}, {61, "max", 61, result.Pass}, {600, "mean", 59, result.Pass}} {
		res := played(result.Settings{Rollback: 60}, c.ticks, result.Tick{})
		for tick := range res.Series {
			res.Series[tick].Total = int64(1 + min(tick, 60))
		}
		j, err := budget.Judge(res, []budget.Budget{{Quantity: "tick", Stat: c.stat, Limit: c.limit}})
		if err != nil || j.Verdict != c.want || c.want != result.Pass && !strings.Contains(j.Reason, "it is 61 ns; use --ticks 600") {
			t.Errorf("%+v: got %+v, %v", c, j, err)
		}
	}
}

func TestASlowRunThatIsTooShortIsStillReplayed(t *testing.T) {
	res := played(result.Settings{Rollback: 60}, 5, result.Tick{Total: 30 * ms})
	if j, err := budget.Judge(res, []budget.Budget{{Quantity: "tick", Limit: ms}}); err != nil || j.ReplayTicks != 5 {
		t.Errorf("got %+v, %v", j, err)
	}
}

func TestAResultWithoutItsTicksIsRefused(t *testing.T) {
	for want, res := range map[string]*result.Result{
		"result.Load":  {Ticks: 600},
		"verification": {Ticks: 600, Verification: new(result.Verification)},
	} {
		if _, err := budget.Judge(res, []budget.Budget{{Quantity: "tick", Limit: ms}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
