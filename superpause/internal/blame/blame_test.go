package blame

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine"
)

// stacks builds a profile from call chains, outermost first, and their counts.
func stacks(kind string, counts map[string]int64) *profile.Profile {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &profile.ValueType{Type: kind, Unit: "nanoseconds"},
	}
	for chain, count := range counts {
		s := &profile.Sample{Value: []int64{count, count * 4e6}}
		for _, name := range slices.Backward(strings.Fields(chain)) {
			id := uint64(len(p.Function) + 1)
			f := &profile.Function{ID: id, Name: strings.Replace(name, "~/", machine.Module+"/", 1), Filename: "game.go"}
			l := &profile.Location{ID: id, Line: []profile.Line{{Function: f, Line: int64(len(name))}}}
			p.Function, p.Location, s.Location = append(p.Function, f), append(p.Location, l), append(s.Location, l)
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func TestCulprit(t *testing.T) {
	for name, c := range map[string]struct {
		slow, ordinary counts
		want           string
	}{
		"a new function, smaller than the ordinary work": {
			counts{"main.Step main.physics": 420, "main.Step main.spawn": 80}, counts{"main.Step main.physics": 400}, "main.spawn"},
		"a new caller of a shared helper": {
			counts{"main.Step main.physics main.solve": 100, "main.Step main.spawn main.solve": 300},
			counts{"main.Step main.physics main.solve": 100}, "main.spawn"},
		"a wrapper that is idle in ordinary ticks": {
			counts{"main.Step main.maybeSpawn main.spawn": 300}, counts{"main.Step main.physics": 10}, "main.spawn"},
		"an old function that does more": {
			counts{"main.Step main.collide main.dot": 400, "main.Step main.move main.dot": 200},
			counts{"main.Step main.collide main.dot": 50, "main.Step main.move main.dot": 200}, "main.collide"},
		"the standard library's time goes to its caller": {
			counts{"mygame/ai.Plan sort.Slice sort.pdqsort_func runtime.memmove": 300}, counts{"mygame/ai.Idle": 10}, "mygame/ai.Plan"},
		"a module that starts like the standard library": {
			counts{"main.Step go.example.com/x.Heavy": 300}, counts{"main.Step": 10}, "go.example.com/x.Heavy"},
		"an excess spread over callees": {
			counts{"main.Step main.storm main.aim": 150, "main.Step main.storm main.scatter": 160}, counts{"main.Step": 50}, "main.storm"},
		"the harness is never guilty": {
			counts{"main.main ~/internal/engine.(*Engine).save": 300, "main.main ~/internal/engine.(*Engine).save main.Save": 60},
			counts{"main.main ~/internal/engine.(*Engine).save main.Step": 5}, "main.Save"},
	} {
		t.Run(name, func(t *testing.T) {
			f := Compare(Side{Profile: stacks("cpu", c.slow), Iterations: 100}, Side{Profile: stacks("cpu", c.ordinary), Iterations: 100})
			if f.Function != c.want || !f.Firm || f.Stack[len(f.Stack)-1] != c.want || f.Line != len(c.want) {
				t.Errorf("got %+v, want %s", f, c.want)
			}
		})
	}
}

func TestScalesToOneIteration(t *testing.T) {
	slow := Side{Profile: stacks("cpu", map[string]int64{"main.physics": 100, "main.spawn": 50}), Iterations: 50}
	ordinary := Side{Profile: stacks("cpu", map[string]int64{"main.physics": 400}), Iterations: 200}
	if f := Compare(slow, ordinary); f.Function != "main.spawn" || f.Excess != 4e6 || f.Total != 4e6 {
		t.Errorf("got %+v", f)
	}
	diff, err := Diff(slow, ordinary)
	if err != nil || len(diff.Sample) != 1 || diff.Sample[0].Value[0] != 4e6 {
		t.Errorf("got %v, %v", diff, err)
	}
}

func TestChanceIsNotFirm(t *testing.T) {
	f := Compare(Side{Profile: stacks("cpu", map[string]int64{"main.a": 110, "main.b": 95}), Iterations: 10},
		Side{Profile: stacks("cpu", map[string]int64{"main.a": 100, "main.b": 100}), Iterations: 10})
	if f.Firm {
		t.Errorf("got %+v", f)
	}
}

func TestGameOnly(t *testing.T) {
	p := GameOnly(stacks("cpu", map[string]int64{
		"main.main ~/internal/engine.(*Engine).execute main.Step":           1,
		"main.main ~/internal/engine.(*Engine).untimed main.Save":           2,
		"~/scheduler.(*worker).spinForWork runtime.nanotime":                4,
		"main.main ~/internal/engine.(*Engine).execute ~/scheduler.Spin":    8,
		"runtime.gcBgMarkWorker runtime.gcDrain":                            16,
		"main.ownWorker main.pathfind":                                      32,
		"runtime.mcall runtime.schedule runtime.findRunnable runtime.futex": 64,
	}))
	var kept int64
	for _, s := range p.Sample {
		kept += s.Value[0]
	}
	if kept != 1+16+32 {
		t.Errorf("kept %b", kept)
	}
	for _, f := range p.Function {
		if isHarness(f.Name) {
			t.Errorf("%s is still in the profile", f.Name)
		}
	}
}
