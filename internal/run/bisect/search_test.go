package bisect

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func (w *world) bisect(t *testing.T, bad string) *Bisection {
	t.Helper()
	b, err := w.search(t.Context(), bad, w.answer)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func wantFound(t *testing.T, b *Bisection, commit, parent string) {
	t.Helper()
	if b.Outcome != Found || b.Verdict != result.Fail || b.Commit != commit || b.Comparison.Base != parent {
		t.Errorf("got %s: %s; want %s against %s", b.Outcome, b.Reason, commit, parent)
	}
}

func hashes(commits []Commit) (list []string) {
	for _, c := range commits {
		list = append(list, c.Hash)
	}
	return list
}

var symptoms = map[Symptom]change{Slowdown: {cost: 0.05}, Spike: {spike: 40}, BrokenBudget: {breaks: true}}

func TestFindsEachSymptomAtEveryPlace(t *testing.T) {
	const last, mostQuestions = 16, 8 // two or three of the ends, four halvings, and one or two to confirm
	for symptom, guilt := range symptoms {
		for at := 1; at <= last; at++ {
			w := newWorld(uint64(at), last, map[string]change{name(at): guilt})
			b := w.bisect(t, name(last))
			wantFound(t, b, name(at), name(at-1))
			if b.Symptom != symptom || len(w.asked) > mostQuestions {
				t.Errorf("%s at %d: found a %s with %d questions", symptom, at, b.Symptom, len(w.asked))
			}
		}
	}
}

func TestFindsFivePercentThroughNoise(t *testing.T) {
	const trials, last = 200, 31
	for _, noise := range []float64{0.003, 0.015, 0.04} {
		right, wrong := 0, 0
		for seed := range uint64(trials) {
			chance := rand.New(rand.NewPCG(seed, 2))
			at := 1 + chance.IntN(last)
			changes := map[string]change{name(at): {cost: 0.05}}
			for _, i := range slices.DeleteFunc(chance.Perm(last), func(i int) bool { return i == 0 || i == at || i == at-1 })[:2] {
				changes[name(i)] = change{unbuilt: true}
			}
			w := newWorld(seed, last, changes)
			w.noise, w.layout = noise, 0.003
			if b := w.bisect(t, name(last)); b.Outcome == Found && b.Commit == name(at) {
				right++
			} else if b.Commit != "" && b.Commit != name(at) {
				wrong++
			}
		}
		if right < trials*95/100 || wrong > 0 {
			t.Errorf("with noise %g: %d right and %d wrong of %d", noise, right, wrong, trials)
		}
	}
}

func TestRecoversFromAnyOneWrongAnswer(t *testing.T) {
	for _, guilt := range symptoms {
		for lie := 2; lie < 8; lie++ { // after the ends
			w := newWorld(1, 32, map[string]change{"c11": guilt})
			w.lie = lie
			wantFound(t, w.bisect(t, "c32"), "c11", "c10")
		}
	}
}

func TestSkippedCommitsLeaveCandidates(t *testing.T) {
	for _, guilt := range symptoms {
		w := newWorld(1, 20, map[string]change{"c8": {unbuilt: true}, "c9": {unbuilt: true}, "c10": guilt})
		b := w.bisect(t, "c20")
		if b.Outcome != Ambiguous || b.Verdict != result.Inconclusive || b.Commit != "" || len(b.Skipped) != 2 || b.Comparison.Base != "c7" ||
			!slices.Equal(hashes(b.Steps[0].Commits), []string{"c8", "c9", "c10"}) {
			t.Errorf("got %+v", b)
		}
	}
}

func TestListsTheSharesOfASpreadLoss(t *testing.T) {
	for _, costs := range []map[string]float64{
		{"c5": 0.04, "c20": 0.04},
		{"c3": 0.02, "c4": 0.02, "c30": 0.02},
		{"c9": 0.40, "c25": 0.05},
		{"c2": 0.03, "c9": 0.03, "c14": 0.03, "c22": 0.03, "c32": 0.03},
	} {
		changes, whole := map[string]change{}, 0.0
		for commit, cost := range costs {
			changes[commit], whole = change{cost: cost}, whole+lossOf(cost)
		}
		b := newWorld(1, 32, changes).bisect(t, "c32")
		if b.Outcome != Spread || len(b.Steps) != len(costs) || b.Commit != b.Steps[0].Commits[0].Hash {
			t.Errorf("%v: got %s in %d steps", costs, b.Reason, len(b.Steps))
		}
		for _, step := range b.Steps {
			if want := lossOf(costs[step.Commits[0].Hash]) / whole; len(step.Commits) != 1 || math.Abs(step.Share-want) > 0.05 {
				t.Errorf("%v: %s has a share of %g, want %g", costs, step.Place(), step.Share, want)
			}
		}
	}
}

func TestACreepingLossIsLeftInRanges(t *testing.T) {
	changes := map[string]change{}
	for i := 1; i <= 32; i++ {
		changes[name(i)] = change{cost: 0.004}
	}
	w := newWorld(1, 32, changes)
	b := w.bisect(t, "c32")
	shares := 0.0
	for _, step := range b.Steps {
		shares += step.Share
	}
	if b.Outcome != Spread || b.Commit != "" || shares < 0.8 || len(w.asked) > 20 {
		t.Errorf("got %s, with shares of %g after %d questions", b.Reason, shares, len(w.asked))
	}
}

func TestFollowsAMergeIntoItsBranch(t *testing.T) {
	for _, guilt := range symptoms {
		for guilty, parent := range map[string]string{"b2": "b1", "inner": "b1", "c5": "c4", "c7": "c6"} {
			w := newWorld(1, 9, map[string]change{guilty: guilt, "tip": {unbuilt: true}})
			w.add("b1", "c2")
			w.add("b2", "b1")
			w.add("inner", "b1")
			w.add("b3", "b2", "inner")
			w.add("tip", "b3")
			w.add("c7", "c6", "tip")
			b := w.bisect(t, "c9")
			wantFound(t, b, guilty, parent)
			if merge := guilty == "c7"; (len(b.Notices) > 0) != merge {
				t.Errorf("%s: notices %q", guilty, b.Notices)
			}
		}
	}
}

func TestTellsTheSpikeFromASmallerOne(t *testing.T) {
	wantFound(t, newWorld(1, 16, map[string]change{"c3": {spike: 10}, "c12": {spike: 40}}).bisect(t, "c16"), "c12", "c11")
}

func TestEndsThatGiveNothingToSearch(t *testing.T) {
	for _, c := range []struct {
		changes map[string]change
		want    Outcome
	}{
		{nil, NoWorse},
		{map[string]change{"c4": {cost: -0.2}}, NoWorse},
		{map[string]change{"c0": {breaks: true}}, NoWorse},
		{map[string]change{"c4": {cost: 0.02}}, Unsure},
	} {
		w := newWorld(1, 8, c.changes)
		if c.want == Unsure {
			w.noise = 0.5
		}
		if b := w.bisect(t, "c8"); b.Outcome != c.want || b.Commit != "" || len(w.asked) > 3 || len(b.Notices) > 0 != c.changes["c0"].breaks {
			t.Errorf("%v: got %+v", c.changes, b)
		}
	}
	for commit, flag := range map[string]string{"c0": "--good", "c8": "--bad"} {
		w := newWorld(1, 8, map[string]change{commit: {unbuilt: true}})
		if _, err := w.search(t.Context(), "c8", w.answer); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("%s does not build: got %v", commit, err)
		}
	}
}

func TestSearchesInTheScenarioThatIsWorse(t *testing.T) {
	calm, heavy := newWorld(1, 8, nil), newWorld(1, 8, map[string]change{"c3": {cost: 0.1}})
	b, err := calm.search(t.Context(), "c8", func(ctx context.Context, q Question) (Answer, error) {
		return map[string]*world{"calm": calm, "heavy": heavy}[q.Scenario].answer(ctx, q)
	}, scenario{name: "calm", threshold: 0.03}, scenario{name: "heavy", threshold: 0.03})
	if wantFound(t, b, "c3", "c2"); err != nil || b.Scenario != "heavy" || len(calm.asked) != 1 {
		t.Errorf("got scenario %q, %v", b.Scenario, err)
	}
}

func TestResumesWithoutMeasuringAgain(t *testing.T) {
	newNoiseless := func() *world {
		w := newWorld(1, 32, map[string]change{"c16": {unbuilt: true}, "c5": {cost: 0.06}, "c21": {cost: 0.04}})
		w.noise = 0
		return w
	}
	whole := newNoiseless()
	want := whole.bisect(t, "c32")
	for stop := range whole.asked {
		var saved []Probe
		save := func(probes []Probe) error { saved = probes; return nil }
		first, second := newNoiseless(), newNoiseless()
		ctx, interrupt := context.WithCancel(t.Context())
		j := &journal{save: save, measure: func(ctx context.Context, q Question) (Answer, error) {
			if len(first.asked) == stop {
				interrupt()
				return Answer{Skip: &Skip{Commit: q.Head, Cause: NoBuild}}, nil // its compiler was stopped
			}
			return first.answer(ctx, q)
		}}
		if _, err := first.search(ctx, "c32", j.ask); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopped at %d: %v", stop, err)
		}
		interrupt()
		got, err := second.search(t.Context(), "c32", (&journal{probes: saved, save: save, measure: second.answer}).ask)
		if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(second.asked, whole.asked[stop:]) {
			t.Errorf("stopped at %d: got %s, %v, after %d more questions", stop, got.Reason, err, len(second.asked))
		}
	}
}
