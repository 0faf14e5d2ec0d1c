// Package wording writes for people: times, sizes, counts, function names, and
// what a mistyped word may have meant.
package wording

import (
	"math"
	"strconv"
	"strings"
)

// Duration writes nanoseconds to three significant digits, without trailing
// zeros: "21.6 ms", "110 µs", "2 s".
func Duration(ns int64) string {
	return scale(ns, 1000, []string{"ns", "µs", "ms", "s"})
}

// Bytes writes a size in binary units, as Duration does a time: "512 B",
// "1.5 MiB".
func Bytes(n int64) string {
	return scale(n, 1024, []string{"B", "KiB", "MiB", "GiB", "TiB"})
}

func scale(n int64, step float64, names []string) string {
	v, unit := float64(n), 0
	// A value that would round up to a whole step belongs to the next unit.
	for math.Abs(v) >= step-0.5 && unit < len(names)-1 {
		v /= step
		unit++
	}
	decimals := 0
	if size := math.Abs(v); size < 10 {
		decimals = 2
	} else if size < 100 {
		decimals = 1
	}
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text + " " + names[unit]
}

// Count writes n and a regular noun, plural unless n is 1: "1 tick",
// "8 ticks", "2 passes".
func Count(n int, noun string) string {
	text := strconv.Itoa(n) + " " + noun
	if n == 1 {
		return text
	}
	for _, end := range []string{"s", "x", "ch", "sh"} {
		if strings.HasSuffix(noun, end) {
			return text + "es"
		}
	}
	if stem := len(noun) - 1; stem > 0 && noun[stem] == 'y' && !strings.ContainsRune("aeiou", rune(noun[stem-1])) {
		return text[:len(text)-1] + "ies"
	}
	return text + "s"
}
