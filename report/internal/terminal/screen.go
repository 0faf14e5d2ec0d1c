// Package terminal writes the summaries that the commands print.
package terminal

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Options says how a summary is written. Package report's Printer
// describes each field.
type Options struct {
	Dir, Program string
	Command      []string
	Color        bool
}

func (o Options) shell() command.Shell { return command.Terminal(o.Program, o.Command) }

// ANSI attributes.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

func verdictColor(v result.Verdict) string { return [...]string{green, yellow, red}[view.Severity(v)] }

// screen gathers the summary. All text reaches it through paint.
type screen struct {
	Options
	text       strings.Builder
	labelWidth int
	spaced     bool // a blank line is due before the next one
	noted      []command.Note
}

func (s *screen) paint(color, text string) string {
	text = format.Printable(text)
	if !s.Color || color == plain || text == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (s *screen) print(w io.Writer) error {
	_, err := io.WriteString(w, s.text.String())
	return err
}

func (s *screen) gap() { s.spaced = true }

func (s *screen) line(painted ...string) {
	if s.spaced {
		s.text.WriteByte('\n')
		s.spaced = false
	}
	s.text.WriteString(strings.TrimRight(strings.Join(painted, ""), " ") + "\n")
}

// heading says what was run, and how.
func (s *screen) heading(subject, run string) {
	s.line(s.paint(bold, subject), "  ", s.paint(plain, run))
}

func (s *screen) verdict(v result.Verdict, reason string) {
	s.line(s.paint(verdictColor(v), strings.ToUpper(string(v))), "  ", s.paint(plain, reason))
}

// labelGap is the least space between a label and its text.
const labelGap = 2

// entry writes lines of text, the first beside a label, which may be empty.
func (s *screen) entry(color, label string, lines ...string) {
	for _, text := range lines {
		pad := strings.Repeat(" ", max(s.labelWidth-utf8.RuneCountInString(label), 0)+labelGap)
		s.line(s.paint(color, label), pad, s.paint(plain, text))
		label = ""
	}
}

// optional writes an entry unless its text is empty.
func (s *screen) optional(color, label, text string) {
	if text != "" {
		s.entry(color, label, text)
	}
}

// command writes a command, if there is one, and its notes.
func (s *screen) command(label string, line command.Line) {
	s.optional(plain, label, line.Text)
	s.notes(line.Notes)
}

// notes writes those that are new.
func (s *screen) notes(notes []command.Note) {
	for _, note := range notes {
		if !slices.Contains(s.noted, note) {
			s.entry(plain, "", note.String())
			s.noted = append(s.noted, note)
		}
	}
}

// file gives the path of a file in the folder, if there are both.
func (s *screen) file(label, name string) {
	if s.Dir != "" && name != "" {
		s.entry(plain, label, filepath.Join(s.Dir, name))
	}
}

// more counts what was left out of a list, if anything was.
func (s *screen) more(n int, noun string) {
	if n > 0 {
		s.entry(plain, "", "and "+wording.Count(n, "more "+noun))
	}
}

func (s *screen) remark(m view.Remark) {
	color := yellow
	if m.Grave {
		color = red
	}
	s.entry(color, m.Label, m.Lines()...)
}

func (s *screen) table(t view.Table) {
	rows := append([][]string{t.Heading}, t.Rows...)
	for _, row := range aligned(rows, func(column int) bool { return column > t.Labels && column < len(t.Heading)-t.Words }) {
		s.line(row)
	}
	s.line(s.paint(faint, t.Legend))
}

// aligned joins each row's cells into a printable line, so that they form
// columns. Figures are set to the right.
func aligned(rows [][]string, isFigure func(column int) bool) []string {
	lines := make([]string, len(rows))
	for column := range rows[0] {
		width, layout := 0, "%-*s  "
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(format.Printable(row[column])))
		}
		if isFigure != nil && isFigure(column) {
			layout = "%*s  "
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf(layout, width, format.Printable(row[column]))
		}
	}
	return lines
}
