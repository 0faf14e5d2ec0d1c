package ci

import (
	"fmt"
	"strings"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// GitHub drops a step summary of over 1 MiB, and other commands in the step
// share that room.
const (
	markdownBytes = 200_000
	markdownRows  = 30
)

// document gathers Markdown. Text from a result reaches it through prose or
// code, and never begins a line.
type document struct{ strings.Builder }

func (d *document) block(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// table takes its heading and rule as Markdown, and cells already escaped.
func (d *document) table(heading, rule string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(d, "%s\n%s\n", heading, rule)
	for _, cells := range format.First(rows, markdownRows) {
		fmt.Fprintf(d, "| %s |\n", strings.Join(cells, " | "))
	}
	d.WriteString("\n")
	if more := len(rows) - markdownRows; more > 0 {
		d.block("And %d more.", more)
	}
}

func verdictWord(v result.Verdict) string {
	return [...]string{"✅ PASS", "⚠️ INCONCLUSIVE", "❌ FAIL"}[view.Severity(v)]
}

func functionCode(function, file string, line int) string {
	if function == "" {
		return ""
	}
	text := ": " + code(format.ShortFunction(function))
	if at := format.Place(file, line); at != "" {
		text += " at " + code(at)
	}
	return text
}

// prose keeps s from becoming markup, a link, an emoji or a formula.
func prose(s string) string {
	s = format.OneLine(s, format.LongestText)
	var b strings.Builder
	for i, r := range s {
		if strings.ContainsRune("\\`*_[]<>&|~#$@", r) ||
			r == ':' && !strings.HasPrefix(s[i:], ": ") ||
			r == '.' && strings.EqualFold(s[max(i-3, 0):i], "www") {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// code writes s as a code span, outside a table.
func code(s string) string { return codeSpan(format.OneLine(s, format.LongestName)) }

// codeSpan fences s, which is printable, whole.
func codeSpan(s string) string {
	if !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	fence := "``"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + " " + s + " " + fence
}
