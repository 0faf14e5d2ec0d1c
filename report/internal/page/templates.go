// Package page writes the web pages, each of which is one self-contained file.
package page

import (
	"cmp"
	"embed"
	"html/template"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
)

// A view is a template in web/views, named in web/page.html, and a script
// beside it if it has behaviour. Text and tables need no script, as some CI
// servers forbid scripts in artifacts. What all pages share is in web/frame.
//
//go:embed web
var web embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"duration":      wording.Duration,
		"bytes":         wording.Bytes,
		"count":         wording.Count,
		"percent":       format.Percent,
		"quantity":      format.Quantity,
		"checkFigure":   view.CheckFigure,
		"function":      wording.ShortFunction,
		"briefFunction": func(name string) string { return format.FunctionWithin(name, "", 0, view.BriefFunction) },
		"gain":          view.Gain,
		"place":         wording.Place,
		"amount":        view.CostAmount,
		"ranges":        format.TickRanges,
		"machine":       view.MachineText,
		"cpus":          wording.CPUs,
		"noise":         view.NoiseText,
		"sampler":       view.SamplerText,
		"signed":        format.SignedPercent,
		"timeOrDash":    format.TimeOrDash,
		"observed":      view.ObservedFigures,
		"join":          strings.Join,
		"longest":       longest,
		"subject":       view.Subject,
		"run":           view.RunText,
		"timings":       view.Timings,
		"criticalTasks": view.CriticalTasks,
		"spike":         view.SpikeText,
		"saved":         view.Saved,
		"stretch":       view.StretchName,
		"link":          link,
		"params":        view.Params,
		"huntPlot":      newHuntPlot,
		"roll":          newInputRoll,
		"next":          func(i int) int { return i + 1 },
	}).ParseFS(web, "web/*.html", "web/frame/*.html", "web/views/*.html"))
})

// concatenate joins the embedded files that match each pattern. With constant
// patterns, neither finding nor reading them can fail.
func concatenate(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(web, pattern)
		for _, name := range names {
			text, _ := web.ReadFile(name)
			all.Write(text)
		}
	}
	return all.String()
}

// link leads from a page to a path that counts from its folder.
func link(path string) string { return (&url.URL{Path: "./" + path}).String() }

// longest is the time that fills a bar of a ranking, which is never empty.
func longest(bars []view.Bar) int64 {
	return max(1, slices.MaxFunc(bars, func(a, b view.Bar) int { return cmp.Compare(a.Time, b.Time) }).Time)
}
