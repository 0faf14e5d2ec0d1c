// Package format writes names and figures, the same way in every output.
package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most characters that a summary gives a name, and any other text.
const (
	LongestName = 200
	LongestText = 500
)

// Printable spells out, as Go escapes, the characters that a terminal would
// obey or that would reorder the text around them.
func Printable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			b.WriteString(Escape(r))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Escape writes r as a Go escape.
func Escape(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

// Shorten cuts s to at most n characters.
func Shorten(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}

// OneLine makes s printable, in at most n characters.
func OneLine(s string, n int) string { return Shorten(Printable(s), n) }

// First returns at most the first n of a list.
func First[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// NonEmpty splits texts into lines and drops the empty ones.
func NonEmpty(texts ...string) []string {
	return strings.FieldsFunc(strings.Join(texts, "\n"), func(r rune) bool { return r == '\n' })
}
