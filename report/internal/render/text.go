package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/wording"
)

// printable spells out, as Go escapes, the characters that a terminal would
// obey or that would reorder the text around them.
func printable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			b.WriteString(escape(r))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

func escape(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

// shorten cuts s to at most n characters.
func shorten(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}

// shortFunction drops the import path before a function's package name, and
// writes Go's type arguments as its tracebacks do. Those of other languages may
// hold slashes of their own.
func shortFunction(name string) string {
	name = wording.Function(name)
	end := strings.IndexAny(name, "([<")
	if end < 0 {
		end = len(name)
	}
	return name[strings.LastIndexByte(name[:end], '/')+1:]
}

// place writes file:line without the folders, whichever system named them.
func place(file string, line int) string {
	file = file[strings.LastIndexAny(file, `/\`)+1:]
	if file == "" || line <= 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// tickRanges writes rising tick numbers as "3, 7–9", and counts those beyond
// the first few ranges.
func tickRanges(ticks []int) string {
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

func percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	} else if share > 0 && share < 0.095 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// timeUnit is the one unit of a table or an axis.
type timeUnit struct {
	name string
	ns   float64
}

// unitFor picks the unit in which typical reads well.
func unitFor(typical int64) timeUnit {
	switch {
	case typical >= 500_000:
		return timeUnit{"ms", 1e6}
	case typical >= 500:
		return timeUnit{"µs", 1e3}
	}
	return timeUnit{"ns", 1}
}

func (u timeUnit) of(ns int64) float64 { return float64(ns) / u.ns }

// figure writes ns in this unit to about three significant digits.
func (u timeUnit) figure(ns int64) string {
	v, decimals := u.of(ns), 3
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
