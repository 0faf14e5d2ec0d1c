package render

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// tickPanel plots times against tick numbers.
type tickPanel struct {
	series []result.Tick
	canvas draw.Canvas
	plot   *plot.Plot
	unit   timeUnit
	step   int // ticks to a column
	keys   []key
}

// newTickPanel makes a panel for times up to top. A budget of 0 draws no line.
func newTickPanel(c draw.Canvas, series []result.Tick, top, budget int64) *tickPanel {
	if budgetInView(top, budget) {
		top = max(top, budget)
	}
	// A column of about a point keeps a spike of one tick visible.
	p := &tickPanel{series: series, canvas: c, unit: unitFor(top), step: stride(len(series), int(c.Size().X*1.25))}
	label := "tick"
	if p.step > 1 {
		label = fmt.Sprintf("tick (each column shows the worst of %d)", p.step)
	}
	p.plot = newPlot(label, "time ("+p.unit.name+")")
	p.plot.X.Min, p.plot.X.Max = 0, float64(len(series))
	p.plot.X.Tick.Marker = roundMarks{least: 1}
	p.plot.Y.Min, p.plot.Y.Max = 0, 1.1*p.unit.of(max(top, 1))
	p.plot.Add(levelGrid())
	return p
}

// budgetInView is false for a budget so far above the data that showing both
// would flatten the data.
func budgetInView(top, budget int64) bool { return budget > 0 && budget/8 <= top }

// outline traces the tops of the columns, each as high as m of its pick.
func (p *tickPanel) outline(picks []int, m metric, x, y func(float64) vg.Length) []vg.Point {
	points := make([]vg.Point, 0, 2*len(picks)+2)
	for column, tick := range picks {
		top := y(p.unit.of(m(&p.series[tick])))
		from, to := column*p.step, min((column+1)*p.step, len(p.series))
		points = append(points, vg.Point{X: x(float64(from)), Y: top}, vg.Point{X: x(float64(to)), Y: top})
	}
	return points
}

// area fills the columns up to m of the ticks that are worst by rank.
func (p *tickPanel) area(fill color.Color, m, rank metric) {
	picks := peaks(p.series, p.step, rank)
	p.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.FillPolygon(fill, append(p.outline(picks, m, x, y), vg.Point{X: c.Max.X, Y: y(0)}, vg.Point{X: c.Min.X, Y: y(0)}))
	}))
}

func (p *tickPanel) line(name string, stroke color.Color, m metric) {
	style, picks := draw.LineStyle{Color: stroke, Width: 1}, peaks(p.series, p.step, m)
	p.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) { c.StrokeLines(style, p.outline(picks, m, x, y)) }))
	p.keys = append(p.keys, lineKey(name, draw.LineStyle{Color: stroke, Width: 2}))
}

func lineKey(name string, style draw.LineStyle) key {
	return key{name, func(c draw.Canvas, at vg.Point) { c.StrokeLine2(style, at.X, at.Y, at.X+sampleWidth, at.Y) }}
}

func (p *tickPanel) budget(name string, budget int64) {
	if budget > 0 {
		p.level(name, budget, budgetLine)
	}
}

// level draws a line across the panel.
func (p *tickPanel) level(name string, ns int64, style draw.LineStyle) {
	name += " " + wording.Duration(ns)
	if level := p.unit.of(ns); level <= p.plot.Y.Max {
		p.plot.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
			c.StrokeLine2(style, c.Min.X, y(level), c.Max.X, y(level))
		}))
	} else {
		name += ", far above"
	}
	p.keys = append(p.keys, lineKey(name, style))
}

func (p *tickPanel) draw() { p.plot.Draw(drawLegend(p.canvas, p.keys)) }
