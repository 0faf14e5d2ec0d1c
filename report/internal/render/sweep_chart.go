package render

import (
	"image/color"
	"io"
	"regexp"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/internal/wording"
)

// writeSweepChart draws a bar for each variant: bars, since values need be
// neither numbers nor evenly spaced.
func writeSweepChart(w io.Writer, v sweepView) error {
	f := newHeadedFigure(legible(v.Subject, 48)+": tick time by "+legible(v.Name, 32), v.Answer, v.Run)
	var top, budget int64
	sameBudget := true
	for _, variant := range v.Variants {
		top, budget = max(top, variant.Tick.Max), max(budget, variant.Settings.Budget)
		sameBudget = sameBudget && variant.Settings.Budget == v.Variants[0].Settings.Budget
	}
	if top == 0 {
		placard(f.body, "no tick was measured")
		return f.write(w)
	}
	inView := budgetInView(top, budget)
	if inView {
		top = max(top, budget)
	}
	canvas, net := f.body, networked(v.Sweep)
	if net {
		var narrow draw.Canvas
		canvas, narrow = f.split()
		drawNetworkCounts(narrow, v)
	}
	p := newVariantPlot(v, v.axisName(), "tick ("+v.unit.name+")", canvas.Size().X)
	p.Y.Max = v.unit.of(top) * 1.06
	mean := draw.LineStyle{Color: ink, Width: 2}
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
			if level := y(v.unit.of(variant.Tick.Max)); variant.Tick.Max > 0 { // in a short run, p99 would hide it
				fillBox(c, orange, x(at-0.32), level-1.5, x(at+0.32), level)
			}
			if level := y(v.unit.of(variant.Tick.Mean)); net {
				c.StrokeLine2(mean, x(at-0.4), level, x(at+0.4), level)
			}
			if level := y(v.unit.of(variant.Settings.Budget)); inView && !sameBudget {
				c.StrokeLine2(budgetLine, x(at-0.5), level, x(at+0.5), level)
			}
		}
		if level := y(v.unit.of(budget)); inView && sameBudget {
			c.StrokeLine2(budgetLine, c.Min.X, level, c.Max.X, level)
		}
	}))
	keys := []key{swatch("p50", blue), swatch("p99", sky), swatch("max", orange)}
	if net {
		keys = append(keys, lineKey("mean", mean))
	}
	if name := "budget"; budget > 0 {
		if sameBudget {
			name += " " + wording.Duration(budget)
		}
		if !inView {
			name += ", far above"
		}
		keys = append(keys, lineKey(name, budgetLine))
	}
	p.Draw(drawLegend(canvas, keys))
	return f.write(w)
}

// newVariantPlot marks as many of the variants as a panel of that width has room for.
func newVariantPlot(v sweepView, xLabel, yLabel string, width vg.Length) *plot.Plot {
	// A longer value is cut short before any is left out.
	const axisWidth, letterWidth, longestMark = 45, 6, 6
	p, n, longest := newPlot(xLabel, yLabel), len(v.Variants), 0
	values, _ := v.axisValues()
	for _, value := range values {
		longest = max(longest, min(utf8.RuneCountInString(value), longestMark))
	}
	letters := int((width - axisWidth) / letterWidth)
	every := stride(n, max(letters/(longest+1), 1))
	var marks plot.ConstantTicks
	for i := 0; i < n; i += every {
		marks = append(marks, plot.Tick{Value: float64(i), Label: legible(values[i], max(letters*every/n, 2))})
	}
	p.X.Min, p.X.Max, p.X.Tick.Marker, p.Y.Min = -0.5, float64(n)-0.5, marks, 0
	return p
}

var measure = regexp.MustCompile(`^(-?[\d.]+) ?([nuµm]?s|%)$`)

// axisValues takes a unit that all the values share off them.
func (v sweepView) axisValues() (values []string, unit string) {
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

func (v sweepView) axisName() string {
	name := legible(v.Name, 60)
	if v.Key == "net.rtt" {
		name = "round trip"
	}
	if _, unit := v.axisValues(); unit != "" {
		name += " (" + unit + ")"
	}
	return name
}
