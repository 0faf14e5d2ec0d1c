package diagnose_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

func TestLoopingLastsAsLongAsTheAnswerIsInDoubt(t *testing.T) {
	const milli = time.Millisecond
	work := func(function string, d time.Duration, blocked bool) scripted.Work {
		return scripted.Work{Function: function, Time: d * milli, Blocked: blocked}
	}
	type span struct{ least, most time.Duration }
	for name, c := range map[string]struct {
		spike     []scripted.Work
		cause     result.Cause
		functions []string // any of which is right
		cpu, wall span     // of the slow tick, in milliseconds
	}{
		"plain work": {[]scripted.Work{spawn}, result.CauseCode, []string{"main.spawn"}, span{200, 200}, span{1, 60}},
		"a wait":     {[]scripted.Work{work("main.load", 10, true)}, result.CauseBlocked, []string{"main.load"}, span{200, 200}, span{100, 500}},
		"two functions that are tied": {[]scripted.Work{work("main.spawn", 10, false), work("main.aim", 10, false)},
			result.CauseCode, []string{"main.spawn", "main.aim"}, span{400, 3300}, span{1, 60}},
		"a wait with nearly enough work to be the cause": {[]scripted.Work{work("main.load", 21, true), work("main.spawn", 8, false)},
			result.CauseBlocked, []string{"main.load"}, span{200, 400}, span{150, 900}},
		"work with a lesser wait": {[]scripted.Work{work("main.load", 6, true), work("main.spawn", 24, false)},
			result.CauseCode, []string{"main.spawn"}, span{200, 400}, span{1, 500}},
	} {
		for seed := range uint64(3) {
			synctest.Test(t, func(t *testing.T) {
				g := &scripted.Game{Work: func(p scripted.Pass) []scripted.Work {
					return append([]scripted.Work{physics}, map[int][]scripted.Work{50: c.spike}[p.Frame]...)
				}}
				if len(c.functions) == 1 { // or chance might break the tie
					g.Chance = rand.NewPCG(seed, 0)
				}
				m, looped := measure(t, g), map[superpause.Kind]time.Duration{}
				g.Fail = func(_ int, r protocol.Request) error {
					if r.Loop != nil && r.Loop.Tick >= 50 {
						looped[r.Loop.Profiler] += r.Loop.Duration
					}
					return nil
				}
				in := explain(t, m, diagnose.Options{Incidents: 1}).Incidents[0]
				if in.Cause != c.cause || !slices.Contains(c.functions, in.Function) || !in.Loop.Firm {
					t.Errorf("%s, seed %d: got %+v", name, seed, in)
				}
				for kind, want := range map[superpause.Kind]span{superpause.CPU: c.cpu, superpause.Wall: c.wall} {
					if got := looped[kind]; got < want.least*milli || got > want.most*milli {
						t.Errorf("%s, seed %d: the %s profile took %v, want %d to %d ms", name, seed, kind, got, want.least, want.most)
					}
				}
			})
		}
	}
}
