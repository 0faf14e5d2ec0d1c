package diagnose_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

const milli = int64(time.Millisecond)

func always(work ...scripted.Work) func(scripted.Pass) []scripted.Work {
	return func(scripted.Pass) []scripted.Work { return work }
}

// busyEverywhere spends 20 ms of a tick in physics, 4 in saves and 2 in the restore.
// Frame 50 has a spike.
func busyEverywhere() *scripted.Game {
	g := with(spawn, frame50)
	spike := g.Work
	g.Work = func(p scripted.Pass) []scripted.Work {
		return append(spike(p), scripted.Work{Function: "main.physics", Time: 4 * time.Millisecond, Allocs: 1})
	}
	g.Save = always(scripted.Work{Function: "main.pack", Time: time.Millisecond, Allocs: 3})
	g.Restore = always(scripted.Work{Function: "main.unpack", Time: 2 * time.Millisecond})
	return g
}

// limits makes budgets of 1 ns, byte or allocation.
func limits(names ...string) (budgets []budget.Budget) {
	for _, name := range names {
		budgets = append(budgets, diagnose.BudgetOf(result.Check{Name: name, Limit: 1}))
	}
	return budgets
}

func gate(t *testing.T, g *scripted.Game, pause string, budgets []budget.Budget) run.Stored {
	t.Helper()
	j, errJob := g.Job(100, func(s *settings.Run) { s.Pause, s.Budgets = pause, budgets })
	s := run.Stored{Dir: t.TempDir(), Env: job.Env{Starter: g.Start, Observer: job.Quiet}, Workloads: source.Catalog{j.Settings.Workload}}
	res, err := run.Measure(t.Context(), j, nil, s.Dir)
	if err := errors.Join(errJob, err); err != nil {
		t.Fatal(err)
	}
	if s.Result = res; g.Closed != g.Started {
		t.Errorf("%d processes were started, and %d closed", g.Started, g.Closed)
	}
	return s
}

// loopedTicks records the ticks that g is asked to loop.
func loopedTicks(g *scripted.Game) *[]int {
	var ticks []int
	g.Fail = func(_ int, r protocol.Request) error {
		if r.Loop != nil && r.Loop.Fine {
			ticks = append(ticks, r.Loop.Tick)
		}
		return nil
	}
	return &ticks
}

func TestEachFailedBudgetIsProfiledWhereItIsSpent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cases := []struct {
			name, function, task string
			phase                result.Phase
			value                int64
		}{
			{"task.step.p50", "main.physics", "step", "", 20 * milli},
			{"task.step.max", "main.spawn", "step", "", 50 * milli},
			{"restore.p90", "main.unpack", "state", result.PhaseRestore, 2 * milli},
			{"save.mean", "main.pack", "state", result.PhaseSave, 4 * milli},
			{"part.state.save.p95", "main.pack", "state", result.PhaseSave, 4 * milli},
			{"tick.p50", "main.physics", "step", "", 26 * milli},
			{"tick.p99", "main.spawn", "step", "", 56 * milli},
			{"critical_path.p50", "main.physics", "step", "", 26 * milli},
			{"allocs.max", "main.pack", "", "", 16},
			{"alloc_bytes.p50", "main.pack", "", "", 16 << 10},
		}
		g := busyEverywhere()
		var budgets []budget.Budget
		for _, c := range cases {
			budgets = append(budgets, limits(c.name)...)
		}
		looped := loopedTicks(g)
		s := gate(t, g, settings.PauseReplay, budgets)
		for i, want := range cases {
			e := s.Result.Checks[i].Evidence
			if e == nil || e.Function != want.function || e.Task != want.task || e.Phase != want.phase || e.Value != want.value || e.Gap != "" {
				t.Fatalf("got %+v, want %+v", e, want)
			}
			if _, err := os.Stat(filepath.Join(s.Dir, e.Profile)); err != nil {
				t.Error(err)
			}
		}
		if ticks := slices.Compact(*looped); len(ticks) != 2 {
			t.Errorf("looped ticks %v, want an ordinary one and a slow one", ticks)
		}
		site := func(function string, allocs int64) result.Cost {
			return result.Cost{Function: function, File: "game.go", Line: 1, Allocs: allocs}
		}
		if got := s.Result.Checks[8].Evidence.Costs; !slices.Equal(got, []result.Cost{site("main.pack", 12), site("main.physics", 4)}) {
			t.Errorf("the sites are %+v", got)
		}
		path := []result.Share{{Name: "step", Value: 20 * milli}, {Phase: result.PhaseSave, Name: "state", Value: 4 * milli}, {Phase: result.PhaseRestore, Name: "state", Value: 2 * milli}}
		if got := s.Result.Checks[7].Evidence.Shares; !slices.Equal(got, path) {
			t.Errorf("the critical path is %+v", got)
		}
	})
}

func TestAFunctionThatIsSpreadOutIsPutInNoOnePlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		copying := func(d time.Duration) func(scripted.Pass) []scripted.Work {
			return always(scripted.Work{Function: "main.copy", Time: d * time.Millisecond})
		}
		g := busyEverywhere()
		// The passes, the saves and the restore each take about a third of a tick.
		g.Work, g.Save, g.Restore = copying(4), copying(5), copying(25)
		e := gate(t, g, settings.PauseReplay, limits("tick.p50")).Result.Checks[0].Evidence
		if e == nil || e.Function != "main.copy" || e.Task != "" || e.Phase != "" {
			t.Errorf("got %+v, want main.copy in no task or part", e)
		}
	})
}

func TestABudgetsCostNeedNotBeWorkThatRepeats(t *testing.T) {
	rare := scripted.Work{Function: "main.rebuild", Time: time.Second}
	// On a busy machine, a poller's late looks make a wait seem longer than it is.
	swollen := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
		wait := scripted.Work{Function: "load_level", Time: 3 * time.Millisecond, Blocked: true, Labelled: true}
		if p.Looped {
			wait.Time *= 2
		}
		return []scripted.Work{wait}
	}}
	for name, c := range map[string]struct {
		game             *scripted.Game
		budget, function string
		waits            bool
		gap              result.Gap
	}{
		"a wait":                    {with(load, frame50), "task.step.max", "main.load", true, ""},
		"a library's wait":          {swollen, "task.step.max", "load_level", true, ""},
		"a first-time cost":         {with(spawn, func(p scripted.Pass) bool { return frame50(p) && p.New && !p.Looped }), "task.step.max", "main.spawn", false, ""},
		"a mean that a spike makes": {with(rare, frame50), "task.step.mean", "main.rebuild", false, ""},
		"a cost out of sight":       {with(scripted.Work{Time: spawn.Time, Hidden: true}, frame50), "task.step.max", "", false, result.GapNoSamples},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := gate(t, c.game, settings.PauseReplay, limits(c.budget)).Result.Checks[0].Evidence
			if e.Function != c.function || e.Waits != c.waits || e.Gap != c.gap {
				t.Errorf("%s: got %+v", name, e)
			}
		})
	}
}

func TestAnIncidentServesTheBudgetsThatItBreaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := with(spawn, frame50)
		looped := loopedTicks(g)
		res := gate(t, g, settings.PauseReplay, []budget.Budget{{Quantity: budget.Tick, Limit: 10 * milli}, {Quantity: "task.step", Limit: 10 * milli}}).Result
		if e := res.Checks[1].Evidence; res.Checks[0].Evidence != nil || e.Function != "main.spawn" || len(*looped) > 0 {
			t.Errorf("got %+v and %+v, after loops of %v", res.Checks[0], e, *looped)
		}
	})
}

func TestWithPauseOffABudgetHasOnlyItsTimings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := busyEverywhere()
		g.Fail = func(_ int, r protocol.Request) error {
			if r.Loop != nil || r.Profile != "" {
				t.Errorf("the game was asked for %+v", r)
			}
			return nil
		}
		s := gate(t, g, settings.PauseOff, append(limits("tick.p50", "allocs.max"), budget.Budget{Quantity: budget.SnapshotBytes}))
		tick, allocs, size := s.Result.Checks[0].Evidence, s.Result.Checks[1].Evidence, s.Result.Checks[2].Evidence
		if tick.Gap != result.GapPauseOff || tick.Task != "step" || len(tick.Shares) != 3 || allocs.Gap != result.GapPauseOff {
			t.Errorf("got %+v and %+v", tick, allocs)
		}
		if size.Gap != "" || !slices.Equal(size.Shares, []result.Share{{Name: "state", Value: 1}}) {
			t.Errorf("got %+v", size)
		}
		if e := rejudge(t, s, limits("save.p50")).Checks[0].Evidence; e.Gap != result.GapPauseOff {
			t.Errorf("a stored result got %+v", e)
		}
	})
}

func TestProfilingManyBudgetsEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each statistic has a tick of its own, and it takes seconds to get there.
		g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			return []scripted.Work{{Function: "main.grow", Time: time.Duration(1+p.Frame*p.Frame*p.Frame) * time.Microsecond / 4}}
		}}
		checks := gate(t, g, settings.PauseReplay, limits("task.step.p50", "task.step.p90", "task.step.max")).Result.Checks
		if first, last := checks[0].Evidence, checks[2].Evidence; first.Function != "main.grow" || last.Gap != result.GapOutOfTime {
			t.Errorf("got %+v and %+v", first, last)
		}
	})
}

func TestAProfileThatFailsLeavesTheVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := busyEverywhere()
		g.Fail = func(_ int, r protocol.Request) error {
			if r.Loop != nil && r.Loop.Fine {
				return errors.New("no profiler")
			}
			return nil
		}
		res := gate(t, g, settings.PauseReplay, limits("save.p50")).Result
		if res.Verdict != result.Fail || res.Checks[0].Evidence.Gap != result.GapStopped || len(res.Notices) != 2 { // one is for --no-verify
			t.Errorf("got %s, %+v and %q", res.Verdict, res.Checks[0].Evidence, res.Notices)
		}
	})
}

func TestAStoredCriticalPathAddsUpToItsBestTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Only the measured run, whose spans are the ones stored, is slow.
		g := with(physics, func(p scripted.Pass) bool { return p.Process == 0 })
		e := rejudge(t, gate(t, g, settings.PauseReplay, limits("task.step.p50")), limits("critical_path.p50")).Checks[0].Evidence
		if step := e.Shares[0].Value; step > e.Value || step < 4*milli {
			t.Errorf("got %+v", e)
		}
	})
}

func rejudge(t *testing.T, s run.Stored, budgets []budget.Budget) *result.Result {
	t.Helper()
	res, err := s.Rejudge(t.Context(), budgets, false)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestAStoredResultHasTheEvidenceOfItsNewBudgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := busyEverywhere()
		s := gate(t, g, settings.PauseReplay, append(limits("save.p50", "alloc_bytes.max"), budget.Budget{Quantity: budget.Tick, Limit: 30 * milli}))
		stored, _ := filepath.Glob(filepath.Join(s.Dir, "*", "*"))
		if len(s.Result.Incidents) != 1 || len(s.Result.AllocationSites) != 2 {
			t.Fatalf("got %+v", s.Result)
		}
		loose := []budget.Budget{{Quantity: budget.AllocBytes, Limit: 1 << 20}, {Quantity: budget.Tick, Limit: 60 * milli}}
		res := rejudge(t, s, append(limits("save.p50", "restore.p50", "critical_path.p50"), loose...))
		var functions []string
		for _, c := range res.Checks {
			if c.Evidence != nil {
				functions = append(functions, c.Evidence.Function)
			}
		}
		if !slices.Equal(functions, []string{"main.pack", "main.unpack", "main.physics"}) || len(res.Incidents)+len(res.AllocationSites) > 0 {
			t.Errorf("got %q, incidents %+v and sites %+v", functions, res.Incidents, res.AllocationSites)
		}
		if now, _ := filepath.Glob(filepath.Join(s.Dir, "*", "*")); !slices.Equal(now, stored) {
			t.Errorf("the folder now has %q", now)
		}

		s.Result.Build.Hash = "another"
		res = rejudge(t, s, limits("save.p50", "restore.p50"))
		if kept, added := res.Checks[0].Evidence, res.Checks[1].Evidence; !reflect.DeepEqual(kept, s.Result.Checks[0].Evidence) || added.Gap != result.GapOtherBuild || added.Task != "state" {
			t.Errorf("another build got %+v and %+v", kept, added)
		}
	})
}
