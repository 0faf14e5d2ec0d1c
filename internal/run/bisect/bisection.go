// Package bisect finds the commit behind a slowdown, a new spike or a broken
// budget.
//
// The search only asks questions, and depends on nothing but their answers. A
// lab answers them by building and measuring commits, and a journal keeps them,
// so a search is resumed by giving it the same answers again.
package bisect

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/result"
)

// Commit is one commit of the game's repository.
type Commit = baseref.Commit

// Bisection is what a search has found. Its JSON form is bisect.json.
type Bisection struct {
	Format  int            `json:"format"`
	Outcome Outcome        `json:"outcome"`
	Verdict result.Verdict `json:"verdict"` // on the bad commit
	Reason  string         `json:"reason"`

	// Commit is the guilty one or, of several, the one that lost most. Comparison
	// sets it against its parent.
	Commit     string             `json:"commit,omitempty"`
	Function   string             `json:"function,omitempty"`
	Comparison *result.Comparison `json:"comparison,omitempty"`
	Steps      []Step             `json:"steps,omitempty"` // the largest first
	Skipped    []Skip             `json:"skipped,omitempty"`

	Good     Commit  `json:"good"`
	Bad      Commit  `json:"bad"`
	Scenario string  `json:"scenario,omitempty"`
	Symptom  Symptom `json:"symptom,omitempty"`
	Budget   string  `json:"budget,omitempty"` // the one that is broken
	// Overall sets Bad against Good, unless a budget is broken.
	Overall *result.Comparison `json:"overall,omitempty"`
	Notices []string           `json:"notices,omitempty"`

	// SettingsHash stands for all that the probes' answers depend on.
	SettingsHash string  `json:"settings_hash"`
	Probes       []Probe `json:"probes"`
}

// Outcome is how a search ended.
type Outcome string

// The outcomes.
const (
	Found      Outcome = "found"      // one commit is guilty
	Spread     Outcome = "spread"     // several share the loss
	Ambiguous  Outcome = "ambiguous"  // skipped commits leave several candidates
	NoWorse    Outcome = "no-worse"   // there is nothing to find
	Unsure     Outcome = "unsure"     // the measurements cannot tell
	Unfinished Outcome = "unfinished" // it can be resumed
)

func (o Outcome) verdict() result.Verdict {
	switch o {
	case Found, Spread:
		return result.Fail
	case NoWorse:
		return result.Pass
	}
	return result.Inconclusive
}

// Symptom is how the bad commit is worse than the good one.
type Symptom string

// The symptoms.
const (
	Slowdown     Symptom = "slowdown"
	Spike        Symptom = "spike"
	BrokenBudget Symptom = "budget"
)

// Step is a place in the history where the game got worse.
type Step struct {
	// Commits has the guilty one, or all that may be, oldest first.
	Commits []Commit `json:"commits"`
	// Change is the tick's over those commits, and Share its part of a slowdown.
	Change float64 `json:"change"`
	Share  float64 `json:"share,omitempty"`
	// These are set if the step was confirmed. Result is the folder of that gate.
	Function   string             `json:"function,omitempty"`
	Result     string             `json:"result,omitempty"`
	Comparison *result.Comparison `json:"comparison,omitempty"`
	Checks     []result.Check     `json:"checks,omitempty"`
}

// Place names a step's commits in a line of text.
func (s Step) Place() string {
	first, last := s.Commits[0], s.Commits[len(s.Commits)-1]
	if len(s.Commits) == 1 {
		return Title(last)
	}
	return fmt.Sprintf("the %d commits from %s to %s", len(s.Commits), Short(first.Hash), Short(last.Hash))
}

// Skip is a commit that could not be judged.
type Skip struct {
	Commit string    `json:"commit"`
	Cause  SkipCause `json:"cause"`
	Detail string    `json:"detail"` // such as the compiler's errors
}

// SkipCause is why a commit was skipped.
type SkipCause string

// The causes.
const (
	NoBuild     SkipCause = "build"
	NoRun       SkipCause = "run"
	Undecided   SkipCause = "undecided"
	CoarseClock SkipCause = "clock"
)

// Words says what is wrong with the commit, as the end of a sentence about it.
func (c SkipCause) Words() string {
	switch c {
	case NoBuild:
		return "does not build"
	case NoRun:
		return "does not run"
	case CoarseClock:
		return "does not have a fine enough clock"
	}
	return "cannot be judged"
}

// Short abbreviates a commit's hash.
func Short(hash string) string { return fmt.Sprintf("%.12s", hash) }

// Title is a commit's short hash and subject, safe to print in a terminal.
func Title(c Commit) string {
	subject := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, c.Subject)
	return fmt.Sprintf("%s (%.72s)", Short(c.Hash), subject)
}

// Percent writes a change, as in "+5.2%".
func Percent(change float64) string { return fmt.Sprintf("%+.1f%%", 100*change) }
