package diagnose

import (
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile/sourcefile"
	"github.com/rbbench/rbbench/result"
)

const (
	// contextLines are shown on each side of a costly line.
	contextLines = 2
	// maxLineLength cuts the lines of generated code, in characters.
	maxLineLength = 200
)

// withSource gives each link the text of its costly lines and of those around
// them. A link whose file cannot be read is left without Source.
func withSource(chain []result.Link) []result.Link {
	chain = slices.Clone(chain)
	for i, link := range chain {
		chain[i].Source = excerpt(sourcefile.Lines(link.File), link.Source)
	}
	return chain
}

func excerpt(text []string, costly []result.SourceLine) (lines []result.SourceLine) {
	shares := map[int]float64{}
	var numbers []int
	for _, line := range costly {
		if line.Line < 1 || line.Line > len(text) { // not the file that was compiled
			return nil
		}
		if line.Share == 0 { // context from an earlier call
			continue
		}
		shares[line.Line] = line.Share
		for n := max(1, line.Line-contextLines); n <= min(len(text), line.Line+contextLines); n++ {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Compact(numbers) {
		shown := []rune(strings.TrimRight(text[n-1], " \t"))
		if len(shown) > maxLineLength {
			shown = append(shown[:maxLineLength], '…')
		}
		lines = append(lines, result.SourceLine{Line: n, Text: string(shown), Share: shares[n]})
	}
	return lines
}
