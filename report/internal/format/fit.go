package format

import (
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/wording"
)

// leastName is the room that a name keeps before its place is dropped.
const leastName = 24

// FunctionWithin is [wording.FunctionAt], printable and in at most n characters.
func FunctionWithin(function, file string, line, n int) string {
	at := ""
	if place := wording.Place(file, line); place != "" {
		at = " (" + Printable(place) + ")"
	}
	name := Printable(wording.ShortFunction(function))
	if n-utf8.RuneCountInString(at) < min(leastName, utf8.RuneCountInString(name)) {
		at = ""
	}
	return fitName(name, n-utf8.RuneCountInString(at)) + at
}

// fitName shortens a name to n characters. It gives up what says least first:
// the arguments of C++ and Rust, then the outer scopes, then the name's end.
func fitName(name string, n int) string {
	fits := func(s string) bool { return utf8.RuneCountInString(s) <= n }
	for _, pair := range []string{"<>", "()"} {
		if !fits(name) {
			name = withoutArguments(name, pair[0], pair[1])
		}
	}
	for !fits(name) {
		_, inner, scoped := strings.Cut(strings.TrimPrefix(name, "…::"), "::")
		if !scoped {
			break
		}
		name = "…::" + inner
	}
	return Shorten(name, max(n, 1))
}

// withoutArguments writes "…" for what is between each pair of brackets that
// follows a name. So it keeps Go's "pkg.(*T).f" and Rust's "<T as Trait>::f",
// and likewise a bracket that never closes, as in "operator<".
func withoutArguments(name string, opening, closing byte) string {
	var b strings.Builder
	for i := 0; i < len(name); i++ {
		b.WriteByte(name[i])
		if name[i] != opening || i == 0 || strings.IndexByte(". :", name[i-1]) >= 0 {
			continue
		}
		if length := enclosed(name[i+1:], opening, closing); length > 0 {
			b.WriteString("…")
			i += length
		}
	}
	return b.String()
}

// enclosed is the length of s up to the bracket that closes one before s, or 0.
func enclosed(s string, opening, closing byte) int {
	depth := 1
	for i := range len(s) {
		if s[i] == opening {
			depth++
		} else if s[i] == closing && !strings.HasSuffix(s[:i+1], "->") {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return 0
}
