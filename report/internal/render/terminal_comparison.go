package render

import (
	"fmt"
	"path/filepath"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	terminalTasks  = 4
	terminalSpikes = 3
)

func (s *screen) comparison(r *result.Result) {
	c := comparison{r.Comparison}
	s.changes(c.changes(terminalTasks))
	s.gap()
	if warning := workWarning(r); warning != "" {
		s.entry(yellow, "warning", warning)
	}
	for _, spike := range c.Spikes[:min(terminalSpikes, len(c.Spikes))] {
		s.entry(red, "spike", spikeText(spike))
	}
	if more := len(c.Spikes) - terminalSpikes; more > 0 {
		s.entry(plain, "", "and "+wording.Count(more, "more spike"))
	}
	if blame := c.blame(); blame != "" {
		s.entry(red, "slower", blame)
	}
	if s.Dir != "" && c.DiffProfile != "" {
		s.entry(plain, "profile", filepath.Join(s.Dir, c.DiffProfile))
	}
	s.entry(plain, "base", c.Method())
	s.gap()
}

func (s *screen) changes(rows []change) {
	if len(rows) == 0 {
		return
	}
	width := len("critical path") // as in the table of times
	for i, ch := range rows {
		rows[i].Label = shorten(printable(ch.Label), 32)
		width = max(width, utf8.RuneCountInString(rows[i].Label))
	}
	const layout = "%-*s %9s %9s %8s  %s"
	s.line(s.paint(faint, fmt.Sprintf(layout, width, "", "base", "head", "change", "95% interval")))
	for _, ch := range rows {
		s.line(s.paint(plain, fmt.Sprintf(layout, width, ch.Label, timeOrDash(ch.Base), timeOrDash(ch.Head), ch.Amount(), ch.Interval())))
	}
}

func timeOrDash(ns int64) string {
	if ns == 0 {
		return "–"
	}
	return wording.Duration(ns)
}
