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
	s.entry(red, "desync", d.Headline())
	for _, text := range format.NonEmpty(d.Evidence, d.Found()) {
		s.entry(plain, "", wrap(text, proseWidth)...)
	}
	s.optional(plain, "where", d.Where())
	fields, ranges := d.BriefTables()
	s.differences("fields", fields)
	s.differences("bytes", ranges)
	s.gap()
	label := "states"
	for _, path := range d.States {
		s.file(label, path)
		label = ""
	}
}

func (s *screen) differences(label string, t view.Differences) {
	if len(t.Rows) == 0 {
		return
	}
	rows := [][]string{{"", "expected", "actual"}}
	for _, r := range t.Rows {
		expected, actual := aroundDifference(format.Printable(r.Expected), format.Printable(r.Actual))
		rows = append(rows, []string{r.Name, expected, actual})
	}
	s.gap()
	s.entry(plain, label, aligned(rows, nil)...)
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
