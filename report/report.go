// Package report renders a result: as a summary for the terminal, as one
// self-contained web page, as charts for a pull request, and in the formats
// that CI servers and benchstat read.
//
// It draws on nothing but the [result.Result] it is given, so a stored result
// renders the same anywhere. Only [Annotations] looks at the disk, to place files.
package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/result"
)

const pageFile = "report.html"

// Write renders r into the folder dir as report.html, ticks.png,
// critical-path.png, restore.png, junit.xml, summary.md and bench.txt. The page
// links to the profiles that r names, which belong under dir too. A result of
// verify has no timings, so it gets no charts and no bench.txt.
func Write(dir string, r *result.Result) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	for _, file := range []struct {
		name   string
		timed  bool
		render func(io.Writer, *result.Result) error
	}{
		{pageFile, false, writePage},
		{"ticks.png", true, writeTicksChart},
		{"critical-path.png", true, writeCriticalPathChart},
		{"restore.png", true, writeRestoreChart},
		{"junit.xml", false, func(w io.Writer, r *result.Result) error { return JUnit(w, r) }},
		{"summary.md", false, func(w io.Writer, r *result.Result) error { return Markdown(w, r) }},
		{"bench.txt", true, writeBench},
	} {
		if file.timed && r.Verification != nil {
			continue
		}
		var content bytes.Buffer
		if err := file.render(&content, r); err != nil {
			return fmt.Errorf("rendering %s: %w", file.name, err)
		}
		if err := os.WriteFile(filepath.Join(dir, file.name), content.Bytes(), 0o666); err != nil {
			return fmt.Errorf("writing the report: %w", err)
		}
	}
	return nil
}
