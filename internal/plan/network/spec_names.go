package network

import (
	"slices"
	"strings"
)

// Keys lists the names that take a value in a spec.
func Keys() (names []string) {
	for _, f := range new(Spec).fields() {
		names = append(names, f.name)
	}
	return names
}

// Abbreviate writes a spec as a preset and the keys that differ from it, where
// that takes fewer items. The two read as the same spec. Results store the
// keys, which mean the same whatever becomes of the presets.
func Abbreviate(text string) string {
	s, err := Parse(text)
	if err != nil {
		return text
	}
	spelled := strings.Split(s.String(), ",")
	best := strings.Split(text, ",")
	for _, p := range presets {
		keys := strings.Split(p.keys, ",")
		items := slices.Concat([]string{p.name}, slices.DeleteFunc(slices.Clone(spelled), func(item string) bool { return slices.Contains(keys, item) }))
		if again, err := Parse(strings.Join(items, ",")); err == nil && *again == *s && len(items) < len(best) {
			best = items
		}
	}
	return strings.Join(best, ",")
}
