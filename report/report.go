// Package report renders a result: as a folder of files, as a summary for the
// terminal, and in the formats that CI servers read.
//
// It draws on nothing but the result and the profiles in its folder, so a stored
// result renders the same anywhere. Elsewhere on the disk, [Annotations] looks
// to place files, [WriteTrend] for each result's page, and charts for a font
// that has a name's characters. Without a home folder, which pprof demands, a
// flame graph is drawn by a copy of the program that exits before its main.
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"io"
	"os"
	"sync"

	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/report/internal/bench"
	"github.com/rbbench/rbbench/report/internal/chart"
	"github.com/rbbench/rbbench/report/internal/ci"
	"github.com/rbbench/rbbench/report/internal/page"
	"github.com/rbbench/rbbench/report/internal/trace"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Write renders r into the folder dir as report.html, ticks.png,
// critical-path.png, restore.png, junit.xml, summary.md, bench.txt and
// trace.json. The page draws the profiles that r names, which belong under dir
// too, and notes any that it cannot read there. A result of verify, or a
// triage of clips, has no timings, so it gets no charts, bench.txt or trace.json.
//
// After an error, dir holds what it held before. The same goes for the other
// functions that write a folder.
func Write(dir string, r *result.Result) (err error) {
	defer failOnPanic(&err)
	files := []file{
		{view.PageFile, func(w *bytes.Buffer) error {
			// A root keeps a profile's path, and any link on the way, inside dir.
			root, err := os.OpenRoot(dir)
			if err != nil {
				return err
			}
			defer root.Close()
			return page.Result(w, r, root.FS())
		}},
		{"junit.xml", func(w *bytes.Buffer) error { return JUnit(w, r) }},
		{"summary.md", func(w *bytes.Buffer) error { return Markdown(w, r) }},
	}
	if r.Verification == nil && r.Triage == nil {
		files = append(files,
			picture("ticks.png", func() image.Image { return chart.Ticks(r) }),
			picture("critical-path.png", func() image.Image { return chart.CriticalPath(r) }),
			picture("restore.png", func() image.Image { return chart.Restore(r) }),
			file{"bench.txt", func(w *bytes.Buffer) error { return bench.Write(w, r) }},
			file{"trace.json", func(w *bytes.Buffer) error { return trace.Write(w, r) }})
	}
	return writeFiles(dir, files...)
}

// WriteSweep renders s into the folder dir as sweep.png and report.html.
func WriteSweep(dir string, s *result.Sweep) (err error) {
	defer failOnPanic(&err)
	v, err := view.NewSweep(s, false)
	if err != nil {
		return err
	}
	return writeFiles(dir, picture("sweep.png", func() image.Image { return chart.Sweep(v) }), file{view.PageFile, func(w *bytes.Buffer) error { return page.Sweep(w, v) }})
}

// WriteSoak renders s into the folder dir as soak.md and report.html. The page
// links to the failures' folders under dir.
func WriteSoak(dir string, s *result.Soak) (err error) {
	defer failOnPanic(&err)
	v, err := view.NewSoak(s, nil, "")
	if err != nil {
		return err
	}
	return writeFiles(dir,
		file{"soak.md", func(w *bytes.Buffer) error { return ci.SoakMarkdown(w, v) }},
		file{view.PageFile, func(w *bytes.Buffer) error { return page.Soak(w, v) }})
}

// file is one file of a folder, and how it is rendered.
type file struct {
	name   string
	render func(*bytes.Buffer) error
}

func picture(name string, draw func() image.Image) file {
	return file{name, func(w *bytes.Buffer) error { return encodePNG(w, draw()) }}
}

// writeFiles renders the files side by side, makes dir if need be, and writes them all or none.
func writeFiles(dir string, files ...file) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	rendered, errs := make([]swap.File, len(files)), make([]error, len(files))
	var rendering sync.WaitGroup
	for i, f := range files {
		rendering.Go(func() {
			defer failOnPanic(&errs[i])
			var content bytes.Buffer
			if err := f.render(&content); err != nil {
				errs[i] = fmt.Errorf("rendering %s: %w", f.name, err)
			}
			rendered[i] = swap.Bytes(f.name, content.Bytes())
		})
	}
	rendering.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return swap.WriteListed(dir, rendered...)
}

// failOnPanic is deferred, so that a fault in drawing does not cost the caller a
// measurement that it has yet to store.
func failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("rendering: %v", cause)
	}
}

// JUnit writes results as JUnit XML: a suite for each, with a case for each
// budget and check.
func JUnit(w io.Writer, results ...*result.Result) error { return ci.JUnit(w, results...) }

// Markdown writes a summary of results for a CI job or a pull request, with the
// failures first. It stays under 512 KiB.
func Markdown(w io.Writer, results ...*result.Result) error { return ci.Markdown(w, results...) }

// Annotations writes the failures as GitHub's workflow commands. root is the
// checkout's folder, from which the paths of source files are counted.
func Annotations(w io.Writer, root string, results ...*result.Result) error {
	return ci.Annotations(w, root, results...)
}
