package wording

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

const (
	maxListed = 12
	// maxWord keeps the quadratic comparison off text that is no name at all.
	maxWord = 128
	// A word may have one slip, or one in so many letters, and still be known.
	lettersPerSlip = 3
	// shortestPrefix keeps a letter or two from abbreviating every choice.
	shortestPrefix = 3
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
		// Plain Levenshtein distance would count a swap as two slips, and miss "rnu".
		cost := edlib.OSADamerauLevenshteinDistance(string(w), string(c))
		shorter := min(len(w), len(c))
		slip := cost <= max(1, len(w)/lettersPerSlip) && cost < max(len(w), len(c))
		prefix := shorter >= shortestPrefix && string(w[:shorter]) == string(c[:shorter])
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

var dashes = strings.NewReplacer("_", "-", " ", "-")

func fold(s string) []rune { return []rune(dashes.Replace(strings.ToLower(s))) }
