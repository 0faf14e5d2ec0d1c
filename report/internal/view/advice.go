package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Bar is one row of a ranking.
type Bar struct {
	Name  string
	Time  int64
	Label string
}

// NewBar labels a bar with its time.
func NewBar(name string, ns int64) Bar { return Bar{name, ns, wording.Duration(ns)} }

// Ranked returns the longest bars, longest first, without the empty ones.
func Ranked(bars []Bar) []Bar {
	const most = 10
	bars = slices.DeleteFunc(bars, func(b Bar) bool { return b.Time <= 0 })
	slices.SortStableFunc(bars, func(a, b Bar) int { return cmp.Compare(b.Time, a.Time) })
	return format.First(bars, most)
}

// CriticalTasks ranks the tasks by their time on the critical path. By share
// alone, a trivial task at the root of the graph would come first.
func CriticalTasks(r *result.Result) []Bar {
	var bars []Bar
	for _, t := range r.Tasks {
		bars = append(bars, Bar{t.Name, t.CriticalTime, wording.Duration(t.CriticalTime) + ", " + format.Percent(t.Critical)})
	}
	return Ranked(bars)
}

// AdviceText says what to change, and on what condition.
func AdviceText(a result.Advice) string {
	switch a.Change {
	case "twice-as-fast":
		return fmt.Sprintf("make %s twice as fast", a.Task)
	case "render-only":
		if len(a.With) > 0 {
			return fmt.Sprintf("run %s and %s on the render frame only, if they are cosmetic", a.Task, strings.Join(a.With, ", "))
		}
		return fmt.Sprintf("run %s on the render frame only, if it is cosmetic", a.Task)
	case "remove-edge":
		return fmt.Sprintf("stop %s waiting for %s", a.Task, a.After)
	case "remove-exclusive":
		return fmt.Sprintf("share the exclusive resource %s", a.Resource)
	}
	return a.Change + " " + a.Task
}

// BreakdownBars lists the four parts of the mean tick, or nothing for a game
// with no tasks to schedule.
func BreakdownBars(r *result.Result) []Bar {
	if len(r.Scaling) == 0 {
		return nil
	}
	b := r.Breakdown
	if IsProgram(r.Settings) { // whose locks and scheduling cannot be told from its other work
		return []Bar{NewBar("work on the path", b.Work), NewBar("waiting for a thread", b.WorkerWait), NewBar("outside its tasks", b.Overhead+b.ExclusiveWait)}
	}
	return []Bar{
		NewBar("work on the path", b.Work), NewBar("waiting for a worker", b.WorkerWait),
		NewBar("waiting for an exclusive", b.ExclusiveWait), NewBar("scheduler overhead", b.Overhead),
	}
}

// CompetitionText says what the competing threads cost, or is empty.
func CompetitionText(r *result.Result) string {
	c := r.Competition
	if c == nil {
		return ""
	}
	var threads []string
	for _, t := range c.Threads {
		threads = append(threads, fmt.Sprintf("%s (%s)", t.Name, wording.Duration(t.Work)))
	}
	text := fmt.Sprintf("%s take the mean tick from %s to %s, and p99 from %s to %s", strings.Join(threads, " and "),
		wording.Duration(c.Alone.Mean), wording.Duration(c.Beside.Mean), wording.Duration(c.Alone.P99), wording.Duration(c.Beside.P99))
	if r.Settings.Budget > 0 {
		text += fmt.Sprintf("; %s over budget, against %d alone", wording.Count(c.OverBeside, "tick"), c.OverAlone)
	}
	return text
}
