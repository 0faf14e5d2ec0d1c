package run

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

// counting tells the script how many passes its process has run, which is its history.
func counting(more func(p scripted.Pass, passes int) scripted.Work) *scripted.Game {
	passes := map[int]int{}
	return &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
		passes[p.Process]++
		return []scripted.Work{{Function: "main.physics", Time: time.Millisecond}, more(p, passes[p.Process])}
	}}
}

func spawnIf(slow bool) scripted.Work {
	if slow {
		return scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond}
	}
	return scripted.Work{Function: "main.spawn"}
}

func playLong(t *testing.T, g *scripted.Game, ticks int, dir string) *result.Result {
	t.Helper()
	j := newJob(t, g, func(s *settings.Run) { s.Ticks, s.Pause = ticks, settings.PauseReplay })
	res, err := Measure(t.Context(), j, nil, dir)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestShortReplaysDecideOnlyWhatNeedsNoHistory(t *testing.T) {
	const passesBy500 = 4 * 500
	for name, c := range map[string]struct {
		ticks   int
		more    func(p scripted.Pass, passes int) scripted.Work
		verdict result.Verdict
		short   bool
		blamed  int // incidents that are the game's
		notice  string
	}{
		"a late spike":                 {1000, func(p scripted.Pass, _ int) scripted.Work { return spawnIf(p.Frame == 900) }, result.Fail, true, 1, ""},
		"two spikes":                   {1000, func(p scripted.Pass, _ int) scripted.Work { return spawnIf(p.Frame == 300 || p.Frame == 900) }, result.Fail, true, 2, ""},
		"a spike in the rendered pass": {1000, func(p scripted.Pass, _ int) scripted.Work { return spawnIf(p.Frame == 900 && p.New) }, result.Fail, true, 1, ""},
		"a hiccup":                     {1000, func(p scripted.Pass, _ int) scripted.Work { return spawnIf(p.Process == 0 && p.Frame == 900) }, result.Pass, false, 0, ""},
		"a spike and a hiccup": {1000, func(p scripted.Pass, _ int) scripted.Work {
			return spawnIf(p.Frame == 900 || p.Process == 0 && p.Tick == 500)
		}, result.Fail, true, 1, ""},
		"a table that grows": {1000, func(p scripted.Pass, passes int) scripted.Work { return spawnIf(passes == passesBy500 && !p.Looped) }, result.Fail, false, 1, ""},
		"a spike and a table that grows": {1000, func(p scripted.Pass, passes int) scripted.Work {
			return spawnIf(p.Frame == 900 || passes == passesBy500 && !p.Looped)
		}, result.Fail, false, 2, ""},
		"those in a long match": {5000, func(p scripted.Pass, passes int) scripted.Work {
			return spawnIf(p.Frame == 4900 || passes == 9*passesBy500)
		}, result.Fail, true, 1, "may need the whole match"},
		"a far worse table in a long match": {5000, func(p scripted.Pass, passes int) scripted.Work {
			if passes == 9*passesBy500 && !p.Looped {
				return scripted.Work{Function: "main.rehash", Time: 300 * time.Millisecond}
			}
			return spawnIf(p.Frame == 4900)
		}, result.Fail, false, 2, ""},
		"a spike that the history makes far worse": {5000, func(p scripted.Pass, passes int) scripted.Work {
			if p.Frame == 4900 && passes > 9*passesBy500 {
				return scripted.Work{Function: "main.scanLeak", Time: 200 * time.Millisecond}
			}
			return spawnIf(p.Frame == 4900)
		}, result.Fail, false, 1, ""},
		"a hiccup on a spike": {1000, func(p scripted.Pass, _ int) scripted.Work {
			w := spawnIf(p.Frame == 900)
			if p.Process == 0 && p.Tick == 901 {
				w.Time *= 3
			}
			return w
		}, result.Fail, true, 1, ""},
		// Its tick takes 8.5 ms of the 10, but 10.3 with a hiccup and 10.8 after a shortcut.
		"a hiccup on a heavy frame that a shortcut leaves cold": {1000, func(p scripted.Pass, passes int) (w scripted.Work) {
			if p.Frame == 900 && p.New {
				w.Time = 4500 * time.Microsecond
				if p.Process == 0 {
					w.Time += 1800 * time.Microsecond
				} else if passes < 3*p.Frame {
					w.Time += 2300 * time.Microsecond
				}
			}
			return w
		}, result.Pass, false, 0, ""},
		"a lasting rise": {1000, func(p scripted.Pass, _ int) scripted.Work { return spawnIf(p.Frame >= 900) }, result.Fail, false, 1, ""},
		"a collection": {1000, func(p scripted.Pass, _ int) scripted.Work {
			w := spawnIf(p.Tick%200 == 199 && p.New && !p.Looped)
			w.Collecting = w.Time > 0
			return w
		}, result.Fail, false, 1, ""},
		// The shortcut leaves the game cold, which must not confirm a hiccup.
		"a hiccup in a game that warms up": {1000, func(p scripted.Pass, passes int) scripted.Work {
			return spawnIf(p.Process == 0 && p.Frame == 900 || p.Frame > 800 && passes < 3*p.Frame)
		}, result.Pass, false, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				res := playLong(t, counting(c.more), c.ticks, t.TempDir())
				blamed := slices.DeleteFunc(slices.Clone(res.Incidents), func(in result.Incident) bool { return in.Cause == result.CauseMachine })
				if res.Verdict != c.verdict || len(blamed) != c.blamed {
					t.Errorf("got %s (%s) and %+v, want %s and %d incidents", res.Verdict, res.Reason, blamed, c.verdict, c.blamed)
				}
				for _, r := range res.Replays {
					if short := r.Stretches != nil; short != c.short || short && (r.Series != nil || r.Tick.P50 == 0) {
						t.Errorf("a replay has the stretches %v, and ticks of %+v", r.Stretches, r.Tick)
					}
				}
				if c.short && (len(res.Replays) != budget.Quorum-1 || blamed[0].Function != "main.spawn") {
					t.Errorf("%d replays, and %+v", len(res.Replays), blamed)
				}
				if notices := strings.Join(res.Notices, "\n"); strings.Contains(notices, "whole match") != (c.notice != "") {
					t.Errorf("the notices are %q", notices)
				}
			})
		})
	}
}

func TestALateSpikeCostsLittleOfTheMatchAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resimulated := 0
		playLong(t, counting(func(p scripted.Pass, _ int) scripted.Work {
			if p.Process > 0 && !p.New && !p.Looped {
				resimulated++
			}
			return spawnIf(p.Frame == 2900)
		}), 3000, t.TempDir())
		if resimulated > 200 {
			t.Errorf("%d frames were resimulated after the measured run", resimulated)
		}
	})
}

func TestAnotherBudgetReplacesShortReplays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, dir := slowWhen(func(p scripted.Pass) bool { return p.Frame == 900 }), t.TempDir()
		if err := playLong(t, g, 1000, dir).Write(dir); err != nil {
			t.Fatal(err)
		}
		res, err := result.Load(dir)
		if err != nil || len(res.Replays[0].Stretches) != 1 || res.Replays[0].Stretches[0].From != 897 || len(res.Replays[0].Stretches[0].Total) != 7 {
			t.Fatalf("loaded %+v, %v", res.Replays, err)
		}
		w := newJob(t, g, nil).Settings.Workload
		stored := Stored{Dir: dir, Result: res, Env: job.Env{Starter: g.Start, Observer: job.Quiet}, Workloads: source.Catalog{w}}
		same, err := stored.Rejudge(t.Context(), StoredBudgets(res), false)
		if err != nil || same.Verdict != result.Fail || same.Replays[0].Stretches == nil {
			t.Errorf("under its own budget, got %+v, %v", same, err)
		}
		other, err := stored.Rejudge(t.Context(), []budget.Budget{{Quantity: budget.Tick, Stat: "mean", Limit: int64(time.Millisecond)}}, false)
		if err != nil || other.Verdict != result.Fail || len(other.Replays) != budget.Quorum-1 || other.Replays[0].Stretches != nil {
			t.Errorf("under a budget on the mean, got %+v, %v", other, err)
		}
	})
}

// announced notes how many processes had been started by the time of each finding.
type announced struct {
	game             *scripted.Game
	verdict, culprit []int
}

func (a *announced) Verdict(result.Verdict, string) { a.verdict = append(a.verdict, a.game.Started) }
func (a *announced) Culprit(result.Incident)        { a.culprit = append(a.culprit, a.game.Started) }

func TestTheVerdictIsAnnouncedBeforeAnyProfile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := &announced{game: slowWhen(frame50)}
		j := newJob(t, a.game, func(s *settings.Run) { s.Pause = settings.PauseReplay })
		j.Notes.Announcer = a
		if _, err := Measure(t.Context(), j, nil, t.TempDir()); err != nil || !slices.Equal(a.verdict, []int{budget.Quorum}) || !slices.Equal(a.culprit, []int{budget.Quorum + 1}) {
			t.Errorf("the verdict came after %v processes and the culprit after %v, with %v", a.verdict, a.culprit, err)
		}
	})
}

func TestAHiccupOnTheSlowestTickAnnouncesNoCulprit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := &announced{game: counting(func(p scripted.Pass, _ int) scripted.Work {
			w := spawnIf(p.Frame == 100 && p.New)
			if p.Process > 0 {
				w.Time /= 10
			}
			return w
		})}
		j := newJob(t, a.game, func(s *settings.Run) { s.Pause = settings.PauseReplay })
		j.Notes.Announcer = a
		if res, err := Measure(t.Context(), j, nil, t.TempDir()); err != nil || res.Slowest.Tick != 100 || len(a.verdict) != 1 || a.culprit != nil {
			t.Errorf("announced %+v for %+v, with %v", a, res.Slowest, err)
		}
	})
}
