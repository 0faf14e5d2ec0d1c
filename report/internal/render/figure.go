package render

import (
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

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

// figureDPI is lowered only by fuzzing, whose time would all go into pixels.
var figureDPI = 144

// figure is one PNG: a heading over one or two panels.
type figure struct {
	image *vgimg.Canvas
	body  draw.Canvas
}

func newFigure(r *result.Result, title, detail string) *figure {
	image := vgimg.NewWith(vgimg.UseWH(figureWidth, figureHeight), vgimg.UseDPI(figureDPI))
	c := draw.Crop(draw.New(image), figureMargin, -figureMargin, figureMargin-6, -figureMargin)
	c.FillText(lettering(16, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, legible(r.Workload, 48)+": "+title)
	if r.Settings.Net != "" {
		style := lettering(11, muted)
		style.XAlign = text.XRight
		room := c.Size().X - lettering(16, ink).Width(legible(r.Workload, 48)+": "+title) - 24
		c.FillText(style, vg.Point{X: c.Max.X, Y: c.Max.Y - 8}, fitted(style, netText(r.Settings), room))
	}
	facts := loadText(r)
	if detail != "" {
		facts += "  ·  " + detail
	}
	if r.Noise.Contended { // a picture travels without the report's warning
		facts += "  ·  the machine was busy"
	}
	if r.FinalChecksum != "" {
		facts += "  ·  checksum " + legible(r.FinalChecksum, 16)
	}
	c.FillText(lettering(11, muted), vg.Point{X: c.Min.X, Y: c.Max.Y - 27}, fitted(lettering(11, muted), facts, c.Size().X))
	return &figure{image, draw.Crop(c, 0, 0, 0, -46)}
}

// newHeadedFigure puts an answer, and what was run, under the title.
func newHeadedFigure(title, answer, run string) *figure {
	image := vgimg.NewWith(vgimg.UseWH(figureWidth, figureHeight), vgimg.UseDPI(figureDPI))
	c := draw.Crop(draw.New(image), figureMargin, -figureMargin, figureMargin-6, -figureMargin)
	c.FillText(lettering(16, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, fitted(lettering(16, ink), title, c.Size().X))
	lines := append(answerLines(shorten(answer, longestText), c.Size().X), run)
	for i, line := range lines {
		style := lettering(11, ink)
		if i == len(lines)-1 {
			style = lettering(11, muted)
		}
		c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y - 27 - 15*vg.Length(i)}, fitted(style, line, c.Size().X))
	}
	return &figure{image, draw.Crop(c, 0, 0, 0, -28-15*vg.Length(len(lines)))}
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

func (f *figure) write(w io.Writer) error {
	_, err := vgimg.PngCanvas{Canvas: f.image}.WriteTo(w)
	return err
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
	rough := max((to-from)/7, m.least)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, k := range []float64{5, 2, 1} {
		if k*power >= rough {
			step = k * power
		}
	}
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
