package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/result"
)

const (
	terminalProseWidth = 88 // characters beside the labels
	terminalValueWidth = 40
)

func (s *screen) desync(d desync) {
	s.entry(red, "desync", d.Headline())
	for _, text := range nonEmpty(d.Evidence, d.Found()) {
		for _, line := range wrap(text, terminalProseWidth) {
			s.entry(plain, "", line)
		}
	}
	if where := d.Where(); where != "" {
		s.entry(plain, "where", where)
	}
	fields, ranges := d.briefTables()
	s.differences("fields", fields)
	s.differences("bytes", ranges)
	if s.Dir != "" {
		s.gap()
		label := "states"
		for _, path := range d.States {
			s.entry(plain, label, filepath.Join(s.Dir, path))
			label = ""
		}
	}
}

func (s *screen) differences(label string, t differences) {
	if len(t.Rows) == 0 {
		return
	}
	rows := [][3]string{{"", "expected", "actual"}}
	for _, r := range t.Rows {
		expected, actual := whereTheyPart(printable(r.Expected), printable(r.Actual))
		rows = append(rows, [3]string{printable(r.Name), expected, actual})
	}
	var name, value int
	for _, r := range rows {
		name, value = max(name, utf8.RuneCountInString(r[0])), max(value, utf8.RuneCountInString(r[1]))
	}
	s.gap()
	for _, r := range rows {
		s.entry(plain, label, fmt.Sprintf("%-*s  %-*s  %s", name, r[0], value, r[1], r[2]))
		label = ""
	}
	if rest := t.Rest(); rest != "" {
		s.entry(plain, "", rest)
	}
}

// whereTheyPart shortens two values without hiding their first difference.
func whereTheyPart(a, b string) (string, string) {
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if skip := same - terminalValueWidth/2; skip > 0 && max(len(x), len(y)) > terminalValueWidth {
		a, b = "…"+string(x[skip:]), "…"+string(y[skip:])
	}
	return shorten(a, terminalValueWidth), shorten(b, terminalValueWidth)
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
	for _, c := range verifyChecks(r) {
		color := verdictColor(c.Verdict)
		if c.Verdict == "" {
			color = faint
		}
		s.entry(color, cmp.Or(string(c.Verdict), "skipped"), fmt.Sprintf("%-10s  %s", c.Name, c.Reason))
	}
}
