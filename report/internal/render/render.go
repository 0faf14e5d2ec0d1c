// Package render renders a result: as a summary for the terminal, as one
// self-contained web page, as charts for a pull request, and in the formats
// that CI servers and benchstat read.
//
// It draws on nothing but the [result.Result] it is given and the profiles in
// its folder, so a stored result renders the same anywhere. Elsewhere on the disk,
// [Annotations] looks to place files, [WriteTrend] for each result's page, and
// charts for a font that has a name's characters.
package render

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
// critical-path.png, restore.png, junit.xml, summary.md, bench.txt and
// trace.json. The page draws the profiles that r names, which belong under dir
// too, and notes any that it cannot read there. A result of verify has no
// timings, so it gets no charts, bench.txt or trace.json.
func Write(dir string, r *result.Result) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	// A root keeps a profile's path, and any link on the way, inside dir.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	defer root.Close()
	for _, file := range []struct {
		name   string
		timed  bool
		render func(io.Writer, *result.Result) error
	}{
		{pageFile, false, func(w io.Writer, r *result.Result) error { return writePage(w, r, root.FS()) }},
		{"ticks.png", true, writeTicksChart},
		{"critical-path.png", true, writeCriticalPathChart},
		{"restore.png", true, writeRestoreChart},
		{"junit.xml", false, func(w io.Writer, r *result.Result) error { return JUnit(w, r) }},
		{"summary.md", false, func(w io.Writer, r *result.Result) error { return Markdown(w, r) }},
		{"bench.txt", true, writeBench},
		{"trace.json", true, writeTrace},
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
