package blame

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func changedOf(head, base counts) Finding {
	return Changed(Side{Profile: stacks("cpu", head), Iterations: 100}, Side{Profile: stacks("cpu", base), Iterations: 100})
}

func TestTheFunctionThatChanged(t *testing.T) {
	const collide = "g.Step g.Collide g.Update g.Polygons"
	for name, c := range map[string]struct {
		head, base counts
		want       string
	}{
		"deep below a function with two callers": {
			counts{collide + " g.Separation": 900, collide: 300, "g.Step g.Sweep g.Update": 400, "g.Step g.Solve": 3000},
			counts{collide + " g.Separation": 300, collide: 300, "g.Step g.Sweep g.Update": 400, "g.Step g.Solve": 3000}, "g.Separation"},
		"a helper, for all of its callers": {
			counts{"g.Step g.a g.dot": 1200, "g.Step g.b g.dot": 300, "g.Step g.a": 200}, counts{"g.Step g.a g.dot": 600, "g.Step g.b g.dot": 150, "g.Step g.a": 200}, "g.dot"},
		"a caller that uses a shared helper more": {
			counts{"g.Step g.a g.dot": 900, "g.Step g.b g.dot": 2000}, counts{"g.Step g.a g.dot": 300, "g.Step g.b g.dot": 2000}, "g.a"},
		"a new caller of a helper that was seldom used": {
			counts{"g.Step g.audit g.grind": 3000, "g.Step g.play g.grind": 50}, counts{"g.Step g.play g.grind": 50}, "g.audit"},
		"an old one that uses it far more": {
			counts{"g.Step g.audit g.grind": 3000, "g.Step g.play g.grind": 50}, counts{"g.Step g.audit g.grind": 50, "g.Step g.play g.grind": 50}, "g.audit"},
		"a loop that runs more often, over a helper of its own": {
			counts{"g.Step g.a g.dot": 1400, "g.Step g.a": 600, "g.Step g.b": 900}, counts{"g.Step g.a g.dot": 700, "g.Step g.a": 300, "g.Step g.b": 900}, "g.a"},
		"its own code, above much that stayed": {
			counts{"g.Step g.Solve": 400, "g.Step g.Solve g.Rows": 9000}, counts{"g.Step g.Solve": 100, "g.Step g.Solve g.Rows": 9000}, "g.Solve"},
		"beside a renamed function": {
			counts{"g.Step g.Integrate": 2000, "g.Step g.Collide": 900}, counts{"g.Step g.Move": 2000, "g.Step g.Collide": 600}, "g.Collide"},
		"beside one that was split off": {
			counts{"g.Step g.Move g.Integrate": 1500, "g.Step g.Move": 500, "g.Step g.Collide": 900}, counts{"g.Step g.Move": 2000, "g.Step g.Collide": 600}, "g.Collide"},
		"a slower replacement": {
			counts{"g.Step g.BubbleSort": 900, "g.Step g.Collide": 600}, counts{"g.Step g.QuickSort": 200, "g.Step g.Collide": 600}, "g.BubbleSort"},
	} {
		if f := changedOf(c.head, c.base); f.Function != c.want || !f.Firm {
			t.Errorf("%s: got %s (firm: %v), want %s", name, f.Function, f.Firm, c.want)
		}
	}
}

// Each game is a random call graph, in which functions have several callers. One
// function's own code adds 8% to the whole, and sampling adds its noise.
func TestASlowerFunctionIsFoundInRandomCallGraphs(t *testing.T) {
	const games, functions, samples = 200, 25, 12_000
	random, right := rand.New(rand.NewPCG(1, 2)), 0
	for range games {
		paths := []string{"g.0"}
		for fn := 1; fn < functions; fn++ {
			callers := slices.Clone(paths)
			for range 1 + random.IntN(3) {
				paths = append(paths, fmt.Sprintf("%s g.%d", callers[random.IntN(len(callers))], fn))
			}
		}
		want := fmt.Sprint("g.", random.IntN(functions))
		weights, all, guilty := make([]float64, len(paths)), 0.0, 0.0
		for i, path := range paths {
			weights[i] = random.ExpFloat64()
			if all += weights[i]; strings.HasSuffix(path, want) {
				guilty += weights[i]
			}
		}
		sampled := func(mean float64) int64 { return int64(max(0, mean+math.Sqrt(mean)*random.NormFloat64())) }
		head, base := counts{}, counts{}
		for i, path := range paths {
			mean := samples * weights[i] / all
			if base[path] += sampled(mean); strings.HasSuffix(path, want) {
				mean *= 1 + 0.08*all/guilty
			}
			head[path] += sampled(mean)
		}
		if changedOf(head, base).Function == want {
			right++
		}
	}
	if right < games*98/100 {
		t.Errorf("%d of %d were right", right, games)
	}
}
