package view

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// What the terminal has room for.
const (
	briefObservedRows = 24 // in a sweep
	BriefObservedName = 40 // characters
)

// number writes a count in full, and a fraction to about four digits.
func number(v float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 1000 && size < 1e15:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// ObservedFigures gives the count, total, mean, least and greatest.
func ObservedFigures(o result.Observation) []string {
	if o.Count == 0 {
		return []string{"0", "–", "–", "–", "–"}
	}
	return []string{strconv.Itoa(o.Count), number(o.Total), number(o.Mean), number(o.Min), number(o.Max)}
}

// observedTable has a row for each name and finished variant, with the names on
// which the variants differ first. brief keeps what the terminal has room for.
func observedTable(v Sweep, brief bool) Table {
	t := Table{
		Heading: []string{"observed", v.Name, "count", "total", "mean", "least", "greatest"}, Labels: 1,
		Legend: "what the game observed in one round",
	}
	variants := slices.DeleteFunc(slices.Clone(v.Variants), func(v result.Variant) bool { return v.FinalChecksum == "" })
	byName := map[string][]result.Observation{}
	for i, variant := range variants {
		for _, o := range variant.Observations {
			if byName[o.Name] == nil {
				byName[o.Name] = make([]result.Observation, len(variants))
			}
			byName[o.Name][i] = o
		}
	}
	var differing, same []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		first := ObservedFigures(byName[name][0])
		if slices.ContainsFunc(byName[name], func(o result.Observation) bool { return !slices.Equal(ObservedFigures(o), first) }) {
			differing = append(differing, name)
		} else {
			same = append(same, name)
		}
	}
	for n, name := range append(differing, same...) {
		if brief && n > 0 && len(t.Rows)+len(variants) > briefObservedRows {
			t.Legend += "; the report has " + wording.Count(len(byName)-n, "more name")
			break
		}
		for i, o := range byName[name] {
			label := name
			if brief && i == 0 {
				label = format.OneLine(name, BriefObservedName)
			} else if brief {
				label = ""
			}
			t.Rows = append(t.Rows, append([]string{label, variants[i].Value}, ObservedFigures(o)...))
		}
	}
	return t
}
