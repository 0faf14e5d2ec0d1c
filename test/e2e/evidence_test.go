package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// In "layered", each task or zone is smaller than what lies around it.
func init() {
	register(game.Workload{Name: "layered", Players: 2, InputSize: 2, New: func(s game.Setup) (game.Game, error) {
		c := &counter{sum: s.Seed}
		return game.New(game.Spec{Save: c.Save, Load: c.Load, Tasks: []game.Task{
			{Name: "solver", Run: func(f *game.Frame) { c.Step(f); solveContacts() }},
			{Name: "cloth", Split: &game.Split{Len: func() int { return 1 }, Run: func(f *game.Frame, _, _ int) {
				swingCloth()
				defer f.Zone("tear").End()
				tearCloth()
			}}},
		}})
	}})
}

var lastContact *[4]uint64

//go:noinline
func solveContacts() {
	lastContact = new([4]uint64)
	for x, i := uint64(0), 0; i < 1_500_000; i++ {
		x = (x ^ x>>29 + 1) * 0x9e3779b97f4a7c15
		lastContact[0] = x
	}
}

var cloth uint64

//go:noinline
func swingCloth() {
	for range 900_000 {
		cloth = (cloth ^ cloth>>29 + 1) * 0x9e3779b97f4a7c15
	}
}

//go:noinline
func tearCloth() {
	for range 300_000 {
		cloth = (cloth ^ cloth>>31 + 1) * 0x9e3779b97f4a7c15
	}
}

const evidenceGate = "--ticks 12 --rollback 1 --workers 1 --budget off --json"

// wantEvidence skips a time budget that a busy machine left undecided.
func wantEvidence(t *testing.T, res result.Result, budget, function string) result.Evidence {
	t.Helper()
	c := res.Checks[slices.IndexFunc(res.Checks, func(c result.Check) bool { return c.Name == budget })]
	if c.Verdict == result.Inconclusive {
		t.Skipf("%s %s", budget, c.Reason)
	}
	if c.Evidence == nil || !strings.HasSuffix(c.Evidence.Function, function) {
		t.Fatalf("%s has the evidence %+v, want %s", budget, c.Evidence, function)
	}
	return *c.Evidence
}

func TestAFailedBudgetNamesAFunctionOfItsOwnTaskOrZone(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Result](s.run("gate layered --limit task.cloth=1ns --limit zone.tear=1ns --limit allocs=0 " + evidenceGate).wantExit(1))
	// A sampled profile would miss two objects of 32 bytes.
	if sites := wantEvidence(t, res, "allocs.max", ".solveContacts").Costs; len(sites) != 1 || sites[0].Allocs != 2 {
		t.Errorf("the sites are %+v", sites)
	}
	wantEvidence(t, res, "task.cloth.max", ".swingCloth")
	wantEvidence(t, res, "zone.tear.max", ".tearCloth")
}

func TestAFailedBudgetNamesAFunctionOfALibrarysZone(t *testing.T) {
	for _, place := range []string{"IN_STEP", "ON_THREAD", "ASLEEP"} {
		t.Run(place, func(t *testing.T) {
			s := newSamplingSandbox(t)
			s.buildProfiled("cc", "libgame.so", "zones.c", "-D"+place)
			wantEvidence(t, decode[result.Result](s.run("gate libgame.so --limit zone.cloth=1ns "+evidenceGate)), "zone.cloth.max", "swing_cloth")
		})
	}
}
