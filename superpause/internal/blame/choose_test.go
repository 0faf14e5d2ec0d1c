package blame

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

type counts = map[string]int64

// sideOf makes up a profile of testdata/game.go. In a stack, engine.F is a function
// of a module with a version, and a stack that does not begin with Step is of another
// thread. Without source, the profile names a file that is not there.
func sideOf(t *testing.T, samples counts, source bool) Side {
	t.Helper()
	if samples == nil {
		return Side{}
	}
	file, _ := filepath.Abs("testdata/game.go")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	p := stacks("cpu", samples)
	for _, s := range p.Sample {
		callee := ""
		for _, l := range s.Location {
			f := l.Line[0].Function
			switch {
			case strings.HasPrefix(f.Name, "engine."):
				f.Name, f.Filename = "example.com/"+f.Name, "/mod/example.com/engine@v1.2.3/world.go"
			case !isStandard(f):
				f.StartLine, l.Line[0].Line = place(strings.Split(string(text), "\n"), f.Name, callee)
				if f.Name, f.Filename = "main."+f.Name, filepath.ToSlash(file); !source {
					f.Filename += ".gone"
				}
			}
			callee = shortName(f.Name)
		}
		if callee != "Step" {
			s.Label = map[string][]string{ThreadLabel: {OwnThread}}
		}
	}
	return Side{Profile: p, Iterations: 1}
}

// place returns a function's first line, and the line of its sample.
func place(lines []string, function, callee string) (start, line int64) {
	name := strings.TrimSuffix(function, ".func1")
	if receiver, method, ok := strings.Cut(name, "."); ok {
		name = "(" + receiver + ") " + method
	}
	header := regexp.MustCompile(`^func ` + regexp.QuoteMeta(name) + `\(`)
	first := slices.IndexFunc(lines, header.MatchString)
	at := first
	for n := first; n < len(lines) && lines[n] != ""; n++ {
		if strings.Trim(lines[n], "\t}") != "" {
			at = n
		}
		if callee != "" && strings.Contains(lines[n], callee+"(") {
			break
		}
	}
	return int64(first + 1), int64(at + 1)
}

func TestOnlyATestIsACondition(t *testing.T) {
	for before, want := range map[string]bool{
		"\tif gap := ": true, "if !g.": true, "  if (": true, "if (radius > world->": true, "if let Some(hit) = self.": true,
		"if (near) ": false, "if near { ": false, "if near && ": false, "} else if ": false, "iffy = ": false,
	} {
		if isCondition(before) != want {
			t.Errorf("%q: want %t", before, want)
		}
	}
}

func TestTheFunctionIsTheOneToOpen(t *testing.T) {
	steering := counts{"Step steer spend churn": 40}
	for name, c := range map[string]struct {
		spike, ordinary counts
		want            string
		needsSource     bool
	}{
		"a loop of calls through a wrapper": {
			counts{"Step rebuild addProxy engine.Insert engine.balance": 500, "Step rebuild": 2}, steering, "rebuild", false},
		"a wrapper in a loop's test":    {counts{"Step findNearest gapTo engine.Distance": 500}, steering, "findNearest", true},
		"a wrapper that is called once": {counts{"Step simulate stepWorld engine.Advance": 500}, steering, "simulate", false},
		"the step's own call of the engine": {
			counts{"Step engine.Advance engine.solve": 500}, counts{"Step engine.Advance engine.solve": 50}, "Step", false},
		"a one-liner on a shared helper":           {counts{"Step explode spend churn": 500}, steering, "explode", false},
		"a helper that only the slow tick calls":   {counts{"Step castSpell spend churn": 500}, counts{"Step": 40}, "castSpell", false},
		"a vector operation":                       {counts{"Step add": 400, "Step": 100}, steering, "Step", true},
		"a hash":                                   {counts{"Step audit hash": 500}, steering, "audit", true},
		"a real function that is called in a loop": {counts{"Step translate": 500}, steering, "translate", false},
		"a system in a loop over systems":          {counts{"Step runSystems physics.Update engine.Advance": 500}, steering, "physics.Update", true},
		"two heavy children":                       {counts{"Step both aim": 300, "Step both scatter": 250}, steering, "aim", true},
		"a job of a thread's":                      {counts{"loader explode spend churn": 500}, steering, "explode", false},
		"a closure": {
			counts{"Step report slices.SortFunc report.func1 strings.Compare": 400, "Step report slices.SortFunc": 100}, steering, "report", false},
		"a callback": {counts{"Step simulate engine.Advance onContact math.Sqrt": 450, "Step simulate engine.Advance": 50}, steering, "onContact", false},
		"a short callback that is an argument": {
			counts{"Step trace engine.March probe engine.Distance": 500}, steering, "trace", true},
		"a long callback that is an argument": {counts{"Step trace engine.March translate": 500}, steering, "translate", false},
		"a task callback":                     {counts{"Step simulate engine.Advance enqueue engine.solve": 500}, steering, "simulate", true},
		"the engine's worker threads": {
			counts{"engine.worker engine.solve": 450, "Step simulate engine.Advance": 50}, steering, "simulate", false},
		"the engine's jobs on the game's threads": {
			counts{"pool engine.solve": 400, "Step simulate engine.Advance engine.solve": 100}, steering, "simulate", false},
		"workers that no call explains": {counts{"engine.worker engine.solve": 500}, steering, "engine.solve", false},
	} {
		slow := counts{}
		for _, part := range []counts{c.spike, c.ordinary} {
			for stack, n := range part {
				slow[stack] += n
			}
		}
		for _, source := range []bool{true, false} {
			for _, ordinary := range []counts{c.ordinary, nil} {
				f := Compare(sideOf(t, slow, source), sideOf(t, ordinary, source))
				if got := strings.NewReplacer("main.", "", "example.com/", "").Replace(f.Function); got != c.want && (source || !c.needsSource) {
					t.Errorf("%s, source %t, compared %t: got %s, want %s", name, source, ordinary != nil, got, c.want)
				}
			}
		}
	}
}

func TestAStepFunctionBehindAdaptersIsNotNamedForItsSystem(t *testing.T) {
	for outer, want := range map[string]string{"adapter.Step forward": "main.stepWorld", "Step": "main.playFrame"} {
		stack := outer + " playFrame stepWorld engine.Advance"
		if f := Compare(sideOf(t, counts{stack: 500}, true), sideOf(t, counts{stack: 50}, true)); f.Function != want {
			t.Errorf("below %s, got %s, want %s", outer, f.Function, want)
		}
	}
}

func TestALoopAroundAClosureDoesNotRunWithIt(t *testing.T) {
	slow := sideOf(t, counts{"register.func1 explode time.Sleep": 500}, true)
	for _, s := range slow.Profile.Sample {
		s.Label = nil
		for _, l := range s.Location {
			l.Line[0].Function.StartLine = 0 // as in fgprof's profiles
		}
	}
	if f := Compare(slow, Side{}); f.Function != "main.explode" {
		t.Errorf("got %s", f.Function)
	}
}

func TestAFileThatWasEditedGivesNoLines(t *testing.T) {
	for moved, want := range map[int64]int{0: 1, 3: 0} {
		slow := sideOf(t, counts{"Step translate": 500}, true)
		for _, l := range slow.Profile.Sample[0].Location {
			l.Line[0].Function.StartLine += moved
		}
		if f := Compare(slow, Side{}); len(f.Chain[0].Source) != want {
			t.Errorf("moved by %d lines, the chain is %+v", moved, f.Chain)
		}
	}
}

func TestANewFunctionThatSharesOutItsWorkIsTheEvent(t *testing.T) {
	for _, storm := range []string{"Step storm", "storm"} { // a call of the step's, and a task
		slow := counts{storm + " aim": 300, storm + " scatter": 250, "Step": 50}
		if f := Compare(sideOf(t, slow, true), sideOf(t, counts{"Step": 50}, true)); f.Function != "main.storm" {
			t.Errorf("for %s, got %s", storm, f.Function)
		}
	}
	slow := counts{"Step aim": 300, "Step scatter": 250, "Step": 1}
	if f := Compare(sideOf(t, slow, true), sideOf(t, counts{"Step": 1}, true)); f.Function != "main.aim" {
		t.Errorf("for a step that is mostly idle, got %s", f.Function)
	}
}

func TestAChangeIsNamedInsideADependency(t *testing.T) {
	head, base := counts{"Step engine.Advance engine.solve": 500, "Step engine.Advance engine.collide": 100}, counts{"Step engine.Advance engine.collide": 100}
	if f := Changed(sideOf(t, head, true), sideOf(t, base, true)); f.Function != "example.com/engine.solve" {
		t.Errorf("got %s", f.Function)
	}
}

func TestTheChainIsShortAndItsSharesFall(t *testing.T) {
	const insert = "Step rebuild addProxy engine.Insert engine.insertLeaf "
	f := Compare(sideOf(t, counts{
		"Step steer spend churn": 140, "Step rebuild": 50, insert + "engine.pickSibling": 250,
		insert + "engine.balance engine.rotate": 200, insert + "engine.balance engine.rotate runtime.growslice runtime.memmove": 400,
	}, true), sideOf(t, counts{"Step steer spend churn": 40}, true))
	var links []string
	for _, l := range f.Chain {
		links = append(links, fmt.Sprintf("%s %.2f", shortName(l.Function), l.Share))
	}
	if got, want := strings.Join(links, ", "), "rebuild 0.90, Insert 0.85, balance 0.60, rotate 0.60, growslice 0.40"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if source := f.Chain[0].Source; len(source) != 1 || source[0].Line != f.Line || source[0].Share != f.Chain[0].Share {
		t.Errorf("the lines are %+v, want line %d with all of the share", source, f.Line)
	}
	if f.Costs[0].Function != "example.com/engine.rotate" {
		t.Errorf("the costs are %+v, want rotate first", f.Costs)
	}
}

func TestAStackThatWasCutJoinsItsOwnCaller(t *testing.T) {
	slow := sideOf(t, counts{"engine.Advance engine.solve": 500, "Step simulate engine.Advance": 5, "Step rebuild engine.Insert": 100}, true)
	i := slices.IndexFunc(slow.Profile.Sample, func(s *profile.Sample) bool { return Beside(s) })
	slow.Profile.Sample[i].Label = map[string][]string{StackLabel: {Cut}}
	if f := Compare(slow, Side{}); f.Function != "main.simulate" {
		t.Errorf("got %s", f.Function)
	}
}
