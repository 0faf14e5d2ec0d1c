package compare_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/compare"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

var (
	physics = scripted.Work{Function: "main.physics", Time: time.Millisecond}
	crash   = &process.Crash{Crash: result.Crash{Kind: "panic", Message: "boom"}}
)

// with is a game that does physics in every pass, and more where when says.
func with(more scripted.Work, when func(scripted.Pass) bool) *scripted.Game {
	return &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
		if when != nil && when(p) {
			return []scripted.Work{physics, more}
		}
		return []scripted.Work{physics}
	}}
}

func plain() *scripted.Game     { return with(scripted.Work{}, nil) }
func always(scripted.Pass) bool { return true }

func builds(t *testing.T, base, head *scripted.Game) compare.Builds {
	t.Helper()
	t.Cleanup(func() {
		if left := base.Started + head.Started - base.Closed - head.Closed; left != 0 {
			t.Errorf("%d processes were not closed", left)
		}
	})
	a, errBase := base.Job(60, nil)
	b, errHead := head.Job(60, nil)
	if err := errors.Join(errBase, errHead); err != nil {
		t.Fatal(err)
	}
	return compare.Builds{
		Base: a.Process(), Head: b.Process(), Name: "old", Threshold: 0.03, MaxTime: time.Minute,
		Profile: true, Profiles: store.Profiles{Dir: t.TempDir(), Folder: "profiles"}, Notes: b.Notes,
	}
}

func TestVerdictAndFunction(t *testing.T) {
	cloth := scripted.Work{Function: "main.cloth", Time: 100 * time.Microsecond}
	wait := scripted.Work{Function: "main.flush", Time: time.Millisecond, Blocked: true}
	spike := scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond}
	for name, c := range map[string]struct {
		base, head *scripted.Game
		verdict    result.Verdict
		function   string
		spikes     bool
	}{
		"the same":          {plain(), plain(), result.Pass, "", false},
		"faster":            {with(cloth, always), plain(), result.Pass, "", false},
		"slower":            {plain(), with(cloth, always), result.Fail, "main.cloth", false},
		"a new wait":        {plain(), with(wait, always), result.Fail, "main.flush", false},
		"a new spike":       {plain(), with(spike, func(p scripted.Pass) bool { return p.Frame == 30 && p.Tick == 30 }), result.Fail, "main.spawn", true},
		"a first-time cost": {plain(), with(spike, func(p scripted.Pass) bool { return p.Frame == 30 && p.Tick == 30 && !p.Looped }), result.Fail, "main.spawn", true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := builds(t, c.base, c.head)
				got, err := b.Compare(t.Context())
				if err != nil || got.Verdict != c.verdict || got.Function != c.function || (len(got.Spikes) > 0) != c.spikes || !got.SameWork || got.Base != "old" {
					t.Fatalf("got %+v, %v", got, err)
				}
				if info, err := os.Stat(filepath.Join(b.Profiles.Dir, got.DiffProfile)); c.function != "" && (err != nil || info.IsDir() || got.Task != "step") {
					t.Errorf("the profile is %q (%v), and the task %q", got.DiffProfile, err, got.Task)
				}
				if len(b.Notes.Notices) > 0 {
					t.Errorf("got the notices %q", b.Notes.Notices)
				}
			})
		})
	}
}

func TestTheProfilerIsToldHowLongAPassTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told time.Duration
		head := with(physics, always)
		head.Fail = func(_ int, r protocol.Request) error {
			if r.Profile != "" {
				told = r.Pass
			}
			return nil
		}
		_, err := builds(t, plain(), head).Compare(t.Context())
		if want := 2 * physics.Time; err != nil || (told-want).Abs() > want/100 {
			t.Errorf("it was told %v (%v), want %v", told, err, want)
		}
	})
}

func TestASpikeThatLoadStretchesKeepsItsFunction(t *testing.T) {
	for _, stretch := range []time.Duration{2, 9} {
		synctest.Test(t, func(t *testing.T) {
			spike := scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond}
			head := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
				if p.Frame == 30 && p.Tick == 30 { // neither profiler sees the time that others had the core
					return []scripted.Work{physics, spike, {Time: stretch * spike.Time, Hidden: true}}
				}
				return []scripted.Work{physics}
			}}
			if got, err := builds(t, plain(), head).Compare(t.Context()); err != nil || got.Function != spike.Function {
				t.Errorf("stretched by %d times itself, got %+v, %v", stretch, got, err)
			}
		})
	}
}

func TestAComparisonInDoubtEndsOnTimeAndNamesTheMachine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Its processes are 0% and 6% slower in turn, about a threshold of 3%.
		head := with(scripted.Work{Function: "main.cloth", Time: 60 * time.Microsecond}, func(p scripted.Pass) bool { return p.Process%2 == 0 })
		base := plain()
		base.RunQueue = func(int, int) time.Duration { return time.Millisecond }
		head.RunQueue = base.RunQueue
		b := builds(t, base, head)
		b.MaxTime = 5 * time.Second
		got, err := b.Compare(t.Context())
		if err != nil || got.Verdict != result.Inconclusive || !strings.Contains(got.Reason, "on a busy machine") || got.Elapsed < 5e9 || got.Elapsed > 6e9 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestOtherWorkIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		base := plain()
		base.Checksum = func(int, int) uint64 { return 0xba5e }
		b := builds(t, base, plain())
		got, err := b.Compare(t.Context())
		if err != nil || got.SameWork || got.BaseChecksum != "000000000000ba5e" || len(b.Notes.Notices) != 1 {
			t.Errorf("got %+v, %v and the notices %q", got, err, b.Notes.Notices)
		}
	})
}

func TestOnlyTheHeadsCrashIsTheGames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crashing := plain()
		crashing.Fail = func(_ int, r protocol.Request) error {
			if r.Play != nil && r.Play.To >= 9 {
				return crash
			}
			return nil
		}
		if got, err := builds(t, crashing, plain()).Compare(t.Context()); err != nil || got.Verdict != result.Inconclusive || !strings.Contains(got.Reason, "boom") {
			t.Errorf("with a base that crashes, got %+v, %v", got, err)
		}
		if got, err := builds(t, plain(), crashing).Compare(t.Context()); got != nil || !process.Crashed(err) {
			t.Errorf("with a head that crashes, got %+v, %v", got, err)
		}
		crashing.Fail = func(int, protocol.Request) error { return crash }
		if err := builds(t, crashing, plain()).CheckBase(t.Context()); err == nil || process.Crashed(err) {
			t.Errorf("with a base that cannot start, got %v", err)
		}
	})
}

func TestAFailureOutlivesItsProfiling(t *testing.T) {
	for _, interrupted := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			head := with(physics, always)
			head.Fail = func(_ int, r protocol.Request) error {
				if r.Profile == "" {
					return nil
				}
				if interrupted {
					interrupt()
				}
				return errors.New("no profiler")
			}
			b := builds(t, plain(), head)
			got, err := b.Compare(ctx)
			if got.Verdict != result.Fail || (err != nil) != interrupted || (len(b.Notes.Notices) == 0) != interrupted {
				t.Errorf("got %+v, %v and the notices %q", got, err, b.Notes.Notices)
			}
		})
	}
}

func TestANewSpikeHasItsFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spike := scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond}
		b := builds(t, plain(), with(spike, func(p scripted.Pass) bool { return p.Frame == 30 || p.Frame == 31 }))
		b.Profile = false
		got, err := b.Compare(t.Context())
		if err != nil || len(got.Spikes) != 1 || got.Spikes[0].Frame == nil || *got.Spikes[0].Frame != 30 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestABusyMachineIsSeenThroughCallByCall(t *testing.T) {
	cloth := scripted.Work{Function: "main.cloth", Time: 50 * time.Microsecond}
	wait := scripted.Work{Function: "main.flush", Time: 50 * time.Microsecond, Blocked: true}
	for name, c := range map[string]struct {
		head    *scripted.Game
		verdict result.Verdict
		change  float64
	}{
		"the same":   {plain(), result.Pass, 0},
		"slower":     {with(cloth, always), result.Fail, 0.05},
		"a new wait": {with(wait, always), result.Fail, 0.05},
	} {
		synctest.Test(t, func(t *testing.T) {
			base, random := plain(), rand.New(rand.NewPCG(1, 2))
			for _, g := range []*scripted.Game{base, c.head} {
				g.NotesWaits, g.OtherWaits = true, 3*time.Millisecond
				g.Machine = func(d time.Duration) (_, _ time.Duration) { return d, time.Duration(random.IntN(3)) * time.Millisecond }
			}
			b := builds(t, base, c.head)
			b.Profile = false
			got, err := b.Compare(t.Context())
			if err != nil || got.Verdict != c.verdict || len(got.Pairs) != budget.MinPairs || math.Abs(got.Change-c.change) > 0.001 {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		})
	}
}

func TestALongMatchIsPlayedWholeOnlyTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ticks = 480
		var passes int
		head := with(scripted.Work{}, func(scripted.Pass) bool { passes++; return false })
		b := builds(t, plain(), head)
		b.Head.Plans = plan.Forced(plan.NewInputs(ticks, 2, 1), ticks, 7)
		got, err := b.Compare(t.Context())
		if err != nil || got.Verdict != result.Pass || !got.SameWork || len(got.Pairs) != budget.MinPairs {
			t.Fatalf("got %+v, %v", got, err)
		}
		if whole := b.Head.Plans.Passes(); passes < 2*whole || passes > 5*whole/2 {
			t.Errorf("%d passes were played, and the match has %d", passes, whole)
		}
	})
}

func TestAPairThatCannotStartAtOnceStartsInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		head, starts := plain(), 0
		head.Fail = func(_ int, r protocol.Request) error {
			if r.Open != nil {
				if starts++; starts%2 == 1 {
					return crash
				}
			}
			return nil
		}
		if got, err := builds(t, plain(), head).Compare(t.Context()); err != nil || got.Verdict != result.Pass {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
