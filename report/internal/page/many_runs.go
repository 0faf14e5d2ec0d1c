package page

import (
	"bytes"
	"errors"
	"html/template"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// plottedSeries is how many series of a trend get charts.
const plottedSeries = 12

// Sweep writes the page of a sweep.
func Sweep(w *bytes.Buffer, v view.Sweep) error {
	var settings []result.Settings
	for _, variant := range v.Variants {
		settings = append(settings, variant.Settings)
	}
	return frame{Title: v.Subject + " by " + v.Name}.write(w, "sweep.html", struct {
		view.Sweep
		Plots  []plot
		Params []view.Param
	}{v, sweepPlots(v), view.Params(settings...)})
}

// Soak writes the page of a soak, which links to its failures' folders.
func Soak(w *bytes.Buffer, v view.Soak) error {
	return frame{Title: v.Subject + " " + v.Kind, Script: template.JS(concatenate("web/soak/*.js"))}.write(w, "soak.html", v)
}

// Trend writes the page of a trend, for the folder dir.
func Trend(w *bytes.Buffer, dir string, v trend.Trend) error {
	var sections []trendSection
	plotted := 0
	for _, s := range v.Series {
		section := newTrendSection(dir, s)
		if plotted < plottedSeries && len(trend.TimedPoints(s.Results)) > 0 {
			section.Plots = trendPlots(s, section.Rows)
			plotted++
		}
		sections = append(sections, section)
	}
	return frame{Title: "Trend", Generator: "rbbench trend"}.write(w, "trend.html", struct {
		trend.Trend
		Caveat   string
		Proof    command.Line
		Sections []trendSection
	}{v, trend.Caveat, v.Proof(command.Elsewhere(runtime.GOOS)), sections})
}

type trendSection struct {
	trend.Series
	Plots             []plot // the ticks first
	Legend            string
	Heading, Machines []string
	Rows              []trendRow // the latest first
}

type trendRow struct {
	trend.Point
	Link, Note string
	Figures    []string
}

func newTrendSection(dir string, s trend.Series) trendSection {
	table := s.Table()
	first, last := 1+table.Labels, len(table.Heading)-1
	section := trendSection{Series: s, Legend: table.Legend, Heading: table.Heading[first:last]}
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
