// Package report renders a result: as a folder of files, as a summary for the
// terminal, and in the formats that CI servers read.
package report

import (
	"io"

	"github.com/rbbench/rbbench/report/internal/render"
	"github.com/rbbench/rbbench/result"
)

// Write renders r into the folder dir as report.html, ticks.png,
// critical-path.png, restore.png, junit.xml, summary.md, bench.txt and
// trace.json. The page draws the profiles that r names, which belong under dir
// too, and notes any that it cannot read there. A result of verify has no
// timings, so it gets no charts, bench.txt or trace.json.
//
// While it draws a profile, it briefly points the environment variable that
// locates the user's configuration elsewhere, to keep pprof from reading it.
func Write(dir string, r *result.Result) error { return render.Write(dir, r) }

// Terminal writes the summary that run prints, as plain text.
func Terminal(w io.Writer, r *result.Result) error {
	return render.Terminal(w, r, render.TerminalOptions{})
}

// JUnit writes results as JUnit XML: a suite for each, with a case for each
// budget and check.
func JUnit(w io.Writer, results ...*result.Result) error { return render.JUnit(w, results...) }

// Markdown writes a summary of results for a CI job or a pull request, with the
// failures first. It stays under 512 KiB.
func Markdown(w io.Writer, results ...*result.Result) error { return render.Markdown(w, results...) }

// Annotations writes the failures as GitHub's workflow commands. root is the
// checkout's folder, from which the paths of source files are counted.
func Annotations(w io.Writer, root string, results ...*result.Result) error {
	return render.Annotations(w, root, results...)
}

// WriteSweep renders a sweep into the folder dir.
func WriteSweep(dir string, s *result.Sweep) error { return render.WriteSweep(dir, s) }

// WriteSoak renders a soak into the folder dir.
func WriteSoak(dir string, s *result.Soak) error { return render.WriteSoak(dir, s) }

// Trend gathers the results of many commits.
type Trend = render.Trend

// WriteTrend renders a trend into the folder dir.
func WriteTrend(dir string, t *Trend) error { return render.WriteTrend(dir, t) }

// Printer writes summaries for a terminal. The zero value is usable.
type Printer render.TerminalOptions

// Result writes the summary of a run, a gate or a verification.
func (p Printer) Result(w io.Writer, r *result.Result) error {
	return render.Terminal(w, r, render.TerminalOptions(p))
}

// Incident writes one incident of r.
func (p Printer) Incident(w io.Writer, r *result.Result, in *result.Incident) error {
	return render.TerminalIncident(w, r, in, render.TerminalOptions(p))
}

// Sweep writes the summary of a sweep.
func (p Printer) Sweep(w io.Writer, s *result.Sweep) error {
	return render.TerminalSweep(w, s, render.TerminalOptions(p))
}

// Soak writes the summary of a soak.
func (p Printer) Soak(w io.Writer, s *result.Soak) error {
	return render.TerminalSoak(w, s, render.TerminalOptions(p))
}

// Trend writes the summary of a trend.
func (p Printer) Trend(w io.Writer, t *Trend) error {
	return render.TerminalTrend(w, t, render.TerminalOptions(p))
}
