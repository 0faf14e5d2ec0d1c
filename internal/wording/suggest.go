package wording

import (
	"fmt"
	"strings"
)

const (
	maxListed = 12
	// maxWord keeps the quadratic comparison off text that is no name at all.
	maxWord = 128
)

// Closest returns the choice nearest to word, if it is near enough to be a
// slip of the fingers or an abbreviation. Letter case and the difference
// between '-', '_' and a space cost nothing. Ties go to the earlier choice.
func Closest(word string, choices []string) (string, bool) {
	if word == "" || len(word) > maxWord {
		return "", false
	}
	w := fold(word)
	best, bestCost, found := "", 0, false
	for _, choice := range choices {
		c := fold(choice)
		cost := distance(w, c)
		shorter := min(len(w), len(c))
		slip := cost <= max(1, len(w)/3) && cost < max(len(w), len(c))
		prefix := shorter >= 3 && string(w[:shorter]) == string(c[:shorter])
		if (slip || prefix) && (!found || cost < bestCost) {
			best, bestCost, found = choice, cost, true
		}
	}
	return best, found
}

// Hint returns the cure for an unknown word, to end an error message with:
// `did you mean "x"?`, or else `want one of a, b, c`.
func Hint(word string, choices []string) string {
	if c, ok := Closest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", c)
	}
	switch n := len(choices); {
	case n == 0:
		return "there are none to choose from"
	case n == 1:
		return "want " + choices[0]
	case n > maxListed:
		return fmt.Sprintf("want one of %s and %d more", strings.Join(choices[:maxListed], ", "), n-maxListed)
	}
	return "want one of " + strings.Join(choices, ", ")
}

func fold(s string) []rune {
	runes := []rune(strings.ToLower(s))
	for i, r := range runes {
		if r == '_' || r == ' ' {
			runes[i] = '-'
		}
	}
	return runes
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := last[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
