package render

import (
	"fmt"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// adviceText says what to change, and on what condition.
func adviceText(a result.Advice) string {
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

// breakdownBars lists the four parts of the mean tick, or nothing for a game
// with no tasks to schedule.
func breakdownBars(r *result.Result) []bar {
	if len(r.Scaling) == 0 {
		return nil
	}
	b := r.Breakdown
	bars := []bar{
		{"work on the path", b.Work, ""}, {"waiting for a worker", b.WorkerWait, ""},
		{"waiting for an exclusive", b.ExclusiveWait, ""}, {"scheduler overhead", b.Overhead, ""},
	}
	for i := range bars {
		bars[i].Label = wording.Duration(bars[i].Time)
	}
	return bars
}

// competitionText says what the competing threads cost, or is empty.
func competitionText(r *result.Result) string {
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

func (s *screen) advice(r *result.Result) {
	var parts []string
	for _, b := range breakdownBars(r) {
		parts = append(parts, b.Label+" "+b.Name)
	}
	if len(parts) > 0 {
		s.entry(plain, "mean tick", strings.Join(parts, ", "))
	}
	label := "predicted"
	for _, a := range r.Advice {
		s.entry(plain, label, fmt.Sprintf("%9s  %s", "-"+wording.Duration(a.Saved), adviceText(a)))
		label = ""
	}
	parts = nil
	for _, at := range r.Scaling {
		if at.Workers&(at.Workers-1) == 0 {
			parts = append(parts, fmt.Sprintf("%s on %d", wording.Duration(at.Tick), at.Workers))
		}
	}
	if len(parts) > 0 {
		s.entry(plain, label, "a tick of "+strings.Join(parts, ", ")+" workers")
	}
	if text := competitionText(r); text != "" {
		s.entry(plain, "threads", text)
	}
	s.gap()
}

// schedule is the page's view of where the tick goes and what would shorten it.
type schedule struct {
	Breakdown, Advice, Scaling []bar
	Competition                string
}

// Schedule returns that view, or nil if there is nothing to show.
func (p page) Schedule() *schedule {
	s := &schedule{Breakdown: breakdownBars(p.Result), Competition: competitionText(p.Result)}
	for _, a := range p.Advice {
		s.Advice = append(s.Advice, bar{adviceText(a), a.Saved, wording.Duration(a.Saved)})
	}
	for _, at := range p.Scaling {
		s.Scaling = append(s.Scaling, bar{wording.Count(at.Workers, "worker"), at.Tick, wording.Duration(at.Tick)})
	}
	if s.Breakdown == nil && s.Competition == "" {
		return nil
	}
	return s
}

// longest is the time that fills a ranking's bar.
func longest(bars []bar) int64 {
	most := int64(1)
	for _, b := range bars {
		most = max(most, b.Time)
	}
	return most
}
