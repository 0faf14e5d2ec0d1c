package diagnose_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/result"
)

// compiledAsItRuns is a game whose physics is five times as slow until tick 20.
func compiledAsItRuns(more scripted.Work, when func(scripted.Pass) bool) *scripted.Game {
	return &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
		work := []scripted.Work{physics}
		if p.Tick < 20 && !p.Warm && !p.Looped {
			work[0].Time, work[0].Runtime = 5*physics.Time, "cold"
		}
		if when(p) {
			work = append(work, more)
		}
		return work
	}}
}

func TestAColdStartIsOneIncidentAndHidesNoOther(t *testing.T) {
	once := func(frame int) func(scripted.Pass) bool {
		return func(p scripted.Pass) bool { return p.Frame == frame && p.New && !p.Warm && !p.Looped }
	}
	compile := scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond, Runtime: "compiling"}
	for name, c := range map[string]struct {
		game  *scripted.Game
		frame int
		cause result.Cause
		jit   bool
	}{
		"a spike after it":    {compiledAsItRuns(spawn, frame50), 50, result.CauseCode, false},
		"a spike within it":   {compiledAsItRuns(spawn, func(p scripted.Pass) bool { return p.Frame == 12 }), 12, result.CauseCode, false},
		"a table built in it": {compiledAsItRuns(spawn, once(25)), 25, result.CauseFirstTime, false},
		"a late compilation":  {compiledAsItRuns(compile, once(150)), 150, result.CauseFirstTime, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := measure(t, c.game)
				m.JIT = true
				found := explain(t, m, diagnose.Options{Incidents: 5}).Incidents
				if len(found) != 2 {
					t.Fatalf("got %+v", found)
				}
				own, cold := found[0], found[1]
				if own.Frame == nil || *own.Frame != c.frame || own.Function != "main.spawn" || own.Cause != c.cause || strings.Contains(own.Evidence, "JIT") != c.jit {
					t.Errorf("the game's own incident is %+v", own)
				}
				if cold.Cause != result.CauseFirstTime || !strings.Contains(cold.Evidence, "JIT") || !slices.Contains(cold.Ticks, 19) || slices.Contains(cold.Ticks, c.frame) {
					t.Errorf("the cold start is %+v", cold)
				}
			})
		})
	}
}

func TestAHeavyStartThatStaysWhenWarmIsNotTheJITs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := measure(t, with(spawn, func(p scripted.Pass) bool { return p.Frame < 5 }))
		m.JIT = true
		found := explain(t, m, diagnose.Options{Incidents: 5}).Incidents
		if len(found) != 1 || found[0].Cause != result.CauseCode || found[0].Function != "main.spawn" {
			t.Errorf("got %+v", found)
		}
	})
}

func TestEarlyCollectionsAreNotPartOfTheColdStart(t *testing.T) {
	// The warm-up leaves the nursery part full, so a warm process collects in other ticks.
	collects := func(p scripted.Pass) bool {
		return p.AfterRestore && !p.Looped && (p.Tick%25 == 0 && !p.Warm || p.Tick%25 == 10 && p.Warm)
	}
	collection := scripted.Work{Function: "main.spawn", Time: 30 * time.Millisecond, Collecting: true, Runtime: "collecting"}
	synctest.Test(t, func(t *testing.T) {
		m := measure(t, compiledAsItRuns(collection, collects))
		m.JIT = true
		found := explain(t, m, diagnose.Options{Incidents: 5}).Incidents
		for _, in := range found {
			if slices.Contains(in.Ticks, 25) != (in.Cause == result.CauseGC) || slices.Contains(in.Ticks, 19) != (in.Cause == result.CauseFirstTime) {
				t.Errorf("the cause of ticks %v is %s", in.Ticks, in.Cause)
			}
		}
		if len(found) != 2 {
			t.Errorf("got %+v", found)
		}
	})
}

func TestSmallCollectionsStayInTheColdStart(t *testing.T) {
	collection := scripted.Work{Function: "main.spawn", Time: time.Millisecond, Collecting: true, Runtime: "collecting"}
	synctest.Test(t, func(t *testing.T) {
		m := measure(t, compiledAsItRuns(collection, func(p scripted.Pass) bool { return p.New && p.Tick < 20 && !p.Warm && !p.Looped }))
		m.JIT = true
		found := explain(t, m, diagnose.Options{Incidents: 5}).Incidents
		if len(found) != 1 || found[0].Cause != result.CauseFirstTime || !slices.Contains(found[0].Ticks, 19) {
			t.Errorf("got %+v", found)
		}
	})
}
