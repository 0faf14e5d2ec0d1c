package render

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// What the terminal has room for.
const (
	terminalObservations = 8
	terminalObservedRows = 24 // in a sweep
	terminalObservedName = 40 // characters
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

// observedFigures gives the count, total, mean, least and greatest.
func observedFigures(o result.Observation) []string {
	if o.Count == 0 {
		return []string{"0", "–", "–", "–", "–"}
	}
	return []string{strconv.Itoa(o.Count), number(o.Total), number(o.Mean), number(o.Min), number(o.Max)}
}

func (s *screen) observations(r *result.Result) {
	listed := r.Observations[:min(len(r.Observations), terminalObservations)]
	var rows [][3]string
	var widths [3]int
	for _, o := range listed {
		figures := observedFigures(o)
		row := [3]string{shorten(printable(o.Name), terminalObservedName), figures[2], figures[1]}
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
		rows = append(rows, row)
	}
	label := "observed"
	for i, row := range rows {
		s.entry(plain, label, fmt.Sprintf("%-*s  mean %-*s  total %-*s  of %s",
			widths[0], row[0], widths[1], row[1], widths[2], row[2], wording.Count(listed[i].Count, "value")))
		label = ""
	}
	if more := len(r.Observations) - len(listed); more > 0 {
		s.entry(plain, "", "and "+wording.Count(more, "more name"))
	}
}

func (d *document) observations(r *result.Result) {
	var rows [][]string
	for _, o := range r.Observations {
		rows = append(rows, append([]string{prose(shorten(o.Name, longestName))}, observedFigures(o)...))
	}
	d.table("| Observed | Count | Total | Mean | Least | Greatest |", "|---|--:|--:|--:|--:|--:|", rows)
}

// observedTable has a row for each name and finished variant, with the names on
// which the variants differ first. brief keeps what the terminal has room for.
func observedTable(v sweepView, brief bool) sweepTable {
	t := sweepTable{
		Heading: []string{"observed", v.Name, "count", "total", "mean", "least", "greatest"}, labels: 1,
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
		first := observedFigures(byName[name][0])
		if slices.ContainsFunc(byName[name], func(o result.Observation) bool { return !slices.Equal(observedFigures(o), first) }) {
			differing = append(differing, name)
		} else {
			same = append(same, name)
		}
	}
	for n, name := range append(differing, same...) {
		if brief && n > 0 && len(t.Rows)+len(variants) > terminalObservedRows {
			t.Legend += "; the report has " + wording.Count(len(byName)-n, "more name")
			break
		}
		for i, o := range byName[name] {
			label := name
			if brief && i == 0 {
				label = shorten(printable(name), terminalObservedName)
			} else if brief {
				label = ""
			}
			t.Rows = append(t.Rows, append([]string{label, variants[i].Value}, observedFigures(o)...))
		}
	}
	return t
}
