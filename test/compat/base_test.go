//go:build compat

package compat

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
)

// The slow game takes six times as long, so no load can blur a threshold of 100%.
const comparisonFlags = " --ticks 24 --rollback 1 --workers 1 --budget off --threshold 100% --json"

// The functions of testdata/game.
const (
	slowFunction   = "main.auditWorld"
	commonFunction = "main.moveUnits"
)

func inBothDirections(t *testing.T, test func(t *testing.T, head, base *version)) {
	t.Helper()
	for _, pair := range [][2]*version{{today, release}, {release, today}} {
		head, base := pair[0], pair[1]
		t.Run(head.name+" against "+base.name, func(t *testing.T) {
			enterSandbox(t)
			test(t, head, base)
		})
	}
}

func TestEqualSourcePasses(t *testing.T) {
	inBothDirections(t, func(t *testing.T, head, base *version) {
		res := decode[result.Result](run(t, head.game, "gate"+comparisonFlags, "--base", base.game).wantExit(exitPass))
		if c := res.Comparison; len(c.Pairs) == 0 || c.BaseChecksum != res.FinalChecksum {
			t.Errorf("want pairs that end on checksum %s, got %+v", res.FinalChecksum, c)
		}
	})
}

func TestTheReleaseServesAsABaseUnderAStride(t *testing.T) {
	enterSandbox(t)
	res := decode[result.Result](run(t, today.game, "gate --ignore state[1::4]"+comparisonFlags, "--base", release.game).wantExit(exitPass))
	if c := res.Comparison; len(c.Pairs) == 0 || !c.SameWork || !strings.Contains(strings.Join(res.Notices, "\n"), "too old") {
		t.Errorf("got %+v, with notices %q", c, res.Notices)
	}
}

func TestTheReleaseServesAsABaseAfterALeadInOrAState(t *testing.T) {
	enterSandbox(t)
	run(t, today.game, "save-state --lead-in 40 --ticks 30 -o saved").wantExit(exitPass)
	const fromState = " --state saved --inputs saved.csv"
	for _, start := range []string{" --lead-in 9", " --lead-in 3 --save confirmed" + fromState, fromState + " --save confirmed"} {
		res := decode[result.Result](run(t, today.game, "gate"+start+comparisonFlags, "--base", release.game).wantExit(exitPass))
		if c := res.Comparison; len(c.Pairs) == 0 || c.BaseChecksum != res.FinalChecksum {
			t.Errorf("%s: want pairs that end on checksum %s, got %+v", start, res.FinalChecksum, c)
		}
	}
	res := decode[result.Result](run(t, today.slowGame, "gate"+fromState+comparisonFlags, "--base", release.game).wantExit(exitFail))
	if c := res.Comparison; c.Function != slowFunction || !c.SameWork {
		t.Errorf("want %s, got %+v", slowFunction, c)
	}
}

// A base is frozen between its turns, and the release gets its state inside a request.
func TestTheReleaseTakesAStateLargerThanAPipe(t *testing.T) {
	enterSandbox(t)
	const large = " --set scenery=500000"
	run(t, today.game, "save-state --lead-in 10 --ticks 30 -o saved"+large).wantExit(exitPass)
	run(t, today.game, "gate --state saved --inputs saved.csv"+large+comparisonFlags, "--base", release.game).wantExit(exitPass)
}

func TestASlowdownIsNamed(t *testing.T) {
	inBothDirections(t, func(t *testing.T, head, base *version) {
		res := decode[result.Result](run(t, head.slowGame, "gate -o out"+comparisonFlags, "--base", base.game).wantExit(exitFail))
		c := res.Comparison
		if c.Function != slowFunction || c.Task != "play" || !c.SameWork {
			t.Fatalf("want %s in task play, got %+v\n%q", slowFunction, c, res.Notices)
		}
		for _, cost := range c.Costs {
			if strings.HasPrefix(cost.Function, module) {
				t.Errorf("rbbench's own %s is among the costs", cost.Function)
			}
		}
		wantBaseSamplesRead(t, readProfile(t, c.DiffProfile))
	})
}

// wantBaseSamplesRead checks the head's profile minus the base's. In the base's,
// rbbench's packages have other names than the head's own. A head that did not
// know them would drop those samples, or take rbbench's frames for the game's.
func wantBaseSamplesRead(t *testing.T, diff *profile.Profile) {
	t.Helper()
	subtracted := false
	for _, sample := range diff.Sample {
		stack := functions(sample)
		if !slices.Contains(stack, commonFunction) {
			continue
		}
		subtracted = subtracted || sample.Value[0] < 0
		if slices.ContainsFunc(stack, func(name string) bool { return strings.HasPrefix(name, module+"/internal/") }) {
			t.Errorf("rbbench is in a stack of the game's: %q", stack)
		}
	}
	if !subtracted {
		t.Errorf("the base's time in %s is missing from the difference:\n%s", commonFunction, diff)
	}
}

func functions(sample *profile.Sample) (names []string) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			names = append(names, line.Function.Name)
		}
	}
	return names
}
