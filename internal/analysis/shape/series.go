// Package shape finds levels, rises and periods in a cost that is given frame by
// frame. It knows nothing of ticks or games.
package shape

import (
	"math"
	"slices"
)

const (
	// Lasting is the fewest frames in a row that make a level. Fewer are a spike.
	Lasting = 3
	// Frames are compared with those up to so many before them, so that work that
	// is done on every second or fifth frame does not pass for scatter.
	scatterLags = 6
	// For normal noise, these turn the median distance between two values, and
	// from the median, into a standard deviation.
	pairDeviation, medianDeviation = 1.048, 1.483
)

// Median returns the lower median, since a machine only ever adds time. It is 0
// for no values.
func Median(values []int64) int64 { return quantile(values, 2) }

// LowerQuartile is to be used where a machine may have added to most values.
func LowerQuartile(values []int64) int64 { return quantile(values, 4) }

func quantile(values []int64, divisor int) int64 {
	if len(values) == 0 {
		return 0
	}
	var room [64]int64 // most lists are short, and then need no allocation
	sorted := append(room[:0], values...)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/divisor]
}

// around returns the values within reach of i.
func around(values []int64, i, reach int) []int64 {
	return values[min(len(values), max(0, i-reach)):min(len(values), i+reach+1)]
}

// RunningMedian replaces each value by the median of those within reach of it.
func RunningMedian(values []int64, reach int) []int64 {
	medians := make([]int64, len(values))
	for i := range medians {
		medians[i] = Median(around(values, i, reach))
	}
	return medians
}

// Level cuts off every peak of fewer than Lasting values. Steps, ramps and wider
// bursts stay exactly where they are.
func Level(values []int64) []int64 {
	level := make([]int64, len(values))
	for i := range level {
		level[i] = math.MinInt64
	}
	width := min(Lasting, len(values))
	for i := 0; width > 0 && i+width <= len(values); i++ {
		lowest := slices.Min(values[i : i+width])
		for j := i; j < i+width; j++ {
			level[j] = max(level[j], lowest)
		}
	}
	return level
}

// Scatter is the standard deviation from frame to frame of the values within
// reach of i. Spikes, steps and short periods hardly count.
func Scatter(values []int64, i, reach int) int64 {
	near := around(values, i, reach)
	var least int64
	for lag := 1; lag <= scatterLags && 2*lag <= len(near); lag++ {
		distances := make([]int64, len(near)-lag)
		for j := range distances {
			distances[j] = abs(near[j+lag] - near[j])
		}
		if d := Median(distances); lag == 1 || d < least {
			least = d
		}
	}
	return int64(float64(least) * pairDeviation)
}

// spread returns the values' median, and their standard deviation around it.
func spread(values []int64) (median, deviation int64) {
	median = Median(values)
	distances := make([]int64, len(values))
	for i, v := range values {
		distances[i] = abs(v - median)
	}
	return median, int64(float64(Median(distances)) * medianDeviation)
}

func abs(v int64) int64 { return max(v, -v) }

func share(of int64, part float64) int64 { return int64(float64(of) * part) }
