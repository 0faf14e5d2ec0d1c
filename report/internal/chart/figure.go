// Package chart draws the pictures, for a pull request or a page.
package chart

import (
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Okabe and Ito's palette, which stays distinct under colour blindness.
var (
	orange    = color.RGBA{0xe6, 0x9f, 0x00, 0xff}
	sky       = color.RGBA{0x56, 0xb4, 0xe9, 0xff}
	teal      = color.RGBA{0x00, 0x9e, 0x73, 0xff}
	blue      = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	vermilion = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	pink      = color.RGBA{0xcc, 0x79, 0xa7, 0xff}

	ink   = color.Gray{0x1c}
	muted = color.Gray{0x60}
	haze  = color.Gray{0xcc}
	rule  = color.Gray{0xe6}
)

var budgetLine = draw.LineStyle{Color: ink, Width: 1.2, Dashes: []vg.Length{5, 3}}

const (
	figureWidth  vg.Length = 880
	figureHeight vg.Length = 400
	figureMargin vg.Length = 18
)

// DPI is lowered only by fuzzing, whose time would all go into pixels.
var DPI = 144

// figure is one PNG: a heading over one or two panels.
type figure struct {
	image image.Image
	body  draw.Canvas
}

func newFigure() *figure {
	canvas := vgimg.NewWith(vgimg.UseWH(figureWidth, figureHeight), vgimg.UseDPI(DPI))
	return &figure{canvas.Image(), draw.Crop(draw.New(canvas), figureMargin, -figureMargin, figureMargin-6, -figureMargin)}
}

// newRunFigure puts what r ran, and a detail, under the title.
func newRunFigure(r *result.Result, title, detail string) *figure {
	f := newFigure()
	c := f.body
	title = legible(r.Workload, 48) + ": " + title
	c.FillText(lettering(16, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, title)
	if r.Settings.Net != "" {
		style := lettering(11, muted)
		style.XAlign = text.XRight
		room := c.Size().X - lettering(16, ink).Width(title) - 24
		c.FillText(style, vg.Point{X: c.Max.X, Y: c.Max.Y - 8}, fitted(style, view.NetText(r.Settings), room))
	}
	facts := append([]string{view.LoadText(r)}, format.NonEmpty(detail)...)
	// A picture travels without the report's warnings.
	if view.Throttled(r) {
		facts = append(facts, "throttled")
	}
	if view.Busy(r) {
		facts = append(facts, "the machine was busy")
	}
	if r.FinalChecksum != "" {
		facts = append(facts, "checksum "+legible(r.FinalChecksum, 16))
	}
	f.headingLine(27, lettering(11, muted), strings.Join(facts, "  ·  "))
	f.body.Max.Y -= 46
	return f
}

// newAnswerFigure puts an answer, and what was run, under the title.
func newAnswerFigure(title, answer, run string) *figure {
	f := newFigure()
	f.headingLine(7, lettering(16, ink), title)
	down := vg.Length(27)
	for _, line := range answerLines(format.Shorten(answer, format.LongestText), f.body.Size().X) {
		f.headingLine(down, lettering(11, ink), line)
		down += 15
	}
	f.headingLine(down, lettering(11, muted), run)
	f.body.Max.Y -= down + 16
	return f
}

// headingLine writes as much of a line as fits, so far down from the top.
func (f *figure) headingLine(down vg.Length, style text.Style, line string) {
	f.body.FillText(style, vg.Point{X: f.body.Min.X, Y: f.body.Max.Y - down}, fitted(style, line, f.body.Size().X))
}

// blank finishes a figure that has no data, with the reason.
func (f *figure) blank(reason string) image.Image {
	placard(f.body, reason)
	return f.image
}

// answerLines gives the clauses that do not fit in width a second line.
func answerLines(answer string, width vg.Length) []string {
	style := lettering(11, ink)
	for end := len(answer); end > 0; end = max(strings.LastIndex(answer[:end], "; "), strings.LastIndex(answer[:end], ": ")) {
		if style.Width(answer[:end]+";") > width {
			continue
		} else if end == len(answer) {
			break
		}
		return []string{answer[:end+1], answer[end+2:]}
	}
	return []string{answer}
}

// split divides the body between a wide panel and a narrow one.
func (f *figure) split() (wide, narrow draw.Canvas) {
	width := f.body.Size().X
	return draw.Crop(f.body, 0, -width*0.41, 0, 0), draw.Crop(f.body, width*0.62, 0, 0, 0)
}

// placard fills a panel that has no data with the reason.
func placard(c draw.Canvas, reason string) {
	style := lettering(13, muted)
	style.XAlign = text.XCenter
	c.FillText(style, c.Center(), reason)
}

func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = lettering(11, muted).Font, muted
		axis.Tick.Label.Font, axis.Tick.Label.Color = lettering(10, muted).Font, muted
		axis.Label.TextStyle.Handler, axis.Tick.Label.Handler = lettering(11, muted).Handler, lettering(10, muted).Handler
		axis.Color, axis.Tick.Color = haze, haze
		axis.Label.Padding, axis.Tick.Length, axis.Padding = 6, 4, 0
		axis.Tick.Marker = roundMarks{}
	}
	return p
}

func levelGrid() *plotter.Grid {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, rule
	return grid
}

// roundMarks marks an axis at multiples of 1, 2 or 5 times a power of ten.
type roundMarks struct{ least float64 }

// Ticks implements [plot.Ticker].
func (m roundMarks) Ticks(from, to float64) []plot.Tick {
	step := format.RoundStep(max((to-from)/7, m.least))
	decimals := max(int(math.Ceil(-math.Log10(step)-1e-9)), 0)
	var marks []plot.Tick
	for i := int(math.Ceil(from / step)); float64(i)*step <= to; i++ {
		marks = append(marks, plot.Tick{Value: float64(i) * step, Label: strconv.FormatFloat(float64(i)*step, 'f', decimals, 64)})
	}
	return marks
}

// key is one entry of a legend.
type key struct {
	name   string
	sample func(c draw.Canvas, left vg.Point) // draws within sampleWidth of left
}

const (
	sampleWidth  vg.Length = 14
	legendHeight vg.Length = 24
)

func swatch(name string, fill color.Color) key {
	return key{name, func(c draw.Canvas, p vg.Point) { fillBox(c, fill, p.X+3, p.Y-5, p.X+sampleWidth-1, p.Y+5) }}
}

func lineKey(name string, style draw.LineStyle) key {
	return key{name, func(c draw.Canvas, at vg.Point) { c.StrokeLine2(style, at.X, at.Y, at.X+sampleWidth, at.Y) }}
}

// levelKey stands for a line across a panel, which may be out of view.
func levelKey(name string, style draw.LineStyle, inView bool) key {
	if !inView {
		name += ", far above"
	}
	return lineKey(name, style)
}

// budgetKey stands for the budgets of many runs, and gives the figure if they share one.
func budgetKey(budget int64, shared, inView bool) key {
	if shared {
		return levelKey("budget "+wording.Duration(budget), budgetLine, inView)
	}
	return levelKey("budget", budgetLine, inView)
}

// withBudget raises the top of an axis to the budget, unless that is so far
// above the data that showing both would flatten the data.
func withBudget(top, budget int64) (raised int64, inView bool) {
	const flattening = 8
	if budget <= 0 || budget/flattening > top {
		return top, false
	}
	return max(top, budget), true
}

// drawLegend writes keys in rows above a panel, where they cannot cover data,
// and returns the rest of it.
func drawLegend(c draw.Canvas, keys []key) draw.Canvas {
	style := lettering(11, ink)
	at := vg.Point{X: c.Min.X, Y: c.Max.Y - 8}
	for _, k := range keys {
		width := sampleWidth + 4 + style.Width(k.name)
		if at.X > c.Min.X && at.X+width > c.Max.X {
			at = vg.Point{X: c.Min.X, Y: at.Y - 16}
		}
		k.sample(c, at)
		c.FillText(style, vg.Point{X: at.X + sampleWidth + 4, Y: at.Y + 1}, k.name)
		at.X += width + 14
	}
	c.Max.Y = at.Y + 8 - legendHeight
	return c
}

func fillBox(c draw.Canvas, fill color.Color, x0, y0, x1, y1 vg.Length) {
	c.FillPolygon(fill, []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}})
}

// painter makes a [plot.Plotter] of a function.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

// Plot implements [plot.Plotter]. It holds heights to the axis, since filling
// a shape that reaches far beyond the picture takes for ever.
func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, func(v float64) vg.Length { return y(min(max(v, p.Y.Min), p.Y.Max)) })
}
