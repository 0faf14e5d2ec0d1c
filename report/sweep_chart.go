package report

import (
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/rbbench/rbbench/internal/units"
)

// writeSweepChart draws a bar for each variant: bars, since values need be
// neither numbers nor evenly spaced.
func writeSweepChart(w io.Writer, v sweepView) error {
	f := newSweepFigure(v)
	p := newPlot(legible(v.Name, 60), "tick ("+v.unit.name+")")
	var top, budget int64
	var marks plot.ConstantTicks
	n, sameBudget := len(v.Variants), true
	every := stride(n, 22)
	for i, variant := range v.Variants {
		top, budget = max(top, variant.Tick.Max), max(budget, variant.Settings.Budget)
		sameBudget = sameBudget && variant.Settings.Budget == v.Variants[0].Settings.Budget
		if i%every == 0 {
			marks = append(marks, plot.Tick{Value: float64(i), Label: legible(variant.Value, 130*every/n)})
		}
	}
	if top == 0 {
		placard(f.body, "no tick was measured")
		return f.write(w)
	}
	inView := budgetInView(top, budget)
	if inView {
		top = max(top, budget)
	}
	p.X.Min, p.X.Max, p.X.Tick.Marker = -0.5, float64(n)-0.5, marks
	p.Y.Min, p.Y.Max = 0, v.unit.of(top)*1.06
	dashes := draw.LineStyle{Color: ink, Width: 1.2, Dashes: []vg.Length{5, 3}}
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		for _, mark := range (roundMarks{}).Ticks(0, p.Y.Max) {
			c.StrokeLine2(draw.LineStyle{Color: rule, Width: 0.6}, c.Min.X, y(mark.Value), c.Max.X, y(mark.Value))
		}
		for i, variant := range v.Variants {
			at := float64(i)
			bar := func(fill color.Color, ns int64) {
				fillBox(c, fill, x(at-0.32), y(0), x(at+0.32), y(v.unit.of(ns)))
			}
			bar(orange, variant.Tick.Max)
			bar(sky, variant.Tick.P99)
			bar(blue, variant.Tick.P50)
			if level := y(v.unit.of(variant.Settings.Budget)); inView && !sameBudget {
				c.StrokeLine2(dashes, x(at-0.5), level, x(at+0.5), level)
			}
		}
		if level := y(v.unit.of(budget)); inView && sameBudget {
			c.StrokeLine2(dashes, c.Min.X, level, c.Max.X, level)
		}
	}))
	keys := []key{swatch("p50", blue), swatch("p99", sky), swatch("max", orange)}
	if name := "budget"; budget > 0 {
		if sameBudget {
			name += " " + units.Duration(budget)
		}
		if !inView {
			name += ", far above"
		}
		keys = append(keys, lineKey(name, dashes))
	}
	p.Draw(drawLegend(f.body, keys))
	return f.write(w)
}

func newSweepFigure(v sweepView) *figure {
	image := vgimg.NewWith(vgimg.UseWH(figureWidth, figureHeight), vgimg.UseDPI(figureDPI))
	c := draw.Crop(draw.New(image), figureMargin, -figureMargin, figureMargin-6, -figureMargin)
	c.FillText(lettering(16, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, legible(v.Subject, 48)+": tick time by "+legible(v.Name, 32))
	c.FillText(lettering(11, muted), vg.Point{X: c.Min.X, Y: c.Max.Y - 27}, legible(v.Run+"  ·  "+v.Answer, 165))
	return &figure{image, draw.Crop(c, 0, 0, 0, -46)}
}
