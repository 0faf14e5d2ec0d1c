package main

import (
	"fmt"
	"io"
	"slices"
	"time"
)

// The gate's exit codes.
const passed, failed, inconclusive = 0, 1, 3

// summary sums up some trials.
type summary struct {
	trials, named int
	exits         map[int]int
	median        string // time
}

func summarize(trials []trial) summary {
	s := summary{trials: len(trials), exits: map[int]int{}}
	var times []time.Duration
	for _, t := range trials {
		s.exits[t.Exit]++
		if t.Named {
			s.named++
		}
		times = append(times, t.Time)
	}
	if slices.Sort(times); len(times) > 0 {
		s.median = fmt.Sprintf("%.1f s", times[len(times)/2].Seconds())
	}
	return s
}

func (j *journal) print(w io.Writer) {
	fmt.Fprintln(w, "| Tick, threads, bound, machine | Same source passes | Fails | Median time | +5% fails | Right function | Median time |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|")
	line := func(title string, same, slower summary) {
		fmt.Fprintf(w, "| %s | %d of %d | %d | %s | %d of %d | %d | %s |\n", title,
			same.exits[passed], same.trials, same.exits[failed], same.median, slower.exits[failed], slower.trials, slower.named, slower.median)
	}
	var allSame, allSlower []trial
	for _, c := range conditions() {
		a, b := j.trialsOf(same(c)), j.trialsOf(slower(c))
		line(c.String(), summarize(a), summarize(b))
		allSame, allSlower = append(allSame, a...), append(allSlower, b...)
	}
	line("**all**", summarize(allSame), summarize(allSlower))

	fmt.Fprintln(w, "\n| Case | Trials | Pass | Fail | Inconclusive | Right function | Median time |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|")
	for _, r := range otherRows() {
		s, named := summarize(j.trialsOf(r)), ""
		if r.function != "" || r.engine {
			named = fmt.Sprint(s.named)
		}
		fmt.Fprintf(w, "| %s | %d | %d | %d | %d | %s | %s |\n", r.name(), s.trials, s.exits[passed], s.exits[failed], s.exits[inconclusive], named, s.median)
	}
}
