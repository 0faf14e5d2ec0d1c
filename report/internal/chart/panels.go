package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// tickPanel plots times against tick numbers.
type tickPanel struct {
	series []result.Tick
	canvas draw.Canvas
	plot   *plot.Plot
	unit   format.TimeUnit
	step   int // ticks to a column
	keys   []key
}

// newTickPanel makes a panel for times up to top. A budget of 0 draws no line.
func newTickPanel(c draw.Canvas, series []result.Tick, top, budget int64) *tickPanel {
	top, _ = withBudget(top, budget)
	// A column of about a point keeps a spike of one tick visible.
	p := &tickPanel{series: series, canvas: c, unit: format.UnitFor(top), step: format.Stride(len(series), int(c.Size().X*1.25))}
	label := "tick"
	if p.step > 1 {
		label = fmt.Sprintf("tick (each column shows the worst of %d)", p.step)
	}
	p.plot = newPlot(label, "time ("+p.unit.Name+")")
	p.plot.X.Min, p.plot.X.Max = 0, float64(len(series))
	p.plot.X.Tick.Marker = roundMarks{least: 1}
	p.plot.Y.Min, p.plot.Y.Max = 0, 1.1*p.unit.Of(max(top, 1))
	p.plot.Add(levelGrid())
	return p
}

// outline traces the tops of the columns, each as high as m of its pick.
func (p *tickPanel) outline(picks []int, m view.Metric, x, y func(float64) vg.Length) []vg.Point {
	points := make([]vg.Point, 0, 2*len(picks)+2)
	for column, tick := range picks {
		top := y(p.unit.Of(m(&p.series[tick])))
		from, to := column*p.step, min((column+1)*p.step, len(p.series))
		points = append(points, vg.Point{X: x(float64(from)), Y: top}, vg.Point{X: x(float64(to)), Y: top})
	}
	return points
}

// area fills the columns up to m of the ticks that are worst by rank.
func (p *tickPanel) area(fill color.Color, m, rank view.Metric) {
	picks := view.Peaks(p.series, p.step, rank)
	p.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.FillPolygon(fill, append(p.outline(picks, m, x, y), vg.Point{X: c.Max.X, Y: y(0)}, vg.Point{X: c.Min.X, Y: y(0)}))
	}))
}

func (p *tickPanel) line(name string, stroke color.Color, m view.Metric) {
	style, picks := draw.LineStyle{Color: stroke, Width: 1}, view.Peaks(p.series, p.step, m)
	p.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) { c.StrokeLines(style, p.outline(picks, m, x, y)) }))
	p.keys = append(p.keys, lineKey(name, draw.LineStyle{Color: stroke, Width: 2}))
}

func (p *tickPanel) budget(name string, budget int64) {
	if budget > 0 {
		p.level(name, budget, budgetLine)
	}
}

// level draws a line across the panel.
func (p *tickPanel) level(name string, ns int64, style draw.LineStyle) {
	level := p.unit.Of(ns)
	if level <= p.plot.Y.Max {
		p.plot.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
			c.StrokeLine2(style, c.Min.X, y(level), c.Max.X, y(level))
		}))
	}
	p.keys = append(p.keys, levelKey(name+" "+wording.Duration(ns), style, level <= p.plot.Y.Max))
}

func (p *tickPanel) draw() { p.plot.Draw(drawLegend(p.canvas, p.keys)) }

func largest(series []result.Tick, m view.Metric) int64 {
	var most int64
	for i := range series {
		most = max(most, m(&series[i]))
	}
	return most
}

// ranking draws bars in the narrow panel, if there are any, and returns the
// room that is left. Each bar carries its figure, so it needs no axis.
func (f *figure) ranking(title, note string, fill color.Color, bars []view.Bar) draw.Canvas {
	if len(bars) == 0 {
		return f.body
	}
	wide, c := f.split()
	const pitch vg.Length = 26
	nameStyle, labelStyle := lettering(10.5, ink), lettering(10, muted)
	c.FillText(lettering(12, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, title)
	c.FillText(labelStyle, vg.Point{X: c.Min.X, Y: c.Max.Y - 23}, note)

	names := make([]string, len(bars))
	var nameWidth, labelWidth vg.Length
	for i, b := range bars {
		for n := 32; n == 32 || nameStyle.Width(names[i]) > c.Size().X*0.4; n-- {
			names[i] = legible(b.Name, n)
		}
		nameWidth, labelWidth = max(nameWidth, nameStyle.Width(names[i])), max(labelWidth, labelStyle.Width(b.Label))
	}
	nameStyle.XAlign = text.XRight
	left := c.Min.X + nameWidth + 6
	room := c.Max.X - left - labelWidth - 5
	for i, b := range bars {
		y := c.Max.Y - 52 - vg.Length(i)*pitch
		right := left + max(room*vg.Length(b.Time)/vg.Length(bars[0].Time), 0.5)
		c.FillText(nameStyle, vg.Point{X: left - 6, Y: y + 1}, names[i])
		fillBox(c, fill, left, y-8, right, y+8)
		c.FillText(labelStyle, vg.Point{X: right + 5, Y: y + 1}, b.Label)
	}
	return wide
}
