package render

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// TerminalOptions says how [Terminal] writes. The zero value is usable.
type TerminalOptions struct {
	// Dir is the result folder as the user names it. Without it, the report's
	// path and the commands that loop a tick or reproduce a desync are left out.
	Dir string
	// Program is the name of the user's program. It defaults to "rbbench".
	Program string
	// Command is the words that start it, such as "./mygame", or "go", "run"
	// and ".". It defaults to Program.
	Command []string
	// Color allows ANSI colours.
	Color bool
}

func (o TerminalOptions) start() []string {
	if len(o.Command) > 0 {
		return o.Command
	}
	return named(o.Program)
}

// What the terminal has room for. The page has the rest.
const (
	terminalIncidents  = 5
	terminalCosts      = 5
	terminalStackLines = 30
)

// ANSI attributes.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// Terminal writes a summary of r that leads with the verdict. Control
// characters in r are written as escapes.
func Terminal(w io.Writer, r *result.Result, o TerminalOptions) error {
	s := &screen{TerminalOptions: o, labelWidth: len("abilities")}
	found, noted := findings(r, terminalIncidents), remarks(r)
	for _, f := range found {
		s.labelWidth = max(s.labelWidth, utf8.RuneCountInString(f.Label))
	}

	s.line(s.paint(bold, subject(r)), "  ", s.paint(plain, runText(r)))
	s.line(s.paint(verdictColor(r.Verdict), strings.ToUpper(string(r.Verdict))), "  ", s.paint(plain, r.Reason))
	s.gap()
	if r.Desync != nil {
		s.desync(desync{r.Desync, r})
		s.gap()
	}
	s.verification(r)
	s.gap()
	if r.Comparison != nil {
		s.comparison(r)
	}
	s.sides(r)
	s.timings(r)
	s.gap()
	s.network(r)
	s.gap()
	s.state(r)
	s.gap()
	s.observations(r)
	s.gap()
	for _, m := range noted {
		if m.Grave {
			s.remark(red, m)
			s.gap()
		}
	}
	for _, f := range found {
		s.finding(f)
		s.gap()
	}
	if more := len(r.Incidents) - terminalIncidents; more > 0 {
		s.entry(plain, "", "and "+wording.Count(more, "more incident"))
		s.gap()
	}
	if r.Comparison == nil {
		s.advice(r)
	}
	s.checks(r)
	for _, m := range noted {
		if !m.Grave {
			s.remark(yellow, m)
		}
	}
	if o.Dir != "" {
		if r.Desync != nil && len(r.Desync.Reproduce) > 0 {
			s.entry(plain, "reproduce", commandLine(runtime.GOOS, o.start(), reproduceArguments(o.Dir, r.Desync)))
		}
		s.entry(plain, "report", printable(filepath.Join(o.Dir, pageFile)))
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}

// TerminalIncident writes what looping one of r's ticks found, with the paths
// of the profiles.
func TerminalIncident(w io.Writer, r *result.Result, in *result.Incident, o TerminalOptions) error {
	f := describeIncident(r, *in)
	if in.Cause == result.CauseCode && in.Frame == nil {
		f.Slowest, f.Summary = true, "took "+wording.Duration(in.Worst)+"; "+in.Evidence
	}
	s := &screen{TerminalOptions: TerminalOptions{Color: o.Color}, labelWidth: max(len("profiles"), utf8.RuneCountInString(f.Label))}
	s.finding(f)
	if len(in.Stack) > 1 && !f.Spread() {
		calls := make([]string, len(in.Stack))
		for i, function := range in.Stack {
			calls[i] = shortFunction(function)
		}
		s.entry(plain, "calls", strings.Join(calls, " > "))
	}
	label := "profiles"
	for _, p := range f.Profiles() {
		s.entry(plain, label, filepath.Join(o.Dir, p.Path))
		label = ""
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}

func verdictColor(v result.Verdict) string {
	switch v {
	case result.Pass:
		return green
	case result.Fail:
		return red
	}
	return yellow
}

// screen gathers the summary. All text reaches it through paint.
type screen struct {
	TerminalOptions
	text       strings.Builder
	labelWidth int
	spaced     bool // a blank line is due before the next one
}

func (s *screen) paint(color, text string) string {
	text = printable(text)
	if !s.Color || color == plain || text == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (s *screen) gap() { s.spaced = true }

func (s *screen) line(painted ...string) {
	if s.spaced {
		s.text.WriteByte('\n')
		s.spaced = false
	}
	s.text.WriteString(strings.TrimRight(strings.Join(painted, ""), " ") + "\n")
}

// entry writes a line of text beside a label, which may be empty.
func (s *screen) entry(color, label, text string) {
	pad := strings.Repeat(" ", max(s.labelWidth-utf8.RuneCountInString(label), 0)+2)
	s.line(s.paint(color, label), pad, s.paint(plain, text))
}

func (s *screen) timings(r *result.Result) {
	rows, unit := timings(r), unitFor(r.Tick.P50)
	if len(rows) == 0 {
		return
	}
	const layout = "%-13s %7s %7s %7s"
	s.line(s.paint(faint, fmt.Sprintf(layout, "", "p50", "p99", "max")))
	for _, t := range rows {
		s.line(s.paint(plain, fmt.Sprintf(layout+" %s", t.Name, unit.figure(t.P50), unit.figure(t.P99), unit.figure(t.Max), unit.name)))
	}
}

func (s *screen) state(r *result.Result) {
	s.entry(plain, "checksum", cmp.Or(r.FinalChecksum, "none: the run did not finish"))
	if len(r.Settings.Ignore) > 0 {
		s.entry(plain, "ignored", strings.Join(r.Settings.Ignore, ", "))
	}
	if r.SnapshotBytes.Max > 0 {
		size := wording.Bytes(r.SnapshotBytes.P50)
		if most := wording.Bytes(r.SnapshotBytes.Max); most != size {
			size += ", at most " + most
		}
		s.entry(plain, "snapshot", size)
	}
	if len(r.Abilities) > 0 {
		s.entry(plain, "abilities", strings.Join(r.Abilities, ", "))
	}
}

func (s *screen) finding(f finding) {
	color, summary := red, f.Summary
	if f.Slowest {
		color = bold
	} else if f.Cause == result.CauseMachine {
		color = yellow
	}
	listCosts := f.Spread() && len(f.Costs) > 0
	if culprit := f.Culprit(); culprit != "" && (!listCosts || !f.Slowest) {
		summary += ": " + culprit
	}
	s.entry(color, f.Label, summary)

	lines := []string{f.Recorded, f.Extent()}
	if !f.Slowest {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("cause %s: %s", f.Cause, f.Evidence), ": "))
	}
	lines = append(lines, f.Doubt(), f.Fleeting())
	if listCosts {
		lines = append(lines, f.CostsTitle()+":")
		for _, c := range f.Costs[:min(terminalCosts, len(f.Costs))] {
			lines = append(lines, fmt.Sprintf("%10s  %s", costAmount(c), functionAt(c.Function, c.File, c.Line)))
		}
	}
	if s.Dir != "" && f.Repeatable() {
		lines = append(lines, commandLine(runtime.GOOS, s.start(), pauseArguments(s.Dir, f.Tick)))
	}
	for _, text := range lines {
		if text != "" {
			s.entry(plain, "", text)
		}
	}
}

func (s *screen) checks(r *result.Result) {
	for _, c := range r.Checks {
		if c.Verdict == result.Pass {
			continue
		}
		label := "failed"
		if c.Verdict != result.Fail {
			label = "undecided"
		}
		text := fmt.Sprintf("%s is %s, limit %s", c.Name, quantity(c.Measured, c.Unit), quantity(c.Limit, c.Unit))
		if c.Reason != "" && !strings.Contains(r.Reason, c.Reason) {
			text += ": " + c.Reason
		}
		s.entry(verdictColor(c.Verdict), label, text)
	}
}

func (s *screen) remark(color string, m remark) {
	label := m.Label
	for _, text := range m.lines() {
		s.entry(color, label, text)
		label = ""
	}
}
