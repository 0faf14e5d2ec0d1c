package terminal

import (
	"fmt"
	"unicode/utf8"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

func (s *screen) comparison(r *result.Result) {
	if r.Comparison == nil {
		return
	}
	c := view.Comparison{Comparison: r.Comparison}
	s.changes(c.LargestChanges(view.BriefTasks))
	s.gap()
	s.optional(yellow, "warning", view.WorkWarning(r))
	for _, spike := range format.First(c.Spikes, view.BriefSpikes) {
		s.entry(red, "spike", view.SpikeText(spike))
	}
	s.more(len(c.Spikes)-view.BriefSpikes, "spike")
	s.optional(red, "slower", c.Blame())
	s.file("profile", c.DiffProfile)
	s.entry(plain, "base", c.Method())
}

func (s *screen) changes(rows []view.Change) {
	if len(rows) == 0 {
		return
	}
	width := len("critical path") // as in the table of times
	for i, ch := range rows {
		rows[i].Label = format.OneLine(ch.Label, 32)
		width = max(width, utf8.RuneCountInString(rows[i].Label))
	}
	const layout = "%-*s %9s %9s %8s  %s"
	s.line(s.paint(faint, fmt.Sprintf(layout, width, "", "base", "head", "change", "95% interval")))
	for _, ch := range rows {
		s.line(s.paint(plain, fmt.Sprintf(layout, width, ch.Label, format.TimeOrDash(ch.Base), format.TimeOrDash(ch.Head), ch.Amount(), ch.Interval())))
	}
}
