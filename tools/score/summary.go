package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/result"
)

// The targets.
const (
	plantedPercent = 95
	scenePercent   = 90
	// namedWithin is how long a planted game's repeatable spike may take to name.
	namedWithin = 4 * time.Second
)

// tally counts the runs of one line of the score.
type tally struct {
	title        string
	leastPercent int
	right, runs  int
}

// count adds a run, and prints what was wrong with it, if anything.
func (t *tally) count(name string, wrong error) {
	t.runs++
	if wrong == nil {
		t.right++
		return
	}
	for line := range strings.SplitSeq(wrong.Error(), "\n") {
		fmt.Printf("  %s: %s\n", name, line)
	}
}

// summary is the score so far.
type summary struct {
	tallies  []*tally
	skipped  []string      // what could not be run, and how to install it
	longest  time.Duration // to name a planted game's repeatable spike
	samplers []string      // of libraries
	profiles int           // opened in go tool pprof
}

func (s *summary) newTally(title string, leastPercent int) *tally {
	t := &tally{title: title, leastPercent: leastPercent}
	s.tallies = append(s.tallies, t)
	return t
}

func (s *summary) skip(reason string) {
	if !slices.Contains(s.skipped, reason) {
		s.skipped = append(s.skipped, reason)
		fmt.Println("skipped:", reason)
	}
}

func (s *summary) noteSamplers(res *result.Result) {
	for _, in := range res.Incidents {
		if in.Loop != nil {
			s.samplers = append(s.samplers, in.Loop.Sampler)
		}
	}
	if res.Comparison != nil {
		s.samplers = append(s.samplers, res.Comparison.Sampler)
	}
	slices.Sort(s.samplers)
	s.samplers = slices.DeleteFunc(slices.Compact(s.samplers), func(name string) bool { return name == "" })
}

// print writes the score, and returns an error if it misses a target.
func (s *summary) print(w io.Writer) error {
	var missed []error
	for _, t := range s.tallies {
		if t.runs > 0 {
			fmt.Fprintf(w, "%s: %d of %d (target %d%%)\n", t.title, t.right, t.runs, t.leastPercent)
		}
		if t.right*100 < t.runs*t.leastPercent {
			missed = append(missed, fmt.Errorf("below the target: %s", t.title))
		}
	}
	if s.longest > 0 {
		fmt.Fprintf(w, "longest looping to name a planted spike: %.1f s (target %v)\n", s.longest.Seconds(), namedWithin)
	}
	if s.longest > namedWithin {
		missed = append(missed, errors.New("a planted spike took too long to name"))
	}
	if len(s.samplers) > 0 {
		fmt.Fprintln(w, "libraries were sampled by:", strings.Join(s.samplers, ", "))
	}
	if s.profiles > 0 {
		fmt.Fprintln(w, "profiles opened in go tool pprof:", s.profiles)
	}
	for _, reason := range s.skipped {
		fmt.Fprintln(w, "this score is partial:", reason)
	}
	if len(s.skipped) == 0 && !slices.ContainsFunc(s.tallies, func(t *tally) bool { return t.runs > 0 }) {
		return errors.New("nothing was run: check -only and -parts")
	}
	return errors.Join(missed...)
}
