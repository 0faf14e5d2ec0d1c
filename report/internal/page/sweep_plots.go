package page

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// sweepPlots has bars, since a sweep's values need be neither numbers nor evenly spaced.
func sweepPlots(v view.Sweep) []plot {
	var items []plotItem
	for _, variant := range v.Variants {
		items = append(items, plotItem{Label: variant.Value, Heading: [2]string{v.Name + " " + variant.Value}})
	}
	layer := func(name, color string, shape plotShape, value func(result.Variant) reading) plotLayer {
		return plotLayer{Name: name, Color: color, Shape: shape, Values: readings(v.Variants, value)}
	}

	ticks := plot{Title: "Tick time by " + v.Name, Unit: nanoseconds, Height: tallPlot, Items: slices.Clone(items)}
	for i, variant := range v.Variants {
		if variant.Verdict != "" || variant.Crash != nil {
			ticks.Items[i].Notes = [][2]string{{"ticks over budget", fmt.Sprintf("%d of %d", variant.Over, variant.Ticks)}, {"fits", view.FitWord(variant)}}
		}
	}
	ticks.add(layer("max", longestColor, barShape, func(v result.Variant) reading { return positive(v.Tick.Max) }))
	ticks.add(layer("p99", tailColor, barShape, func(v result.Variant) reading { return positive(v.Tick.P99) }))
	ticks.add(layer("p50", medianColor, barShape, func(v result.Variant) reading { return positive(v.Tick.P50) }))
	net := view.Networked(v.Sweep)
	if net {
		ticks.add(layer("mean", "ink", levelShape, func(v result.Variant) reading { return positive(v.Tick.Mean) }))
	}
	if len(ticks.Layers) > 0 {
		ticks.add(layer("budget", "ink", limitShape, func(v result.Variant) reading { return positive(v.Settings.Budget) }))
	}
	if !net {
		return withLayers(ticks)
	}

	causes := func(v result.Variant) []view.Cause {
		if v.Network == nil {
			return view.Causes(result.RollbackCauses{})
		}
		return view.Causes(v.Network.Causes)
	}
	rollbacks := plot{Title: "Rollbacks", Unit: plainCount, Height: shortPlot, Items: items}
	for i, cause := range causes(result.Variant{}) {
		color := []string{"save", "confirm", "render"}[i]
		rollbacks.add(layer(cause.Name, color, stackShape, func(v result.Variant) reading { return positive(causes(v)[i].Count) }))
	}
	rollbacks.add(layer("forced or recorded", "work", stackShape, func(v result.Variant) reading {
		rest := v.Rollbacks
		for _, cause := range causes(v) {
			rest -= cause.Count
		}
		return positive(rest)
	}))
	pauses := plot{Title: "Net pauses", Unit: plainCount, Height: shortPlot, Items: items}
	if slices.ContainsFunc(v.Variants, func(v result.Variant) bool { return v.NetPauses > 0 }) {
		pauses.add(layer("net pauses", "critical", barShape, func(v result.Variant) reading { return reading(v.NetPauses) }))
	}
	return withLayers(ticks, rollbacks, pauses)
}
