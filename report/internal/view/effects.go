package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// effectsText gives the effects in a line, without the cases that never arose.
func effectsText(e *result.Effects) string {
	text := strconv.Itoa(e.Heard) + " heard"
	if e.Policy == result.EffectsConfirmed {
		text += " on confirmation"
	}
	if e.MaxDelay > 0 {
		text += fmt.Sprintf(", %.2f frames late on average and at most %d", e.MeanDelay, e.MaxDelay)
	} else if e.Heard > 0 {
		text += ", none late"
	}
	var cases []string
	add := func(n int, words string) {
		if n > 0 {
			cases = append(cases, words)
		}
	}
	add(e.Cancelled, strconv.Itoa(e.Cancelled)+" cancelled")
	add(e.Phantoms, wording.Count(e.Phantoms, "phantom"))
	add(e.StartedLate, strconv.Itoa(e.StartedLate)+" started late")
	add(e.Resumed, strconv.Itoa(e.Resumed)+" resumed")
	add(e.Moved, strconv.Itoa(e.Moved)+" moved")
	add(e.DoublesAvoided, wording.Count(e.DoublesAvoided, "double")+" avoided")
	return strings.TrimSuffix(text+"; "+strings.Join(cases, ", "), "; ")
}
