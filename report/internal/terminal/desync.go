package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const (
	proseWidth = 88 // characters beside the labels
	valueWidth = 40
)

func (s *screen) desync(r *result.Result) {
	d := view.NewDesync(r)
	if d == nil {
		return
	}
	if d.Warning() {
		s.entry(yellow, "warning", d.Headline())
		s.prose("", d.Evidence)
		s.cure(d)
		return
	}
	s.entry(red, "desync", d.Headline())
	s.prose("", d.Evidence)
	s.prose("", d.Found())
	s.optional(plain, "where", d.Where())
	s.entry(plain, "inputs", d.Played().Brief()...)
	s.prose("hint", d.ImportHint())
	for _, other := range d.OtherCauses() {
		s.prose("or else", other)
	}
	s.cure(d)
	for _, t := range d.BriefTables() {
		s.differences(t)
	}
	s.gap()
	label := "states"
	for _, path := range d.States {
		s.file(label, path)
		label = ""
	}
}

// prose writes wrapped text, unless it is empty.
func (s *screen) prose(label, text string) {
	if text != "" {
		s.entry(plain, label, wrap(text, proseWidth)...)
	}
}

func (s *screen) cure(d *view.Desync) {
	if len(d.Cure) > 0 {
		s.entry(bold, "cure", "add "+s.shell().Words(d.Cure))
	}
}

func (s *screen) differences(t view.Differences) {
	heads := t.Heads("expected", "actual")
	rows := [][]string{{"", format.Printable(heads[0]), format.Printable(heads[1]), ""}}
	for _, r := range t.Rows {
		expected, actual := aroundDifference(format.Printable(r.Expected), format.Printable(r.Actual))
		rows = append(rows, []string{r.Name, expected, actual, r.Note})
	}
	s.gap()
	s.entry(plain, t.Label, aligned(rows, nil)...)
	s.optional(plain, "", t.Rest())
}

// aroundDifference shortens two values without hiding their first difference.
func aroundDifference(a, b string) (string, string) {
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if skip := same - valueWidth/2; skip > 0 && max(len(x), len(y)) > valueWidth {
		a, b = "…"+string(x[skip:]), "…"+string(y[skip:])
	}
	return format.Shorten(a, valueWidth), format.Shorten(b, valueWidth)
}

// wrap breaks text between words into lines of about width characters.
func wrap(text string, width int) []string {
	var lines []string
	for _, word := range strings.Split(text, " ") {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func (s *screen) verification(r *result.Result) {
	for _, c := range view.VerifyChecks(r) {
		color := verdictColor(c.Verdict)
		if c.Verdict == "" {
			color = faint
		}
		label := cmp.Or(string(c.Verdict), "skipped")
		if c.Verdict == result.Inconclusive {
			label = "undecided" // as for a budget
		}
		s.entry(color, label, fmt.Sprintf("%-10s  %s", c.Name, c.Reason))
	}
}
