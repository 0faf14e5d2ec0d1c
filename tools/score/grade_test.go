package main

import (
	"io"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestGrade(t *testing.T) {
	code := func(frame int, function string) result.Incident {
		return result.Incident{Frame: &frame, Cause: result.CauseCode, Function: function}
	}
	recurring := code(39, "main.(*grid).mark")
	recurring.Period = 40
	held := answer{Frame: 40, Cause: result.CauseCode, Function: "lock", Holder: "stream"}
	for name, c := range map[string]struct {
		want  answer
		got   []result.Incident
		right bool
	}{
		"a C++ method":          {inCode(5, "simulate"), []result.Incident{code(5, "Collapse::simulate")}, true},
		"beside the machine":    {inCode(5, "f"), []result.Incident{{Cause: result.CauseMachine}, code(5, "f")}, true},
		"no incident":           {inCode(5, "f"), nil, false},
		"a frame late":          {inCode(5, "f"), []result.Incident{code(6, "f")}, false},
		"the engine's function": {inCode(5, "f"), []result.Incident{code(5, "cpSpaceStep")}, false},
		"twice":                 {gradual(5, 9, "f"), []result.Incident{code(5, "f"), code(9, "f")}, false},
		"the end of an onset":   {gradual(5, 9, "f"), []result.Incident{code(9, "f")}, true},
		"before an onset":       {gradual(5, 9, "f"), []result.Incident{code(4, "f")}, false},
		"a period":              {periodic(39, 40, "mark"), []result.Incident{recurring}, true},
		"a missed period":       {periodic(39, 40, "mark"), []result.Incident{code(39, "mark")}, false},
		"after each restore":    {afterRestore("f"), []result.Incident{{AfterRestore: true, Cause: result.CauseCode, Function: "f"}}, true},
		"not tied to restores":  {afterRestore("f"), []result.Incident{{Cause: result.CauseCode, Function: "f"}}, false},
		"a missed holder":       {held, []result.Incident{code(40, "lock")}, false},
	} {
		if wrong := grade(&result.Result{Incidents: c.got}, c.want); (wrong == nil) != c.right {
			t.Errorf("%s: got %v, want right to be %t", name, wrong, c.right)
		}
	}
}

func TestAChainMustReachTheEngine(t *testing.T) {
	for last, right := range map[string]bool{"cpSpaceStep": true, "close_space": false} {
		in := result.Incident{Function: "run", Chain: []result.Link{{Function: "run"}, {Function: last}}}
		if wrong := gradeChain(&result.Result{Incidents: []result.Incident{in}}, "run", chipmunk.functions); (wrong == nil) != right {
			t.Errorf("a chain to %s: got %v", last, wrong)
		}
	}
}

func TestTheScoreFailsBelowItsTarget(t *testing.T) {
	for right, passes := range map[int]bool{22: true, 21: false} {
		s := summary{tallies: []*tally{{leastPercent: scenePercent, right: right, runs: 24}}}
		if err := s.print(io.Discard); (err == nil) != passes {
			t.Errorf("%d of 24: got %v", right, err)
		}
	}
}
