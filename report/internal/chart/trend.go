package chart

import (
	"image"
	"image/color"
	imagedraw "image/draw"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/result"
)

// Trend draws one series: its ticks on the left, and the restore, the
// snapshot and the paired changes on the right.
func Trend(s trend.Series) image.Image {
	f := newAnswerFigure(legible(s.Subject, 48)+": trend over "+wording.Count(len(s.Results), "result"),
		s.Answer, s.Run+"  ·  separate runs, whose times cannot prove a change")
	if len(trend.TimedPoints(s.Results)) == 0 {
		return f.blank("No result has timings.")
	}
	wide, narrow := f.split()
	drawTrendTicks(wide, s)

	panels := []func(draw.Canvas, trend.Series){drawTrendRestore, drawTrendSnapshot}
	if s.Paired() {
		panels = append(panels, drawTrendChanges)
	}
	height := narrow.Size().Y / vg.Length(len(panels))
	for i, panel := range panels {
		panel(draw.Crop(narrow, 0, 0, height*vg.Length(len(panels)-1-i)+4, -height*vg.Length(i)), s)
	}
	return f.image
}

// newTrendPlot names as many results as width has room for, counting back from
// the latest.
func newTrendPlot(s trend.Series, xLabel, yLabel string, width vg.Length) *plot.Plot {
	const axisWidth, gap, longest = 45, 14, 24
	p, n := newPlot(xLabel, yLabel), len(s.Results)
	markWidth := p.X.Tick.Label.Width(legible(s.Results[n-1].Label, longest)) * 1.1
	every := format.Stride(n, max(int((width-axisWidth-markWidth/2)/(markWidth+gap)), 1))
	var marks plot.ConstantTicks
	for i := n - 1; i >= 0; i -= every {
		marks = append(marks, plot.Tick{Value: float64(i), Label: fitted(p.X.Tick.Label, s.Results[i].Label, markWidth+gap/2)})
	}
	p.X.Min, p.X.Max, p.X.Tick.Marker, p.Y.Min = -0.5, float64(n)-0.5, marks, 0
	p.Add(levelGrid())
	return p
}

// addTrendLine plots a figure of each timed result. The line breaks where the
// machine changes, if the figure depends on it.
func addTrendLine(p *plot.Plot, s trend.Series, stroke color.Color, isTime bool, value func(*trend.Point) float64) {
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		radius := min(max(c.Size().X/vg.Length(len(s.Results))/4, 1), 2.5)
		var before *vg.Point
		for i := range s.Results {
			point := &s.Results[i]
			if !point.Timed || isTime && point.DiffersIn(trend.OtherMachine) {
				before = nil
			}
			if !point.Timed {
				continue
			}
			at := vg.Point{X: x(float64(i)), Y: y(value(point))}
			if before != nil {
				c.StrokeLine2(draw.LineStyle{Color: stroke, Width: 1.2}, before.X, before.Y, at.X, at.Y)
			}
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: stroke, Radius: radius, Shape: draw.CircleGlyph{}}, at)
			before = &at
		}
	}))
}

// highest is at least 1, so that an axis has a length.
func highest(s trend.Series, value func(*trend.Point) int64) int64 {
	top := int64(1)
	for i := range s.Results {
		if p := &s.Results[i]; p.Timed {
			top = max(top, value(p))
		}
	}
	return top
}

func drawTrendTicks(c draw.Canvas, s trend.Series) {
	top, budget := highest(s, func(p *trend.Point) int64 { return p.Tick.Max }), highest(s, func(p *trend.Point) int64 { return p.Budget })
	top, inView := withBudget(top, budget)
	unit := format.UnitFor(top)
	p := newTrendPlot(s, "oldest to latest", "tick ("+unit.Name+")", c.Size().X)
	p.Y.Max = 1.14 * unit.Of(top)
	breaks := markTrendBreaks(p, s)
	addTrendLine(p, s, orange, true, func(p *trend.Point) float64 { return unit.Of(p.Tick.Max) })
	addTrendLine(p, s, sky, true, func(p *trend.Point) float64 { return unit.Of(p.Tick.P99) })
	addTrendLine(p, s, blue, true, func(p *trend.Point) float64 { return unit.Of(p.Tick.P50) })
	keys := []key{swatch("p50", blue), swatch("p99", sky), swatch("max", orange)}

	if slices.ContainsFunc(s.Results, func(p trend.Point) bool { return p.Budget > 0 }) {
		if inView {
			addTrendBudget(p, s, unit)
		}
		keys = append(keys, budgetKey(s.Settings.Budget, !s.Changes(trend.OtherBudget), inView))
	}
	p.Draw(drawLegend(c, slices.Concat(keys, markTrendVerdicts(p, s), breaks)))
}

func addTrendBudget(p *plot.Plot, s trend.Series, unit format.TimeUnit) {
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		from := 0
		for i, point := range s.Results {
			if i+1 < len(s.Results) && !s.Results[i+1].DiffersIn(trend.OtherBudget) {
				continue
			}
			if level := unit.Of(point.Budget); level > 0 && level <= p.Y.Max {
				c.StrokeLine2(budgetLine, x(float64(from)-0.5), y(level), x(float64(i)+0.5), y(level))
			}
			from = i + 1
		}
	}))
}

// markTrendVerdicts uses the strip above the data.
func markTrendVerdicts(p *plot.Plot, s trend.Series) (keys []key) {
	for _, m := range []struct {
		verdict result.Verdict
		glyph   draw.GlyphStyle
	}{
		{result.Inconclusive, draw.GlyphStyle{Color: muted, Radius: 3, Shape: draw.RingGlyph{}}},
		{result.Fail, draw.GlyphStyle{Color: vermilion, Radius: 3.5, Shape: draw.BoxGlyph{}}},
	} {
		if !slices.ContainsFunc(s.Results, func(p trend.Point) bool { return p.Verdict == m.verdict }) {
			continue
		}
		keys = append(keys, key{string(m.verdict), func(c draw.Canvas, at vg.Point) { c.DrawGlyphNoClip(m.glyph, at.Add(vg.Point{X: sampleWidth / 2})) }})
		p.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
			for i, point := range s.Results {
				if point.Verdict == m.verdict {
					c.DrawGlyphNoClip(m.glyph, vg.Point{X: x(float64(i)), Y: c.Max.Y - 8})
				}
			}
		}))
	}
	return keys
}

// markTrendBreaks draws a line between results that are not like for like.
func markTrendBreaks(p *plot.Plot, s trend.Series) (keys []key) {
	for _, m := range []struct {
		what  string
		style draw.LineStyle
	}{
		{trend.OtherMachine, draw.LineStyle{Color: pink, Width: 1.5}},
		{trend.OtherChecksum, draw.LineStyle{Color: teal, Width: 1, Dashes: []vg.Length{1, 2.5}}},
	} {
		if !s.Changes(m.what) {
			continue
		}
		keys = append(keys, key{"new " + m.what, func(c draw.Canvas, at vg.Point) {
			c.StrokeLine2(m.style, at.X+sampleWidth/2, at.Y-6, at.X+sampleWidth/2, at.Y+6)
		}})
		p.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
			for i, point := range s.Results {
				if at := x(float64(i) - 0.5); point.DiffersIn(m.what) {
					c.StrokeLine2(m.style, at, c.Min.Y, at, c.Max.Y)
				}
			}
		}))
	}
	return keys
}

// newSmallTrendPlot has its title above it, where an axis would have no room.
func newSmallTrendPlot(c *draw.Canvas, s trend.Series, title string) *plot.Plot {
	c.FillText(lettering(11, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, title)
	c.Max.Y -= 19
	p := newTrendPlot(s, "", "", c.Size().X)
	p.Y.Tick.Marker = paddedMarks{}
	return p
}

// paddedMarks are few, and about as wide in each panel, so that panels line up.
type paddedMarks struct{}

// Ticks implements [plot.Ticker].
func (paddedMarks) Ticks(from, to float64) []plot.Tick {
	marks := roundMarks{least: (to - from) / 4}.Ticks(from, to)
	for i, m := range marks {
		marks[i].Label = strings.Repeat("  ", max(4-len(m.Label), 0)) + m.Label
	}
	return marks
}

func drawTrendRestore(c draw.Canvas, s trend.Series) {
	top := highest(s, func(p *trend.Point) int64 { return p.Restore.P50 })
	unit := format.UnitFor(top)
	p := newSmallTrendPlot(&c, s, "median restore ("+unit.Name+")")
	if top == 1 {
		placard(c, "nothing was restored")
		return
	}
	p.Y.Max = 1.14 * unit.Of(top)
	addTrendLine(p, s, blue, true, func(p *trend.Point) float64 { return unit.Of(p.Restore.P50) })
	p.Draw(c)
}

func drawTrendSnapshot(c draw.Canvas, s trend.Series) {
	top := highest(s, func(p *trend.Point) int64 { return p.SnapshotBytes.Max })
	unit, size := "B", 1.0
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if float64(top) >= 1024*size {
			unit, size = larger, 1024*size
		}
	}
	p := newSmallTrendPlot(&c, s, "largest snapshot ("+unit+")")
	if top == 1 {
		placard(c, "no size is known")
		return
	}
	p.Y.Max = 1.14 * float64(top) / size
	addTrendLine(p, s, blue, false, func(p *trend.Point) float64 { return float64(p.SnapshotBytes.Max) / size })
	p.Draw(c)
}

func drawTrendChanges(c draw.Canvas, s trend.Series) {
	p := newSmallTrendPlot(&c, s, "tick against its base, paired (%, with 95% interval)")
	share := func(fraction float64) float64 { return 100 * min(max(fraction, -1), 1000) }
	p.Y.Min, p.Y.Max = -1, 1
	for _, point := range s.Results {
		if ch := point.Comparison; ch.Measured() {
			p.Y.Min, p.Y.Max = min(p.Y.Min, 1.1*share(min(ch.Low, ch.Change, ch.High))), max(p.Y.Max, 1.1*share(max(ch.Low, ch.Change, ch.High)))
		}
	}
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.StrokeLine2(draw.LineStyle{Color: muted, Width: 0.8}, c.Min.X, y(0), c.Max.X, y(0))
		for i, point := range s.Results {
			ch := point.Comparison
			if !ch.Measured() {
				continue
			}
			at, glyph := x(float64(i)), draw.GlyphStyle{Color: blue, Radius: 2, Shape: draw.CircleGlyph{}}
			if ch.Verdict == result.Fail {
				glyph = draw.GlyphStyle{Color: vermilion, Radius: 3, Shape: draw.BoxGlyph{}}
			}
			c.StrokeLine2(draw.LineStyle{Color: glyph.Color, Width: 1}, at, y(share(ch.Low)), at, y(share(ch.High)))
			c.DrawGlyphNoClip(glyph, vg.Point{X: at, Y: y(share(ch.Change))})
		}
	}))
	p.Draw(c)
}

// Stacked sets charts of one size below each other.
func Stacked(charts []image.Image) image.Image {
	size := charts[0].Bounds().Size()
	all := image.NewRGBA(image.Rect(0, 0, size.X, size.Y*len(charts)))
	for i, chart := range charts {
		imagedraw.Draw(all, chart.Bounds().Add(image.Pt(0, i*size.Y)), chart, image.Point{}, imagedraw.Src)
	}
	return all
}
