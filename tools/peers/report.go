//go:build unix

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// over returns the median over the rounds.
func over(value func(round int) float64) float64 {
	values := make([]float64, rounds)
	for round := range values {
		values[round] = value(round)
	}
	return median(values)
}

func (e *entry) wall() float64 { return over(func(i int) float64 { return e.readings[i].wall }) }

func (e *entry) ratioTo(other *entry) float64 {
	return over(func(i int) float64 { return e.readings[i].wall / other.readings[i].wall })
}

func (t *trial) efficiency(e *entry) float64 {
	return t.graph.bound() * over(func(i int) float64 { return e.readings[i].step / e.readings[i].wall })
}

// fastest returns the best entry of the sides that keep accepts, or nil.
func (t *trial) fastest(keep func(*side) bool) *entry {
	kept := slices.DeleteFunc(slices.Clone(t.entries), func(e *entry) bool { return !keep(e.side) })
	if len(kept) == 0 {
		return nil
	}
	return slices.MinFunc(kept, func(a, b *entry) int { return cmp.Compare(a.wall(), b.wall()) })
}

func row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func table(title string, all []*side, trials []*trial, cell func(*trial, *entry) string) {
	head := []string{title}
	for _, s := range all {
		head = append(head, s.name)
	}
	row(head...)
	row(slices.Repeat([]string{"---"}, len(head))...)
	for _, t := range trials {
		cells := []string{t.title, cell(t, t.entries[0])}
		for _, s := range all[1:] {
			e := t.fastest(func(other *side) bool { return other == s })
			text := cell(t, e)
			if len(s.idioms) > 1 {
				text += " (" + e.idiom + ")"
			}
			cells = append(cells, text)
		}
		row(cells...)
	}
	fmt.Println()
}

func report(all []*side, trials []*trial, took time.Duration) {
	var empty, working, idling []*trial
	for _, t := range trials {
		if t.graph.bound() == 0 {
			empty = append(empty, t)
		} else {
			working = append(working, t)
		}
		if t.idle > 0 {
			idling = append(idling, t)
		}
	}
	table("ns an empty task", all, empty, func(_ *trial, e *entry) string { return fmt.Sprintf("%.1f", e.wall()/emptyTasks) })
	table("Efficiency, wall time", all, working, func(t *trial, e *entry) string {
		return fmt.Sprintf("%.3f, %.0f µs", t.efficiency(e), e.wall()/1e3)
	})
	table("CPU ms a run and its pause", all, idling, func(_ *trial, e *entry) string {
		var sum float64 // a mean, as the kernel charges a running thread in steps
		for _, r := range e.readings {
			sum += r.cpu
		}
		return fmt.Sprintf("%.2f", sum/rounds/1e6)
	})
	targets(empty, working)
	var idleCPU time.Duration
	for _, s := range all {
		idleCPU += time.Duration(s.idleCPU)
	}
	fmt.Printf("\n%d rounds on %d workers took %.1f s. Between their turns, all sides together used %.1f%% of a core.\n",
		rounds, workers, took.Seconds(), 100*idleCPU.Seconds()/took.Seconds())
}

func targets(empty, working []*trial) {
	row("Target", "Measured", "Verdict")
	row("---", "---", "---")
	judge := func(t *trial, target, format string, value float64, met bool) {
		verdict := "missed"
		if met {
			verdict = "met"
		}
		row(t.title+": "+target, fmt.Sprintf(format, value), verdict)
	}
	against := func(t *trial, target string, limit float64) {
		peer := t.fastest(func(s *side) bool { return s.cpp })
		if peer == nil {
			row(t.title+": "+target, "no C++ peer", "skipped")
			return
		}
		ratio := t.entries[0].ratioTo(peer)
		judge(t, target, "%.2f× "+peer.side.name, ratio, ratio < limit)
	}
	for _, t := range empty {
		against(t, "at most 0.6× the best C++ peer", 0.6)
		added := over(func(i int) float64 { return t.entries[1].readings[i].wall - t.entries[0].readings[i].wall }) / emptyTasks
		judge(t, "timing adds at most 80 ns a task", "%.0f ns", added, added <= 80)
	}
	for _, t := range working {
		if t.target > 0 {
			efficiency := t.efficiency(t.entries[0])
			judge(t, fmt.Sprintf("efficiency at least %.2f", t.target), "%.3f", efficiency, efficiency >= t.target)
			against(t, "ahead of the best C++ peer", 1)
		}
		if i := slices.Index(t.ours, crowded); i >= 0 {
			ratio := t.entries[i].ratioTo(t.entries[0])
			judge(t, "8 workers at most 1.15× of 2", "%.2f×", ratio, ratio <= 1.15)
		}
	}
}
