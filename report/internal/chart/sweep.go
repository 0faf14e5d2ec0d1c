package chart

import (
	"image"
	"image/color"
	"regexp"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Sweep draws a bar for each variant: bars, since values need be
// neither numbers nor evenly spaced.
func Sweep(v view.Sweep) image.Image {
	f := newAnswerFigure(legible(v.Subject, 48)+": tick time by "+legible(v.Name, 32), v.Answer, v.Run)
	var top, budget int64
	sameBudget := true
	for _, variant := range v.Variants {
		top, budget = max(top, variant.Tick.Max), max(budget, variant.Settings.Budget)
		sameBudget = sameBudget && variant.Settings.Budget == v.Variants[0].Settings.Budget
	}
	if top == 0 {
		return f.blank("no tick was measured")
	}
	top, inView := withBudget(top, budget)
	canvas, net := f.body, view.Networked(v.Sweep)
	if net {
		var narrow draw.Canvas
		canvas, narrow = f.split()
		drawNetworkCounts(narrow, v)
	}
	p := newVariantPlot(v, axisName(v), "tick ("+v.Unit.Name+")", canvas.Size().X)
	p.Y.Max = v.Unit.Of(top) * 1.06
	mean := draw.LineStyle{Color: ink, Width: 2}
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		for _, mark := range (roundMarks{}).Ticks(0, p.Y.Max) {
			c.StrokeLine2(draw.LineStyle{Color: rule, Width: 0.6}, c.Min.X, y(mark.Value), c.Max.X, y(mark.Value))
		}
		for i, variant := range v.Variants {
			at := float64(i)
			bar := func(fill color.Color, ns int64) {
				fillBox(c, fill, x(at-0.32), y(0), x(at+0.32), y(v.Unit.Of(ns)))
			}
			bar(orange, variant.Tick.Max)
			bar(sky, variant.Tick.P99)
			bar(blue, variant.Tick.P50)
			if level := y(v.Unit.Of(variant.Tick.Max)); variant.Tick.Max > 0 { // in a short run, p99 would hide it
				fillBox(c, orange, x(at-0.32), level-1.5, x(at+0.32), level)
			}
			if level := y(v.Unit.Of(variant.Tick.Mean)); net {
				c.StrokeLine2(mean, x(at-0.4), level, x(at+0.4), level)
			}
			if level := y(v.Unit.Of(variant.Settings.Budget)); inView && !sameBudget {
				c.StrokeLine2(budgetLine, x(at-0.5), level, x(at+0.5), level)
			}
		}
		if level := y(v.Unit.Of(budget)); inView && sameBudget {
			c.StrokeLine2(budgetLine, c.Min.X, level, c.Max.X, level)
		}
	}))
	keys := []key{swatch("p50", blue), swatch("p99", sky), swatch("max", orange)}
	if net {
		keys = append(keys, lineKey("mean", mean))
	}
	if budget > 0 {
		keys = append(keys, budgetKey(budget, sameBudget, inView))
	}
	p.Draw(drawLegend(canvas, keys))
	return f.image
}

// newVariantPlot marks as many of the variants as a panel of that width has room for.
func newVariantPlot(v view.Sweep, xLabel, yLabel string, width vg.Length) *plot.Plot {
	// A longer value is cut short before any is left out.
	const axisWidth, letterWidth, longestMark = 45, 6, 6
	p, n, longest := newPlot(xLabel, yLabel), len(v.Variants), 0
	values, _ := axisValues(v)
	for _, value := range values {
		longest = max(longest, min(utf8.RuneCountInString(value), longestMark))
	}
	letters := int((width - axisWidth) / letterWidth)
	every := format.Stride(n, max(letters/(longest+1), 1))
	var marks plot.ConstantTicks
	for i := 0; i < n; i += every {
		marks = append(marks, plot.Tick{Value: float64(i), Label: legible(values[i], max(letters*every/n, 2))})
	}
	p.X.Min, p.X.Max, p.X.Tick.Marker, p.Y.Min = -0.5, float64(n)-0.5, marks, 0
	return p
}

var measure = regexp.MustCompile(`^(-?[\d.]+) ?([nuµm]?s|%)$`)

// axisValues takes a unit that all the values share off them.
func axisValues(v view.Sweep) (values []string, unit string) {
	var numbers []string
	for _, variant := range v.Variants {
		values = append(values, variant.Value)
		if m := measure.FindStringSubmatch(variant.Value); m != nil && (unit == "" || unit == m[2]) {
			numbers, unit = append(numbers, m[1]), m[2]
		}
	}
	if len(numbers) < len(values) {
		return values, ""
	}
	return numbers, unit
}

func axisName(v view.Sweep) string {
	name := legible(v.Name, 60)
	if v.Key == "net.rtt" {
		name = "round trip"
	}
	if _, unit := axisValues(v); unit != "" {
		name += " (" + unit + ")"
	}
	return name
}

// drawNetworkCounts draws each variant's rollbacks, and its net pauses below.
func drawNetworkCounts(c draw.Canvas, v view.Sweep) {
	half := c.Size().Y / 2
	rollbacks := []countLayer{{"forced or recorded", haze, func(v result.Variant) int { return v.Rollbacks }}}
	// Each sum is painted over the larger one before it. What is left of the
	// first has no cause: it was forced or recorded.
	for i, c := range slices.Backward(view.Causes(result.RollbackCauses{})) {
		rollbacks = append(rollbacks, countLayer{c.Name, []color.Color{teal, pink, sky}[i], func(v result.Variant) (sum int) {
			if v.Network != nil {
				for _, below := range view.Causes(v.Network.Causes)[:i+1] {
					sum += below.Count
				}
			}
			return sum
		}})
	}
	drawCounts(draw.Crop(c, 0, 0, half-4, 0), v, "", "rollbacks", rollbacks)
	drawCounts(draw.Crop(c, 0, 0, 0, -half-12), v, axisName(v), "net pauses", []countLayer{{"net pauses", vermilion, func(v result.Variant) int { return v.NetPauses }}})
}

// countLayer is a bar of a stack, as high as it and all below it.
type countLayer struct {
	name string
	fill color.Color
	sum  func(result.Variant) int
}

func drawCounts(c draw.Canvas, v view.Sweep, xLabel, yLabel string, layers []countLayer) {
	p := newVariantPlot(v, xLabel, yLabel, c.Size().X)
	p.Y.Max, p.Y.Tick.Marker = 1, roundMarks{least: 1}
	var keys []key
	for i, l := range layers {
		shows := false
		for _, variant := range v.Variants {
			below := 0
			if i+1 < len(layers) {
				below = layers[i+1].sum(variant)
			}
			p.Y.Max, shows = max(p.Y.Max, 1.06*float64(l.sum(variant))), shows || l.sum(variant) > below
		}
		if shows {
			keys = slices.Insert(keys, 0, swatch(l.name, l.fill))
		}
	}
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		if len(keys) == 0 {
			placard(c, "none")
		}
		for i, variant := range v.Variants {
			for _, l := range layers {
				fillBox(c, l.fill, x(float64(i)-0.32), y(0), x(float64(i)+0.32), y(float64(l.sum(variant))))
			}
		}
	}))
	if len(layers) > 1 {
		c = drawLegend(c, keys)
	}
	p.Draw(c)
}
