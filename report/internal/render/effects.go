package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// effectsText gives the ledger in a line, without the cases that never arose.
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

// pageEffects is how many names the page lists.
const pageEffects = 200

// ledger is the effects as the page lists them.
type ledger struct {
	*result.Effects
	Listed   []result.NamedEffects // the most heard
	Unlisted int
}

// Ledger returns nil for a game that asked for no effect.
func (p page) Ledger() *ledger {
	if p.Effects == nil {
		return nil
	}
	names := slices.Clone(p.Effects.ByName)
	slices.SortStableFunc(names, func(a, b result.NamedEffects) int { return cmp.Compare(b.Heard, a.Heard) })
	return &ledger{p.Effects, names[:min(len(names), pageEffects)], max(len(names)-pageEffects, 0)}
}
