package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// isTerminal reports whether w can redraw a line.
func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

// inColor follows no-color.org: any NO_COLOR but an empty one turns colour off.
func inColor(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && isTerminal(w) }

// textWidth is the number of columns that prose is wrapped to.
func textWidth(w io.Writer) int {
	const narrowest, piped, widest = 40, 80, 100
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return min(max(width, narrowest), widest)
		}
	}
	return piped
}

// wrap writes the words of text after lead, and no further left than the column
// indent. A word is never broken.
func wrap(lead, text string, indent, width int) string {
	var lines strings.Builder
	line := fmt.Sprintf("%-*s", indent, lead)
	for _, word := range strings.Fields(text) {
		if used := utf8.RuneCountInString(line); used > indent && used+utf8.RuneCountInString(word) > width {
			lines.WriteString(strings.TrimRight(line, " ") + "\n")
			line = strings.Repeat(" ", indent)
		}
		line += word + " "
	}
	return lines.String() + strings.TrimRight(line, " ") + "\n"
}
