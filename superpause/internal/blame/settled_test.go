package blame

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// counted is a side with so many samples of each stack, whose calls are outermost first.
func counted(stacks map[string]int64) Side {
	p := new(profile.Profile)
	for _, calls := range slices.Sorted(maps.Keys(stacks)) {
		s := &profile.Sample{Value: []int64{stacks[calls], stacks[calls] * 1e6}}
		for _, name := range slices.Backward(strings.Fields(calls)) {
			s.Location = append(s.Location, &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: "main." + name, Filename: "game.go"}}}})
		}
		p.Sample = append(p.Sample, s)
	}
	return Side{Profile: p, Iterations: 10}
}

func TestAnAnswerIsSettledOnceChanceCannotChangeIt(t *testing.T) {
	for name, c := range map[string]struct {
		more map[string]int64
		want bool
	}{
		"one function":                       {map[string]int64{"step spawn": 90}, true},
		"a firm function with few samples":   {map[string]int64{"step spawn": 30}, false},
		"two tied functions":                 {map[string]int64{"step spawn": 510, "step aim": 500}, false},
		"a function that is well ahead":      {map[string]int64{"step spawn": 510, "step aim": 300}, true},
		"a chain that could go either way":   {map[string]int64{"step spawn place": 46, "step spawn aim": 44}, false},
		"two chains that are known to match": {map[string]int64{"step spawn place": 202, "step spawn aim": 200}, true},
		"no excess":                          {map[string]int64{}, false},
	} {
		c.more["step physics"] = 200
		if got := Settled(counted(c.more), counted(map[string]int64{"step physics": 200})); got != c.want {
			t.Errorf("%s: settled is %t", name, got)
		}
	}
}

func TestStacksThatAreAllCutShortAreNotSettled(t *testing.T) {
	for whole, want := range map[int64]bool{0: false, 20: true} {
		stacks := counts{"engine.Advance engine.solve": 500, "Step rebuild engine.Insert": 100}
		if whole > 0 {
			stacks["Step simulate engine.Advance"] = whole
		}
		slow := sideOf(t, stacks, true)
		slow.Profile.Sample[slices.IndexFunc(slow.Profile.Sample, Beside)].Label = map[string][]string{StackLabel: {Cut}}
		if got := Settled(slow, Side{}); got != want {
			t.Errorf("with %d whole stacks, settled is %t", whole, got)
		}
	}
}
