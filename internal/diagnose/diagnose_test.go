package diagnose_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

var (
	physics = scripted.Work{Function: "main.physics", Time: time.Millisecond}
	spawn   = scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond}
	load    = scripted.Work{Function: "main.load", Time: 40 * time.Millisecond, Blocked: true}
)

// with is a game that does physics in every pass, and more where when says.
func with(more scripted.Work, when func(scripted.Pass) bool) *scripted.Game {
	return &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
		if when(p) {
			return []scripted.Work{physics, more}
		}
		return []scripted.Work{physics}
	}}
}

func frame50(p scripted.Pass) bool { return p.Frame == 50 }

// measure returns a run of g that has been confirmed and not yet profiled.
func measure(t *testing.T, g *scripted.Game) job.Measured {
	t.Helper()
	t.Cleanup(func() {
		if g.Closed != g.Started {
			t.Errorf("%d processes were started, and %d closed", g.Started, g.Closed)
		}
	})
	j, err := g.Job(200, nil)
	if err != nil {
		t.Fatal(err)
	}
	stored := run.Stored{Dir: t.TempDir(), Env: job.Env{Starter: g.Start, Observer: job.Quiet}, Workloads: source.Catalog{j.Settings.Workload}}
	if stored.Result, err = run.Measure(t.Context(), j, nil, stored.Dir); err != nil {
		t.Fatal(err)
	}
	m, err := stored.Reopen(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func explain(t *testing.T, m job.Measured, o diagnose.Options) diagnose.Findings {
	t.Helper()
	f, err := diagnose.Run(t.Context(), m, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestCauseAndCulprit(t *testing.T) {
	firstTime := func(p scripted.Pass) bool { return p.Frame == 50 && p.Tick == 50 && !p.Looped }
	for name, c := range map[string]struct {
		game     *scripted.Game
		cause    result.Cause
		function string
		frame    int // or -1
	}{
		"a heavy frame":     {with(spawn, frame50), result.CauseCode, "main.spawn", 50},
		"a wait":            {with(load, frame50), result.CauseBlocked, "main.load", 50},
		"a first-time cost": {with(spawn, firstTime), result.CauseFirstTime, "main.spawn", 50},
		"a first-time wait": {with(load, firstTime), result.CauseBlocked, "main.load", 50},
		"slow throughout":   {with(spawn, func(scripted.Pass) bool { return true }), result.CauseSustained, "main.spawn", -1},
		"a hiccup":          {with(spawn, func(p scripted.Pass) bool { return p.Process == 0 && p.Tick == 70 }), result.CauseMachine, "", -1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := measure(t, c.game)
				f := explain(t, m, diagnose.Options{Incidents: 5})
				if len(f.Incidents) != 1 {
					t.Fatalf("got %+v", f.Incidents)
				}
				in, frame := f.Incidents[0], -1
				if in.Frame != nil {
					frame = *in.Frame
				}
				if in.Cause != c.cause || in.Function != c.function || frame != c.frame {
					t.Errorf("got %+v at frame %d", in, frame)
				}
				if info, err := os.Stat(filepath.Join(m.Profiles.Dir, in.CPUProfile)); c.function != "" && (err != nil || info.IsDir() || !in.Loop.Firm) {
					t.Errorf("the profile is %q (%v), and the loop %+v", in.CPUProfile, err, in.Loop)
				}
			})
		})
	}
}

func TestWhatTheEvidenceShows(t *testing.T) {
	inFreshProcesses := func(p scripted.Pass) bool { return p.Frame == 50 && p.New && !p.Looped }
	faults := scripted.Work{Function: "main.grow", Time: 30 * time.Millisecond, Hidden: true, PageFaults: 20000}
	for name, c := range map[string]struct {
		game  *scripted.Game
		right func(result.Incident) bool
	}{
		"figures that agree": {with(spawn, frame50), func(in result.Incident) bool {
			return in.Excess == int64(spawn.Time) && in.Excess+in.Rest == in.Worst && len(in.Costs) == 1 && in.Costs[0].Time > in.Excess*99/100 &&
				in.Costs[0].Time <= in.Excess && in.Chain[0].Share > 0.99 && in.Loop.Kernel == 0
		}},
		"a lock's holder": {with(scripted.Work{Function: "main.play", Time: load.Time, Blocked: true, Holder: "main.decode"}, frame50),
			func(in result.Incident) bool {
				return in.Cause == result.CauseBlocked && in.Function == "main.play" && in.Holder == "main.decode"
			}},
		"a heavy frame that is mostly collection": {with(scripted.Work{Function: "main.format", Time: spawn.Time, Collecting: true}, frame50),
			func(in result.Incident) bool {
				return in.Cause == result.CauseCode && in.Function == "main.format" && strings.Contains(in.Evidence, "garbage")
			}},
		"a rise that is a collection": {with(scripted.Work{Function: "main.physics", Time: 5 * time.Millisecond, Collecting: true, Allocs: 9},
			func(p scripted.Pass) bool { return p.Frame >= 50 && p.Frame < 80 && !p.Looped }),
			func(in result.Incident) bool {
				return in.Cause == result.CauseGC && in.Frame == nil && in.Function == "main.physics"
			}},
		"a rise that only the runs had, in a game that is over without it": {&scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			return []scripted.Work{{Function: "main.physics", Time: time.Duration(4*ms + when(p.Frame >= 100 && !p.Looped, 6*ms))}}
		}}, func(in result.Incident) bool { return in.Cause == result.CauseSustained && len(in.Ticks) == 198 }},
		"a ramp that keeps the collector at work": {&scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			rays := time.Duration(max(0, p.Frame-100)) * 60 * time.Microsecond
			return []scripted.Work{physics, {Function: "main.castRays", Time: rays}, {Function: "main.castRays", Time: rays / 5, Collecting: p.Frame > 110},
				{Function: "main.castRays", Time: time.Duration(when(p.New && !p.Looped && p.Tick == 111+p.Process%3, 9*ms))}}
		}}, func(in result.Incident) bool {
			return in.Cause == result.CauseCode && in.Function == "main.castRays" && *in.Frame > 100 && *in.Frame < 105
		}},
		"growth that a loop's warm caches hide": {&scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			grown := time.Duration(when(!p.Looped, float64(p.Frame)*ms/40))
			return []scripted.Work{{Function: "main.physics", Time: time.Millisecond - time.Duration(p.Frame)*time.Microsecond + grown},
				{Function: "main.drawScore", Time: time.Duration(p.Frame) * 100}}
		}}, func(in result.Incident) bool {
			return in.Cause == result.CauseSustained && in.Function == "" && len(in.Chain) == 0
		}},
		"page faults that the sampler misses": {with(faults, inFreshProcesses), func(in result.Incident) bool {
			return in.Cause == result.CauseFirstTime && in.Loop.PageFaults == 20000 && in.Loop.Kernel == in.Excess && strings.Contains(in.Evidence, "hidden from the sampler")
		}},
		"page faults that are not the excess": {&scripted.Game{
			Work: with(spawn, func(p scripted.Pass) bool { return p.AfterRestore }).Work,
			Save: func(scripted.Pass) []scripted.Work {
				return []scripted.Work{{Function: "main.save", Time: time.Millisecond, Hidden: true, PageFaults: 5000}}
			},
		}, func(in result.Incident) bool {
			return in.AfterRestore && in.Loop.Kernel == 0 && in.Loop.PageFaults == 0
		}},
		"page faults after each restore": {with(faults, func(p scripted.Pass) bool { return p.AfterRestore }), func(in result.Incident) bool {
			return in.AfterRestore && in.Loop.PageFaults == 20000 && in.Loop.Kernel > in.Excess*8/10
		}},
		"a game that is over between its collections too": {&scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			work := []scripted.Work{{Function: "main.physics", Time: time.Duration(2*ms + when(p.Looped, ms))}}
			if p.New && !p.Looped && (p.Tick+p.Process)%9 == 0 {
				work = append(work, scripted.Work{Function: "main.physics", Time: spawn.Time, Collecting: true})
			}
			return work
		}}, func(in result.Incident) bool {
			return in.Cause == result.CauseSustained && (in.Excess+in.Rest)/int64(ms) == 12
		}},
		"two collections that come at the same places in every run": {with(scripted.Work{Function: "main.snapshot", Time: spawn.Time, Collecting: true, Allocs: 9},
			func(p scripted.Pass) bool { return !p.Looped && p.New && (p.Tick == 50 || p.Tick == 131) }), func(in result.Incident) bool {
			return in.Cause == result.CauseGC && in.Frame == nil && in.Function == "main.snapshot" && slices.Equal(in.Ticks, []int{50, 131})
		}},
		"a first pass that no profile explains": {with(scripted.Work{Function: "main.stall", Time: spawn.Time, Hidden: true}, func(p scripted.Pass) bool {
			return inFreshProcesses(p) && p.Process < 3
		}), func(in result.Incident) bool { return in.Cause == result.CauseUnknown && in.Function == "" }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if in := explain(t, measure(t, c.game), diagnose.Options{Incidents: 5}).Incidents; len(in) != 1 || !c.right(in[0]) {
					t.Errorf("got %+v", in)
				}
			})
		})
	}
}

func TestAGameNearItsBudgetThatCollectsHasOneIncidentForEachCause(t *testing.T) {
	faults := scripted.Work{Function: "main.grow", Time: 800 * time.Microsecond, Hidden: true, PageFaults: 500}
	for name, c := range map[string]struct {
		more func(scripted.Pass) bool // where the faults are
		want []result.Cause
	}{
		"faults in some passes of some ticks": {func(p scripted.Pass) bool { return !p.Looped && (p.Tick == 22 || p.Tick == 58) && p.Frame%2 == 0 },
			[]result.Cause{result.CauseGC, result.CauseSustained}},
		"loops that are over, and some ticks": {func(p scripted.Pass) bool { return p.Looped || p.Tick == 22 },
			[]result.Cause{result.CauseSustained}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
					work := []scripted.Work{{Function: "main.physics", Time: time.Duration(2.2*ms + when(p.Looped && c.more(p), 0.5*ms))}}
					if p.New && !p.Looped && (p.Tick+p.Process)%9 == 0 {
						work = append(work, scripted.Work{Function: "main.physics", Time: load.Time, Collecting: true, Allocs: 9})
					}
					if c.more(p) {
						work = append(work, faults)
					}
					return work
				}}
				var got []result.Cause
				for _, in := range explain(t, measure(t, g), diagnose.Options{Incidents: 5}).Incidents {
					got = append(got, in.Cause)
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("got %v", got)
				}
			})
		})
	}
}

func TestAPauseDoesNotGuessAtAnUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each run is slow in other steps of the tick, and the first in all alike.
		g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			slow := p.Tick == 50 && (p.Process == 0 || p.Frame == 47+p.Process%4 && !p.Looped)
			return []scripted.Work{{Function: "main.physics", Time: time.Duration(1.5*ms + when(slow, 1.1*ms) + when(slow && p.Process > 0, 9*ms))}}
		}}
		m := measure(t, g)
		if in := m.Figures.Incidents; len(in) != 1 || in[0].Cause != result.CauseUnknown {
			t.Fatalf("the run has %+v", in)
		}
		if in, err := diagnose.Pause(t.Context(), m, 50); err != nil || in.Cause != result.CauseUnknown || in.Function != "" {
			t.Errorf("got %+v, %v", in, err)
		}
	})
}

func TestManySpikesOfOneFunctionAreOneIncident(t *testing.T) {
	for name, when := range map[string]func(scripted.Pass) bool{
		"in every pass":  func(scripted.Pass) bool { return true },
		"only the first": func(p scripted.Pass) bool { return p.New && !p.Looped },
	} {
		synctest.Test(t, func(t *testing.T) {
			frames := []int{12, 17, 31, 40, 44, 63, 70, 92, 98, 111, 135, 138, 160, 171, 190}
			g := with(spawn, func(p scripted.Pass) bool { return slices.Contains(frames, p.Frame) && when(p) })
			m := measure(t, g)
			started := g.Started
			if in := explain(t, m, diagnose.Options{Incidents: 5}).Incidents; len(in) != 1 || *in[0].Frame != 12 || !slices.Equal(in[0].Frames, frames) || in[0].Period != 0 {
				t.Errorf("%s: got %+v", name, in)
			}
			if n := g.Started - started; n > 15 {
				t.Errorf("%s: that took %d processes", name, n)
			}
		})
	}
}

func TestOnABusyMachineTheProfileDecides(t *testing.T) {
	for own, want := range map[time.Duration]result.Cause{30 * time.Millisecond: result.CauseCode, 4 * time.Millisecond: result.CauseMachine} {
		synctest.Test(t, func(t *testing.T) {
			g := with(scripted.Work{Function: "main.spawn", Time: own}, frame50)
			// Only the heavy step waits, in every pass, but other threads wait all the time.
			g.Machine = func(d time.Duration) (took, waited time.Duration) { return d, 4 * d * (d / own) }
			g.OtherWaits = time.Hour
			if in := explain(t, measure(t, g), diagnose.Options{Incidents: 5}).Incidents; len(in) != 1 || in[0].Cause != want {
				t.Errorf("with %v of its own, got %+v", own, in)
			}
		})
	}
}

func TestPauseKeepsTheShapeOfItsIncident(t *testing.T) {
	more := scripted.Work{Function: "main.spawn", Time: 3 * time.Millisecond}
	for name, g := range map[string]*scripted.Game{
		"a rise":         with(more, func(p scripted.Pass) bool { return p.Frame >= 50 }),
		"a period":       with(spawn, func(p scripted.Pass) bool { return p.Frame%30 == 20 }),
		"a short period": with(spawn, func(p scripted.Pass) bool { return p.Frame%3 == 2 }),
		"a restore":      with(spawn, func(p scripted.Pass) bool { return p.AfterRestore }),
	} {
		synctest.Test(t, func(t *testing.T) {
			m := measure(t, g)
			want := m.Figures.Incidents[0]
			in, err := diagnose.Pause(t.Context(), m, 142)
			if err != nil || in.Tick != 142 || in.Function != "main.spawn" || in.Cause != result.CauseCode || in.DiffProfile == "" ||
				!reflect.DeepEqual(in.Frame, want.Frame) || in.Period != want.Period || in.AfterRestore != want.AfterRestore {
				t.Errorf("%s: got %+v, %v, for %+v", name, in, err, want)
			}
		})
	}
}

func TestAllocationsAreOfFullTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The one collection comes while the ticks are still shallow.
		g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			collect := p.Tick == 2 && p.Frame == p.Process%3 && !p.Looped || p.Tick%40 == 20+p.Process%3 && p.New
			return []scripted.Work{{Function: "main.snapshot", Time: time.Millisecond, Allocs: 1024},
				{Function: "main.snapshot", Time: time.Duration(when(collect, float64(spawn.Time)-float64(p.Tick))), Collecting: collect}}
		}}
		j, errJob := g.Job(200, func(s *settings.Run) {
			s.Pause, s.Budgets = settings.PauseReplay, append(s.Budgets, budget.Budget{Quantity: budget.AllocBytes, Limit: 1 << 10})
		})
		res, err := run.Measure(t.Context(), j, nil, t.TempDir())
		if err := errors.Join(errJob, err); err != nil {
			t.Fatal(err)
		}
		want := result.Cost{Function: "main.snapshot", File: "game.go", Line: 1, Bytes: 4 << 20}
		if in := res.Incidents; len(in) != 1 || in[0].Cause != result.CauseGC || !slices.Equal(in[0].Costs, []result.Cost{want}) {
			t.Errorf("got %+v", in)
		}
		if !slices.Equal(res.AllocationSites, []result.Cost{want}) {
			t.Errorf("the budget's sites are %+v", res.AllocationSites)
		}
	})
}

func TestOnlyTheWorstAreProfiled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			return append([]scripted.Work{physics}, map[int][]scripted.Work{50: {spawn}, 120: {load}}[p.Frame]...)
		}}
		in := explain(t, measure(t, g), diagnose.Options{Incidents: 1}).Incidents
		if len(in) != 2 || in[0].Function != "main.load" || in[1].Function != "" || !strings.Contains(in[1].Evidence, "not profiled") {
			t.Errorf("got %+v", in)
		}
	})
}

func TestACleanRunHasItsSlowestTickProfiled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := measure(t, with(spawn, func(scripted.Pass) bool { return false }))
		if f := explain(t, m, diagnose.Options{Incidents: 1, Slowest: true}); len(f.Incidents) > 0 || f.Slowest == nil || f.Slowest.Function != "main.physics" {
			t.Errorf("got %+v", f)
		}
		if f := explain(t, m, diagnose.Options{Slowest: true}); f.Slowest != nil {
			t.Errorf("with no profiles asked for, got %+v", f.Slowest)
		}
	})
}

func TestAnIncidentStandsWithoutItsProfile(t *testing.T) {
	for want, spoil := range map[string]func(*scripted.Game){
		"now ends on checksum": func(g *scripted.Game) { g.Checksum = func(int, int) uint64 { return 0xbad } },
		"the game died": func(g *scripted.Game) {
			g.Fail = func(_ int, r protocol.Request) error {
				if r.Loop != nil {
					return &process.Crash{Crash: result.Crash{Kind: "exit"}}
				}
				return nil
			}
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := with(spawn, frame50)
			m := measure(t, g)
			spoil(g)
			in := explain(t, m, diagnose.Options{Incidents: 1}).Incidents
			if len(in) != 1 || *in[0].Frame != 50 || in[0].Function != "" || !slices.ContainsFunc(m.Notes.Notices, func(text string) bool { return strings.Contains(text, want) }) {
				t.Errorf("got %+v and the notices %q, want %q", in, m.Notes.Notices, want)
			}
		})
	}
}

func TestPauseClearsASpikeThatDoesNotComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := with(spawn, func(p scripted.Pass) bool { return p.Process == 0 && p.Frame == 50 })
		m := measure(t, g)
		if in, err := diagnose.Pause(t.Context(), m, 52); err != nil || in.Cause != result.CauseMachine || in.Function != "" {
			t.Errorf("got %+v, %v", in, err)
		}
		g.Checksum = func(int, int) uint64 { return 0xbad }
		if _, err := diagnose.Pause(t.Context(), m, 52); err == nil || !strings.Contains(err.Error(), "use the build that measured it") {
			t.Errorf("with another build, got %v", err)
		}
	})
}

func TestPauseProfilesAnOrdinaryTickWholeThoughChanceSlowedAStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hiccup := scripted.Work{Time: 3 * time.Millisecond, Hidden: true}
		m := measure(t, with(hiccup, func(p scripted.Pass) bool { return p.Process == 0 && p.Tick == 50 && p.New }))
		in, err := diagnose.Pause(t.Context(), m, 50)
		if err != nil || in.Frame != nil || in.Function != physics.Function || !strings.Contains(in.Evidence, "a little slow") {
			t.Errorf("got %+v, %v", in, err)
		}
	})
}

func TestALivePauseCatchesWhatNoReplayShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := with(spawn, func(p scripted.Pass) bool { return p.Process == 0 && p.Frame == 50 })
		j, errJob := g.Job(200, func(s *settings.Run) { s.Pause = settings.PauseLive })
		res, err := run.Measure(t.Context(), j, nil, t.TempDir())
		if err := errors.Join(errJob, err); err != nil {
			t.Fatal(err)
		}
		if in := res.Incidents; len(in) != 1 || in[0].Cause != result.CauseMachine || in[0].CPUProfile != "profiles/tick-50-live-cpu.pb.gz" {
			t.Errorf("got %+v", in)
		}
	})
}

func TestPauseNamesASpikeThatTheMachineMadeWorse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := measure(t, &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
			if p.Frame != 50 {
				return []scripted.Work{physics}
			} else if p.Process == 0 {
				return []scripted.Work{physics, spawn}
			}
			return []scripted.Work{physics, {Function: spawn.Function, Time: spawn.Time / 5}}
		}})
		if in, err := diagnose.Pause(t.Context(), m, 52); err != nil || in.Cause != result.CauseCode || in.Function != spawn.Function || in.Excess > int64(spawn.Time/4) {
			t.Errorf("got %+v, %v", in, err)
		}
	})
}

func TestABudgetOnABusyMachineGetsItsLikelyFunction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := with(spawn, func(scripted.Pass) bool { return false })
		g.Machine = func(d time.Duration) (_, _ time.Duration) { return d, 3 * d }
		j, err := g.Job(20, func(s *settings.Run) {
			s.Pause, s.Budgets[0].Quantity, s.Budgets[0].Limit = settings.PauseReplay, "task.step", 1
		})
		if err != nil {
			t.Fatal(err)
		}
		res, err := run.Measure(t.Context(), j, nil, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if e := res.Checks[0].Evidence; e == nil || e.Function != physics.Function || !e.Guess {
			t.Errorf("%s, with the evidence %+v", res.Reason, e)
		}
	})
}
