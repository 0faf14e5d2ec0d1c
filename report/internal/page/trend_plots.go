package page

import (
	"slices"

	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/result"
)

// mostChange is the top of the axis of paired changes. An interval that too few
// pairs left open would otherwise flatten the rest.
const mostChange = 10

// trendPlots draws the ticks of a series, and then its restore, its snapshot
// and its paired changes. rows are those of its table, the latest first.
func trendPlots(s trend.Series, rows []trendRow) []plot {
	var items []plotItem
	var newMachines []int
	for _, row := range slices.Backward(rows) {
		if row.DiffersIn(trend.OtherMachine) {
			newMachines = append(newMachines, len(items))
		}
		item := plotItem{Label: row.Label, Heading: [2]string{row.Label, string(row.Verdict)}, Link: row.Link}
		item.Notes = [][2]string{{"date", row.Time().UTC().Format("2006-01-02")}}
		if row.Note != "" {
			item.Notes = append(item.Notes, [2]string{row.Note})
		}
		items = append(items, item)
	}
	newPlot := func(title string, unit plotUnit, height int) plot {
		return plot{Title: title, Unit: unit, Height: height, Items: items, Latest: true}
	}
	line := func(name, color string, breaks []int, value func(trend.Point) int64) plotLayer {
		values := readings(s.Results, func(p trend.Point) reading { return readingIf(p.Timed && value(p) > 0, value(p)) })
		return plotLayer{Name: name, Color: color, Shape: lineShape, Values: values, Breaks: breaks}
	}
	marks := func(name, color string, shape plotShape, holds func(trend.Point) bool) plotLayer {
		return plotLayer{Name: name, Color: color, Shape: shape, Values: readings(s.Results, func(p trend.Point) reading { return readingIf(holds(p), 1) })}
	}

	ticks := newPlot("Tick time, oldest to latest", nanoseconds, tallPlot)
	ticks.add(line("max", longestColor, newMachines, func(p trend.Point) int64 { return p.Tick.Max }))
	ticks.add(line("p99", tailColor, newMachines, func(p trend.Point) int64 { return p.Tick.P99 }))
	ticks.add(line("p50", medianColor, newMachines, func(p trend.Point) int64 { return p.Tick.P50 }))
	ticks.add(plotLayer{Name: "budget", Color: "ink", Shape: limitShape, Values: readings(s.Results, func(p trend.Point) reading { return positive(p.Budget) })})
	ticks.add(marks("fail", "critical", pointerShape, func(p trend.Point) bool { return p.Verdict == result.Fail }))
	ticks.add(marks("inconclusive", "muted", pointerShape, func(p trend.Point) bool { return p.Verdict == result.Inconclusive }))
	ticks.add(marks("new machine", "confirm", dividerShape, func(p trend.Point) bool { return p.DiffersIn(trend.OtherMachine) }))
	ticks.add(marks("new checksum", "save", dividerShape, func(p trend.Point) bool { return p.DiffersIn(trend.OtherChecksum) }))

	restore := newPlot("Median restore", nanoseconds, shortPlot)
	restore.add(line("restore", medianColor, newMachines, func(p trend.Point) int64 { return p.Restore.P50 }))
	snapshot := newPlot("Largest snapshot", byteCount, shortPlot)
	snapshot.add(line("snapshot", medianColor, nil, func(p trend.Point) int64 { return p.SnapshotBytes.Max }))

	intervals := func(name, color string, failed bool) plotLayer {
		of := func(value func(*trend.PairedChange) float64) []reading {
			return readings(s.Results, func(p trend.Point) reading {
				if c := p.Comparison; c.Measured() && (c.Verdict == result.Fail) == failed {
					return reading(min(max(value(c), -1), mostChange))
				}
				return noReading
			})
		}
		return plotLayer{
			Name: name, Color: color, Shape: intervalShape,
			Values: of(func(c *trend.PairedChange) float64 { return c.Change }),
			Low:    of(func(c *trend.PairedChange) float64 { return c.Low }),
			High:   of(func(c *trend.PairedChange) float64 { return c.High }),
		}
	}
	changes := newPlot("Tick against its base", fraction, shortPlot)
	changes.add(intervals("paired change", medianColor, false))
	changes.add(intervals("failed change", "critical", true))
	return withLayers(ticks, changes, restore, snapshot)
}
