package report

import (
	"io"

	"github.com/rbbench/rbbench/report/internal/terminal"
	"github.com/rbbench/rbbench/result"
)

// Terminal writes the summary that run prints, as plain text.
func Terminal(w io.Writer, r *result.Result) error { return Printer{}.Result(w, r) }

// Printer writes summaries for a terminal, with any control character in a name
// as an escape. The zero value is usable.
type Printer struct {
	// Dir is the report's folder as the user names it. Without it, the report's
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

// Result writes the summary of a run, a gate or a verification.
func (p Printer) Result(w io.Writer, r *result.Result) error {
	return terminal.Result(w, r, terminal.Options(p))
}

// Incident writes what looping one of r's ticks found.
func (p Printer) Incident(w io.Writer, r *result.Result, in *result.Incident) error {
	return terminal.Incident(w, r, in, terminal.Options(p))
}

// Sweep writes a sweep's answer and its tables.
func (p Printer) Sweep(w io.Writer, s *result.Sweep) error {
	return terminal.Sweep(w, s, terminal.Options(p))
}

// Soak writes a soak's verdict and its failures.
func (p Printer) Soak(w io.Writer, s *result.Soak) error {
	return terminal.Soak(w, s, terminal.Options(p))
}

// Trend writes a trend's answer and its latest results.
func (p Printer) Trend(w io.Writer, t *Trend) error {
	return terminal.Trend(w, t.history.Trend(), terminal.Options(p))
}
