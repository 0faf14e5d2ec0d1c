package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

// TickRanges writes rising tick numbers as "3, 7–9", and counts those beyond
// the first few ranges.
func TickRanges(ticks []int) string {
	const most = 4
	var ranges []string
	for i := 0; i < len(ticks); {
		if len(ranges) == most {
			return fmt.Sprintf("%s and %d more", strings.Join(ranges, ", "), len(ticks)-i)
		}
		end := i + 1
		for end < len(ticks) && ticks[end] == ticks[end-1]+1 {
			end++
		}
		text := strconv.Itoa(ticks[i])
		if end-i > 1 {
			text += "–" + strconv.Itoa(ticks[end-1])
		}
		ranges, i = append(ranges, text), end
	}
	return strings.Join(ranges, ", ")
}

// Percent writes a share, with a decimal if it is small.
func Percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	} else if share > 0 && share < 0.095 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// TimeUnit is the one unit of a table or an axis.
type TimeUnit struct {
	Name string
	ns   float64
}

// UnitFor picks the unit in which typical reads well.
func UnitFor(typical int64) TimeUnit {
	switch {
	case typical >= 500_000:
		return TimeUnit{"ms", 1e6}
	case typical >= 500:
		return TimeUnit{"µs", 1e3}
	}
	return TimeUnit{"ns", 1}
}

// Of converts ns to this unit.
func (u TimeUnit) Of(ns int64) float64 { return float64(ns) / u.ns }

// Figure writes ns in this unit to about three significant digits.
func (u TimeUnit) Figure(ns int64) string {
	v, decimals := u.Of(ns), 3
	switch {
	case v >= 99.95 || u.ns == 1 || ns == 0:
		decimals = 0
	case v >= 9.995:
		decimals = 1
	case v >= 0.0995:
		decimals = 2
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// ShareOf writes a percentage, and never rounds a part up to the whole.
func ShareOf(part, whole int) string {
	share := float64(part) / float64(max(whole, 1))
	if part < whole && 100*share >= 99.5 {
		return ">99%"
	}
	return Percent(share)
}

// SignedPercent writes a change, such as "+5.2%".
func SignedPercent(fraction float64) string {
	if math.Abs(fraction) < 0.00995 {
		return fmt.Sprintf("%+.2f%%", 100*fraction)
	}
	return fmt.Sprintf("%+.1f%%", 100*fraction)
}

// PercentRange writes the interval of a change.
func PercentRange(low, high float64) string { return SignedPercent(low) + " to " + SignedPercent(high) }

// TimeOrDash takes 0 for a time that was not measured.
func TimeOrDash(ns int64) string { return FigureIf(ns != 0, wording.Duration(ns)) }

// Quantity writes a figure in a check's unit.
func Quantity(n int64, unit string) string {
	switch unit {
	case "ns":
		return wording.Duration(n)
	case "bytes":
		return wording.Bytes(n)
	}
	return strconv.FormatInt(n, 10)
}

// RoundStep returns the first of 1, 2 and 5 times a power of ten that is at
// least least.
func RoundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// Stride is how many neighbouring ticks must share a place for n ticks to fit
// in so many places.
func Stride(n, places int) int { return max((n+places-1)/places, 1) }

// FigureIf writes a dash for a figure that is not known.
func FigureIf(known bool, figure string) string {
	if !known {
		return "–"
	}
	return figure
}

// Number writes a count in full, and a fraction to about four digits.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 1000 && size < 1e15:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// Decimal writes v to three significant digits, or all its whole ones.
func Decimal(v float64) string {
	if v >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
