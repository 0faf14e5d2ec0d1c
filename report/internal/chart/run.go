package chart

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const noTicks = "No tick was measured."

// layer is one phase in the stack of a tick.
type layer struct {
	name string
	fill color.Color
	time view.Metric
}

var layers = []layer{
	{"restore", orange, view.RestoreTime},
	{"resimulation", blue, func(t *result.Tick) int64 { return t.Resimulation }},
	{"save", teal, func(t *result.Tick) int64 { return t.Save }},
	{"render", sky, func(t *result.Tick) int64 { return t.Render }},
	{"confirm", pink, func(t *result.Tick) int64 { return t.Confirm }},
}

// Ticks draws the time of each tick, by phase.
func Ticks(r *result.Result) image.Image {
	f := newRunFigure(r, "time of each tick", statsText(r.Tick))
	if len(r.Series) == 0 {
		return f.blank(noTicks)
	}
	p := newTickPanel(f.body, r.Series, largest(r.Series, view.TotalTime), r.Settings.Budget)
	// Each sum is painted over the larger one before it, which leaves no seams.
	for i, l := range slices.Backward(layers) {
		if largest(r.Series, l.time) == 0 {
			continue
		}
		p.area(l.fill, func(t *result.Tick) (sum int64) {
			for _, below := range layers[:i+1] {
				sum += below.time(t)
			}
			return sum
		}, view.TotalTime)
		p.keys = slices.Insert(p.keys, 0, swatch(l.name, l.fill))
	}
	p.budget("budget", r.Settings.Budget)
	markIncidents(p, r)
	p.draw()
	return f.image
}

func statsText(s result.Stats) string {
	if s.Max == 0 {
		return ""
	}
	return fmt.Sprintf("p50 %s, p99 %s, max %s", wording.Duration(s.P50), wording.Duration(s.P99), wording.Duration(s.Max))
}

// markIncidents puts a pointer in the strip above the data for each incident,
// and names as many as have room, worst first.
func markIncidents(p *tickPanel, r *result.Result) {
	if len(r.Incidents) == 0 {
		return
	}
	pointer := func(c draw.Canvas, at vg.Point) {
		c.FillPolygon(vermilion, []vg.Point{{X: at.X - 4.5, Y: at.Y + 4}, {X: at.X + 4.5, Y: at.Y + 4}, {X: at.X, Y: at.Y - 4}})
	}
	p.keys = append(p.keys, key{"incident", func(c draw.Canvas, at vg.Point) { pointer(c, at.Add(vg.Point{X: sampleWidth / 2})) }})
	p.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		height := c.Max.Y - 14
		var taken [][2]vg.Length
		marked := map[int]bool{}
		at := func(in result.Incident) vg.Length { return x(float64(in.Tick) + 0.5) }
		for _, in := range r.Incidents {
			if column := in.Tick / p.step; !marked[column] {
				marked[column] = true
				pointer(c, vg.Point{X: at(in), Y: height})
			}
		}
		style := lettering(10, ink)
		style.XAlign = text.XCenter
		for _, f := range view.Findings(r, 8) {
			name := f.Label + " (" + legible(string(f.Cause), 12) + ")"
			if f.Task != "" {
				name = f.Label + ": " + legible(f.Task, 24)
			}
			half := style.Width(name)/2 + 5
			centre := min(max(at(f.Incident), c.Min.X+half), c.Max.X-half)
			if f.Slowest || slices.ContainsFunc(taken, func(t [2]vg.Length) bool { return t[0] < centre+half && centre-half < t[1] }) {
				continue
			}
			taken = append(taken, [2]vg.Length{centre - half, centre + half})
			c.FillText(style, vg.Point{X: centre, Y: height + 12}, name)
		}
	}))
}

// CriticalPath draws each tick beside its critical path, and the tasks on it.
func CriticalPath(r *result.Result) image.Image {
	f := newRunFigure(r, "critical path", statsText(r.CriticalPath))
	if len(r.Series) == 0 {
		return f.blank(noTicks)
	}
	canvas := f.ranking("Tasks most on the critical path", "mean time on it in a tick, and share of passes", vermilion, view.CriticalTasks(r))
	top := max(largest(r.Series, view.WorkTime), largest(r.Series, view.TotalTime), largest(r.Series, view.CriticalPathTime))
	p := newTickPanel(canvas, r.Series, top, r.Settings.Budget)
	p.area(haze, view.WorkTime, view.WorkTime)
	p.keys = append(p.keys, swatch("total work", haze))
	p.line("tick", blue, view.TotalTime)
	p.line("critical path", vermilion, view.CriticalPathTime)
	p.budget("budget", r.Settings.Budget)
	p.draw()
	return f.image
}

// Restore draws the time of each restore, and the slowest parts.
func Restore(r *result.Result) image.Image {
	f := newRunFigure(r, "time to restore a snapshot", statsText(r.Restore))
	top := largest(r.Series, view.RestoreTime)
	if len(r.Series) == 0 {
		return f.blank(noTicks)
	} else if top == 0 {
		return f.blank("No tick rolled back, so nothing was restored.")
	}
	canvas := f.ranking("Parts slowest to restore", "median time and size", orange, restoredParts(r))
	own := restoreBudget(r)
	p := newTickPanel(canvas, r.Series, top, own)
	p.area(orange, view.RestoreTime, view.RestoreTime)
	p.keys = append(p.keys, swatch("restore", orange))
	p.level("median", r.Restore.P50, draw.LineStyle{Color: blue, Width: 1.2})
	if own > 0 {
		p.budget("restore budget", own)
	} else {
		p.budget("tick budget", r.Settings.Budget)
	}
	p.draw()
	return f.image
}

// restoreBudget is the limit on the longest restore, or 0.
func restoreBudget(r *result.Result) int64 {
	for _, c := range r.Checks {
		if c.Name == budget.Restore+".max" {
			return c.Limit
		}
	}
	return 0
}

func restoredParts(r *result.Result) []view.Bar {
	var bars []view.Bar
	for _, p := range r.Parts {
		label := wording.Duration(p.Restore.P50)
		if p.Bytes.P50 > 0 {
			label += ", " + wording.Bytes(p.Bytes.P50)
		}
		bars = append(bars, view.Bar{Name: p.Name, Time: p.Restore.P50, Label: label})
	}
	return view.Ranked(bars)
}
