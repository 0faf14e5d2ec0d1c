package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

// answer is an incident, as far as it is scored.
type answer struct {
	Frame int // or noFrame
	// Latest, if set, accepts any frame from Frame to this one: a gradual onset.
	Latest       int
	Period       int
	AfterRestore bool
	Cause        result.Cause
	Function     string // without its package or type
	Holder       string // likewise; it is compared only where one is expected
}

// noFrame is the Frame of an incident that no one frame is to blame for.
const noFrame = -1

func answerOf(in result.Incident) answer {
	a := answer{Frame: noFrame, Period: in.Period, AfterRestore: in.AfterRestore, Cause: in.Cause}
	a.Function, a.Holder = bareName(in.Function), bareName(in.Holder)
	if in.Frame != nil {
		a.Frame = *in.Frame
	}
	return a
}

// bareName drops a function's package, namespace or type.
func bareName(function string) string { return function[strings.LastIndexAny(function, ".:")+1:] }

func (a answer) accepts(got answer) bool {
	return a.Frame <= got.Frame && got.Frame <= a.lastAccepted() &&
		a.Period == got.Period && a.AfterRestore == got.AfterRestore &&
		a.Cause == got.Cause && strings.EqualFold(a.Function, got.Function) && (a.Holder == "" || a.Holder == got.Holder)
}

// lastAccepted is the last frame at which the incident may be said to begin.
func (a answer) lastAccepted() int {
	if a.Latest > 0 {
		return a.Latest
	}
	return a.Frame
}

func (a answer) String() string {
	text := string(a.Cause)
	if a.Function != "" {
		text += " in " + a.Function
	}
	if a.Frame != noFrame {
		text += fmt.Sprint(" from frame ", a.Frame)
	}
	if a.Latest > 0 {
		text += fmt.Sprint(" to ", a.Latest)
	}
	if a.Period > 0 {
		text += fmt.Sprintf(", every %d frames", a.Period)
	}
	if a.AfterRestore {
		text += ", after each restore"
	}
	if a.Holder != "" {
		text += ", held by " + a.Holder
	}
	return text
}

// grade says how a result differs from the right one: an answer that is
// missing, or an incident that blames the game for something else.
func grade(res *result.Result, want ...answer) error {
	var wrong []error
	missing := slices.Clone(want)
	for _, in := range res.Incidents {
		got := answerOf(in)
		if i := slices.IndexFunc(missing, func(a answer) bool { return a.accepts(got) }); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if in.Cause != result.CauseMachine {
			wrong = append(wrong, fmt.Errorf("unexpected: %v (%s)", got, in.Evidence))
		}
	}
	for _, a := range missing {
		wrong = append(wrong, fmt.Errorf("missing: %v", a))
	}
	return errors.Join(wrong...)
}

// gradeTrend checks that tick time is said to grow if, and only if, it does.
func gradeTrend(res *result.Result, grows bool) error {
	if slices.ContainsFunc(res.Trends, func(t result.Trend) bool { return t.Metric == "tick_ns" }) != grows {
		return fmt.Errorf("trends are %v", res.Trends)
	}
	return nil
}

// gradeChain checks that a chain leads from the game's function into the engine.
func gradeChain(res *result.Result, function string, inEngine *regexp.Regexp) error {
	for _, in := range res.Incidents {
		reaches := slices.ContainsFunc(in.Chain, func(l result.Link) bool { return inEngine.MatchString(l.Function) })
		if reaches && bareName(in.Function) == function {
			return nil
		}
	}
	return fmt.Errorf("no chain leads from %s into the engine", function)
}
