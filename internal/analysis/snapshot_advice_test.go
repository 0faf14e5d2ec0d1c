package analysis

import (
	"testing"

	"github.com/rbbench/rbbench/internal/engine/survey"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

func cost(save, restore int64) survey.Cost { return survey.Cost{Save: save, Restore: restore} }

// surveyedPart has 1000 bytes, of which 750 are spare and take a share of its save.
func surveyedPart(share float64, trial survey.Trial) survey.Part {
	return survey.Part{
		Use: survey.Use{ByteUse: result.ByteUse{Bytes: 1000, Constant: 750, Spare: 750}, Share: 1, SpareShare: share}, Sample: 1000, Trial: trial,
		Stretches: []survey.Stretch{{Stretch: result.Stretch{From: 10, Length: 75, Stride: 100, Count: 10}, Share: share}},
	}
}

func TestSnapshotPredictions(t *testing.T) {
	copying := survey.Trial{Own: 1000, Copy: cost(1000, 1000), Kept: cost(100, 100), Deltas: cost(600, 1500), OwnDeltas: 1700}
	serialising, program := copying, copying
	serialising.Own, serialising.OwnDeltas = 10_000, 10_500
	program.Own, program.OwnDeltas = 0, 0
	uneven := surveyedPart(0.5, copying)
	uneven.Uneven, uneven.Trial.Own = true, 1500
	for name, c := range map[string]struct {
		part             survey.Part
		was              int64
		leaveOut, deltas result.Saving
	}{
		"a copy gains a nearer cache":      {surveyedPart(0.75, copying), 1000, result.Saving{Save: 8 * 900, Restore: 900}, result.Saving{Save: 8 * 400, Restore: -500}},
		"the run's times set the scale":    {surveyedPart(0.75, copying), 2000, result.Saving{Save: 8 * 1800, Restore: 1800}, result.Saving{Save: 8 * 800, Restore: -1000}},
		"a serialiser pays to compare too": {surveyedPart(0.2, serialising), 10_000, result.Saving{Save: 8 * 2150, Restore: 2150}, result.Saving{Save: 8 * -500, Restore: -500}},
		"so does a slow program":           {surveyedPart(0.75, program), 10_000, result.Saving{Save: 8 * 7650, Restore: 7650}, result.Saving{Save: 8 * -600, Restore: -500}},
		"and a save that is partly a copy": {uneven, 1500, result.Saving{Save: 8 * 900, Restore: 900}, result.Saving{Save: 8 * -200, Restore: -500}},
	} {
		costs := SnapshotCosts{Step: cost(c.was, c.was), Parts: []survey.Cost{cost(c.was, c.was)}, Saves: 8, Restores: 1, Workers: 1}
		a := AdviseOnSnapshots([]result.Part{{Name: "state"}}, costs, &survey.Findings{Parts: []survey.Part{c.part}}, make([][]NamedField, 1))
		if a.LeaveOut != c.leaveOut || a.Deltas != c.deltas || a.Parts[0].Savings != a.Savings {
			t.Errorf("%s: got %+v, want %+v and %+v", name, a.Savings, c.leaveOut, c.deltas)
		}
		if s := a.Parts[0].Stretches[0]; s.Range != "state[10:985:100:75]" || s.LeaveOut != c.leaveOut {
			t.Errorf("%s: got the stretch %+v", name, s)
		}
	}
}

func TestASaveThatCouldNotBeWatchedIsRough(t *testing.T) {
	trial := survey.Trial{Own: 1400, Copy: cost(1000, 0)}
	watched, unwatched, program := surveyedPart(0.75, trial), surveyedPart(0.75, trial), surveyedPart(0.75, survey.Trial{Copy: cost(100, 0)})
	unwatched.Unwatched = true
	costs := SnapshotCosts{Parts: []survey.Cost{cost(1400, 0), cost(1400, 0), cost(1400, 0)}, Workers: 1}
	a := AdviseOnSnapshots(make([]result.Part, 3), costs, &survey.Findings{Parts: []survey.Part{watched, unwatched, program}}, make([][]NamedField, 3))
	for i, p := range a.Parts {
		if p.Rough != (i > 0) || p.Copied != (i == 0) {
			t.Errorf("part %d: rough is %t and copied %t", i, p.Rough, p.Copied)
		}
	}
}

func TestAStretchIsInTheFieldThatHoldsMostOfIt(t *testing.T) {
	fields := []NamedField{
		{"units[*].mesh", result.Stretch{From: 40, Length: 60, Stride: 100, Count: 10}},
		{"seed", result.Stretch{From: 1000, Length: 8}},
		{"level", result.Stretch{From: 1008, Length: 4000}},
	}
	for s, want := range map[result.Stretch]string{
		{From: 32, Length: 68, Stride: 100, Count: 10}: "units[*].mesh",
		{From: 500, Length: 400}:                       "units",
		{From: 960, Length: 88}:                        "",
		{From: 960, Length: 4048}:                      "level",
	} {
		if got := fieldAt(fields, s); got != want {
			t.Errorf("%v is in %q, want %q", s, got, want)
		}
	}
}

func TestAPartBesideAnotherBuysTheTickLess(t *testing.T) {
	trial := survey.Trial{Own: 1000, Copy: cost(1000, 0), Kept: cost(250, 0)}
	full := survey.Part{Use: survey.Use{ByteUse: result.ByteUse{Bytes: 800}}, Sample: 800, Trial: survey.Trial{Own: 800, Copy: cost(800, 0), Kept: cost(800, 0)}}
	found := &survey.Findings{Parts: []survey.Part{surveyedPart(0.75, trial), full}}
	for workers, want := range map[int]int64{1: 750, 2: 200} {
		costs := SnapshotCosts{Step: cost(1800, 0), Parts: []survey.Cost{cost(1000, 0), cost(800, 0)}, Saves: 1, Workers: workers}
		if a := AdviseOnSnapshots(make([]result.Part, 2), costs, found, make([][]NamedField, 2)); a.LeaveOut.Save != want || a.Parts[0].LeaveOut.Save != 750 {
			t.Errorf("on %d workers the tick gains %d and the part %d, want %d and 750", workers, a.LeaveOut.Save, a.Parts[0].LeaveOut.Save, want)
		}
	}
}

func TestSnapshotCostsFollowThePlans(t *testing.T) {
	const ticks = 400
	for strategy, want := range map[plan.Strategy]struct{ saves, undone int }{plan.SaveAll: {8, 7}, plan.SaveConfirmed: {1, 0}} {
		res := &result.Result{Ticks: ticks, Series: make([]result.Tick, ticks)}
		for i := range res.Series {
			res.Series[i] = result.Tick{Save: 800, Restore: 50}
		}
		c := NewSnapshotCosts(res, plan.ForcedWith(plan.NewInputs(ticks, 1, 1), ticks, 7, plan.Saving{Strategy: strategy}))
		if c.Step != cost(int64(800/want.saves), 50) || c.Undone != want.undone || int(c.Saves+0.5) != want.saves {
			t.Errorf("--save %s: got %+v", strategy, c)
		}
	}
}
