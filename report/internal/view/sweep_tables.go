package view

import (
	"cmp"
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
func timesTable(v Sweep) Table {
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
		t.Rows = append(t.Rows, append(row, over, fitWord(variant), cmp.Or(variant.FinalChecksum, "–")))
	}
	return t
}

func fitWord(v result.Variant) string {
	switch {
	case v.Crash != nil:
		return "crash"
	case v.Verdict == result.Pass:
		return "yes"
	case v.Verdict == result.Fail:
		return "no"
	case v.Verdict == result.Inconclusive:
		return "unsure"
	}
	return "–"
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
	column := func(name string, always bool, count func(result.Variant, *result.Network) int) {
		cells := make([]string, len(v.Variants))
		for i, variant := range v.Variants {
			n := count(variant, cmp.Or(variant.Network, new(result.Network)))
			cells[i], always = strconv.Itoa(n), always || n > 0
		}
		if !always {
			return
		}
		t.Heading = append(t.Heading, name)
		for i, cell := range cells {
			t.Rows[i] = append(t.Rows[i], cell)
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
