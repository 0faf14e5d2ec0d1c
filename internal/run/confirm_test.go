package run

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

const ticks = 200

// slowWhen is a game of 1 ms a pass, and 30 ms more where slow says.
func slowWhen(slow func(scripted.Pass) bool) *scripted.Game {
	return &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
		work := []scripted.Work{{Function: "main.physics", Time: time.Millisecond}}
		if slow(p) {
			work = append(work, scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond})
		}
		return work
	}}
}

func never(scripted.Pass) bool     { return false }
func frame50(p scripted.Pass) bool { return p.Frame == 50 }

func newJob(t *testing.T, g *scripted.Game, change func(*settings.Run)) job.Job {
	t.Helper()
	j, err := g.Job(ticks, change)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if g.Closed != g.Started {
			t.Errorf("%d processes were started, and %d closed", g.Started, g.Closed)
		}
	})
	return j
}

func measured(t *testing.T, j job.Job) job.Measured {
	t.Helper()
	m, _, err := measure(t.Context(), j, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestConfirmReplaysAsFarAsABreachNeeds(t *testing.T) {
	queued := slowWhen(never)
	queued.RunQueue = func(int, int) time.Duration { return 20 * time.Millisecond }
	// Each pass waits for a core three times as long as it runs, and other threads wait too.
	crowded := func(each time.Duration, blocked bool) *scripted.Game {
		return &scripted.Game{
			Work: func(scripted.Pass) []scripted.Work {
				return []scripted.Work{{Time: time.Millisecond}, {Time: each - time.Millisecond, Blocked: blocked}}
			},
			Machine:    func(d time.Duration) (_, _ time.Duration) { return d, 3 * d },
			OtherWaits: time.Second, NotesWaits: true,
		}
	}
	for name, c := range map[string]struct {
		game    *scripted.Game
		verdict result.Verdict
		replays []int // their lengths
		reason  string
	}{
		"within budget":          {slowWhen(never), result.Pass, nil, "within 10 ms"},
		"a spike":                {slowWhen(frame50), result.Fail, []int{54, 54}, "came back"},
		"slow throughout":        {slowWhen(func(scripted.Pass) bool { return true }), result.Fail, []int{60, 60}, "came back"},
		"a hiccup":               {slowWhen(func(p scripted.Pass) bool { return p.Process == 0 && p.Tick == 70 }), result.Pass, []int{ticks, ticks}, "did not come back"},
		"a spike that moves":     {slowWhen(func(p scripted.Pass) bool { return p.Tick == 70+p.Process }), result.Inconclusive, slices.Repeat([]int{ticks}, 5), ""},
		"waiting for the core":   {queued, result.Inconclusive, []int{60, 60, ticks, ticks, ticks, ticks, ticks}, "too busy"},
		"estimated within":       {crowded(1500*time.Microsecond, false), result.Pass, []int{61, 61, ticks, ticks, ticks}, "an estimated 6 ms"},
		"estimated over":         {crowded(5*time.Millisecond, false), result.Fail, []int{60, 60, 60}, "an estimated 20 ms"},
		"estimated on the edge":  {crowded(2600*time.Microsecond, false), result.Inconclusive, []int{60, 60, ticks, ticks, ticks, ticks, ticks}, "too busy"},
		"estimated, and blocked": {crowded(5*time.Millisecond, true), result.Inconclusive, []int{61, 61, ticks, ticks, ticks, ticks, ticks}, "takes locks"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				j := newJob(t, c.game, nil)
				before := measured(t, j)
				figures, floor := *before.Figures, before.Steps.Floor()
				after, judged, err := confirm(t.Context(), before, j.Settings.Budgets, t.TempDir())
				var replays []int
				for _, r := range after.Figures.Replays {
					replays = append(replays, r.Ticks)
				}
				if err != nil || judged.Verdict != c.verdict || !slices.Equal(replays, c.replays) || !strings.Contains(judged.Reason, c.reason) {
					t.Errorf("got %s (%s) after replays of %v, and %v; want %s (%s) after %v", judged.Verdict, judged.Reason, replays, err, c.verdict, c.reason, c.replays)
				}
				if !reflect.DeepEqual(*before.Figures, figures) || !slices.Equal(before.Steps.Floor(), floor) || len(before.Logs) != 1 {
					t.Error("confirm changed what it was given")
				}
			})
		})
	}
}

func TestAllocationsKeepTheirLowestCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The first process that counts meets an allocation of the runtime's.
		g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			if p.Process == 1 && p.Tick == 9 {
				return []scripted.Work{{Time: time.Millisecond, Allocs: 3}}
			}
			return []scripted.Work{{Time: time.Millisecond, Allocs: 2}}
		}}
		_, judged, err := confirm(t.Context(), measured(t, newJob(t, g, nil)), []budget.Budget{{Quantity: budget.Allocs, Limit: 8}}, t.TempDir())
		if err != nil || judged.Verdict != result.Pass || judged.Checks[0].Measured != 8 {
			t.Errorf("got %+v, %v; want a pass with 8 allocations in a tick of 4 passes", judged, err)
		}
	})
}

func TestAnUnfitBudgetIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := newJob(t, slowWhen(never), func(s *settings.Run) {
			s.Budgets = append(s.Budgets, budget.Budget{Quantity: "zone.cloth", Stat: "p50"})
		})
		_, err := Measure(t.Context(), j, nil, t.TempDir())
		if unfit, ok := errors.AsType[*settings.BudgetError](err); !ok || unfit.Name != "zone.cloth.p50" {
			t.Errorf("got %v", err)
		}
	})
}

func TestAStoppedRunKeepsWhatItMeasured(t *testing.T) {
	crash := &process.Crash{Crash: result.Crash{Kind: "panic", Tick: 7, Message: "boom"}}
	for name, c := range map[string]struct {
		process        int // that is stopped
		err            error
		verdict        result.Verdict
		reason         string
		ticks, replays int
	}{
		"a crash in set-up":        {0, crash, result.Fail, "the game panicked in tick 7: boom", 0, 0},
		"a crash in a replay":      {2, crash, result.Fail, "the game panicked in tick 7: boom", ticks, 1},
		"an interrupt in a replay": {2, context.Canceled, result.Inconclusive, "interrupted after 200 ticks", ticks, 1},
		"an interrupt in a pause":  {3, context.Canceled, result.Fail, "came back", ticks, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				g := slowWhen(frame50)
				g.Fail = func(process int, _ protocol.Request) error {
					if process != c.process {
						return nil
					}
					if errors.Is(c.err, context.Canceled) {
						interrupt()
					}
					return c.err
				}
				res, err := Measure(ctx, newJob(t, g, func(s *settings.Run) { s.Pause = settings.PauseReplay }), nil, t.TempDir())
				if err != nil {
					t.Fatal(err)
				}
				if res.Verdict != c.verdict || !strings.Contains(res.Reason, c.reason) || res.Ticks != c.ticks || len(res.Replays) != c.replays || res.Interrupted != (ctx.Err() != nil) {
					t.Errorf("got %s (%s) with %d ticks and %d replays", res.Verdict, res.Reason, res.Ticks, len(res.Replays))
				}
			})
		})
	}
}

func TestRejudgeReplaysAndLeavesTheStoredResultAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, dir := slowWhen(frame50), t.TempDir()
		j := newJob(t, g, func(s *settings.Run) { s.Budgets[0].Limit = int64(time.Second) })
		res, err := Measure(t.Context(), j, nil, dir)
		if err != nil {
			t.Fatal(err)
		}
		was := *res
		stored := Stored{Dir: dir, Result: res, Env: job.Env{Starter: g.Start, Observer: job.Quiet}, Workloads: source.Catalog{j.Settings.Workload}}
		again, err := stored.Rejudge(t.Context(), []budget.Budget{{Quantity: budget.Tick, Limit: int64(20 * time.Millisecond)}}, false)
		if err != nil || again.Verdict != result.Fail || again.TicksOverBudget != 4 || len(again.Replays) != 2 {
			t.Errorf("got %+v, %v", again, err)
		}
		if res.Verdict != result.Pass || !reflect.DeepEqual(*res, was) {
			t.Errorf("the stored result is now %+v", res)
		}
	})
}
