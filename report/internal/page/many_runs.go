package page

import (
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/report/internal/view"
)

// Sweep writes the page of a sweep, with its chart in it.
func Sweep(w io.Writer, v view.Sweep, chart image.Image) error {
	return templates().ExecuteTemplate(w, "sweep.html", struct {
		view.Sweep
		Chart image.Image
	}{v, chart})
}

// Soak writes the page of a soak, which links to its failures' folders.
func Soak(w io.Writer, v view.Soak) error { return templates().ExecuteTemplate(w, "soak.html", v) }

// Trend writes the page of a trend, for the folder dir. charts has a
// picture or nil for each series.
func Trend(w io.Writer, dir string, v trend.Trend, charts []image.Image) error {
	var sections []trendSection
	for i, s := range v.Series {
		sections = append(sections, newTrendSection(dir, s, charts[i]))
	}
	return templates().ExecuteTemplate(w, "trend.html", struct {
		trend.Trend
		Caveat   string
		Proof    command.Line
		Sections []trendSection
	}{v, trend.Caveat, v.Proof(command.Elsewhere(runtime.GOOS)), sections})
}

type trendSection struct {
	trend.Series
	Chart             image.Image // or nil
	Legend            string
	Heading, Machines []string
	Rows              []trendRow // the latest first
}

type trendRow struct {
	trend.Point
	Link, Note string
	Figures    []string
}

func newTrendSection(dir string, s trend.Series, chart image.Image) trendSection {
	table := s.Table()
	first, last := 1+table.Labels, len(table.Heading)-1
	section := trendSection{Series: s, Chart: chart, Legend: table.Legend, Heading: table.Heading[first:last]}
	for i, p := range slices.Backward(s.Results) {
		cells := table.Rows[i]
		section.Rows = append(section.Rows, trendRow{p, pageLink(dir, p.Dir), cells[last], cells[first:last]})
		machine := view.MachineText(p.Machine)
		if !slices.Contains(section.Machines, machine) {
			section.Machines = append(section.Machines, machine)
		}
	}
	return section
}

// pageLink leads from the folder from to the page of the result in dir, or is
// empty if there is none.
func pageLink(from, dir string) string {
	from, errFrom := filepath.Abs(from)
	page, errPage := filepath.Abs(filepath.Join(dir, view.PageFile))
	_, errStat := os.Stat(page)
	relative, err := filepath.Rel(from, page)
	if errors.Join(errFrom, errPage, errStat, err) != nil {
		return ""
	}
	return link(filepath.ToSlash(relative))
}
