package view

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Table is rows of figures, each led by its name.
type Table struct {
	Heading []string
	Rows    [][]string
	Legend  string
	// Labels counts the columns of words after the first, and Words those at the end.
	Labels, Words int
}

// timesTable has the mean and the share over budget only for a network, where
// ticks differ too much for a median to tell.
func timesTable(v Sweep, brief bool) Table {
	t := Table{
		Heading: []string{v.Name, "p50", "p99", "max", "restore", "save", "over budget", "fits", "checksum"}, Words: 2,
		Legend: "times in " + v.Unit.Name + ", from each tick's best round; restore and save are medians",
	}
	net := Networked(v.Sweep)
	if net {
		t.Heading = slices.Insert(t.Heading, 1, "mean")
	}
	for _, variant := range v.Variants {
		times := []int64{variant.Tick.P50, variant.Tick.P99, variant.Tick.Max, variant.Restore.P50, variant.Save.P50}
		if net {
			times = slices.Insert(times, 0, variant.Tick.Mean)
		}
		row := []string{variant.Value}
		for _, ns := range times {
			row = append(row, format.FigureIf(variant.Ticks != 0 && ns != 0, v.Unit.Figure(ns)))
		}
		over := "–"
		if variant.Settings.Budget > 0 && variant.Ticks > 0 {
			over = strconv.Itoa(variant.Over)
			if net && variant.Over > 0 {
				over += " (" + format.ShareOf(variant.Over, variant.Ticks) + ")"
			}
		}
		t.Rows = append(t.Rows, append(row, over, FitWord(variant), cmp.Or(variant.FinalChecksum, "–")))
	}
	// A phone has room for the figures only without a column of equal checksums.
	sum := v.Variants[0].FinalChecksum
	if !brief && sum != "" && !slices.ContainsFunc(v.Variants, func(v result.Variant) bool { return v.FinalChecksum != sum }) {
		last := len(t.Heading) - 1
		t.Heading, t.Words, t.Legend = t.Heading[:last], t.Words-1, t.Legend+"; every variant ends in the checksum "+sum
		for i, row := range t.Rows {
			t.Rows[i] = row[:last]
		}
	}
	return t
}

var fitWords = map[result.Verdict]string{result.Pass: "yes", result.Fail: "no", result.Inconclusive: "unsure"}

// FitWord says whether a variant fits its budget.
func FitWord(v result.Variant) string {
	if v.Crash != nil {
		return "crash"
	}
	return cmp.Or(fitWords[v.Verdict], "–")
}

// differenceTable sets a switch's values against its first. Other sweeps leave
// it without rows.
func differenceTable(v Sweep) Table {
	t := Table{Heading: []string{v.Name, "against " + v.Variants[0].Value, "change", "could be", "tick", "checksum"}, Words: 2}
	for _, variant := range v.Variants {
		d := variant.AgainstFirst
		if d == nil {
			continue
		}
		time, verdict, checksum := "+"+wording.Duration(d.Time), "slower", "differs"
		if d.Time < 0 {
			time, verdict = "-"+wording.Duration(-d.Time), "faster"
		}
		if d.WithinNoise {
			verdict = "within the noise"
		}
		if d.SameChecksum {
			checksum = "equal"
		}
		t.Legend = "the change in the " + d.Statistic + " tick, and how far the noise could move it"
		t.Rows = append(t.Rows, []string{variant.Value, time, format.SignedPercent(d.Change), format.PercentRange(d.Low, d.High), verdict, checksum})
	}
	return t
}

// networkTable says what the network did to each variant. It leaves out the
// columns that would hold nothing.
func networkTable(v Sweep) Table {
	if !Networked(v.Sweep) {
		return Table{}
	}
	t := Table{Heading: []string{v.Name}, Legend: "counts over the run; a net pause is one period of standing still"}
	for _, variant := range v.Variants {
		t.Rows = append(t.Rows, []string{variant.Value})
	}
	type variantCount func(result.Variant, *result.Network) int
	count := func(v result.Variant, of variantCount) int { return of(v, cmp.Or(v.Network, new(result.Network))) }
	column := func(name string, always bool, of variantCount) {
		if always || slices.ContainsFunc(v.Variants, func(v result.Variant) bool { return count(v, of) > 0 }) {
			t.Heading = append(t.Heading, name)
			for i, variant := range v.Variants {
				t.Rows[i] = append(t.Rows[i], strconv.Itoa(count(variant, of)))
			}
		}
	}
	client := func(n *result.Network) *result.Client { return cmp.Or(n.Client, new(result.Client)) }
	column("rollbacks", true, func(v result.Variant, _ *result.Network) int { return v.Rollbacks })
	for i, c := range Causes(result.RollbackCauses{}) {
		column(c.Name, false, func(_ result.Variant, n *result.Network) int { return Causes(n.Causes)[i].Count })
	}
	column("resimulated", true, func(v result.Variant, _ *result.Network) int { return v.ResimulatedFrames })
	column("net pauses", true, func(v result.Variant, _ *result.Network) int { return v.NetPauses })
	column("underruns", false, func(_ result.Variant, n *result.Network) int { return client(n).Underruns })
	column("corrections", false, func(_ result.Variant, n *result.Network) int { return client(n).Corrections })
	if slices.ContainsFunc(v.Variants, func(v result.Variant) bool { return v.Network != nil && v.Network.Mode == result.NetLockstep }) {
		column("input delay", true, func(_ result.Variant, n *result.Network) int { return n.Delay })
	}
	return t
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
