// Package report renders a result: as a folder of files, as a summary for the
// terminal, and in the formats that CI servers read.
package report

import (
	"io"

	"github.com/rbbench/rbbench/internal/render"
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
