//go:build unix

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

func (e *entry) medianOfRounds(value func(round int) float64) float64 {
	values := make([]float64, len(e.readings))
	for round := range values {
		values[round] = value(round)
	}
	return median(values)
}

func (e *entry) wall() float64 {
	return e.medianOfRounds(func(i int) float64 { return e.readings[i].wall })
}

// ratioTo returns the median, over the rounds, of the entry's time divided by the
// other's, and that median's 95% interval.
func (e *entry) ratioTo(other *entry) (ratio, low, high float64) {
	ratios := make([]float64, len(e.readings))
	for i := range ratios {
		ratios[i] = e.readings[i].wall / other.readings[i].wall
	}
	slices.Sort(ratios)
	// The count of rounds below the true median is binomial.
	const z95 = 1.96
	n := float64(len(ratios))
	outside := max(0, int((n-1-z95*math.Sqrt(n))/2))
	return median(ratios), ratios[outside], ratios[len(ratios)-1-outside]
}

// cpu is a mean, as the kernel charges a running thread in steps.
func (e *entry) cpu() float64 {
	var sum float64
	for _, r := range e.readings {
		sum += r.cpu
	}
	return sum / float64(len(e.readings))
}

func (t *trial) efficiency(e *entry) float64 {
	return t.graph.bound() * e.medianOfRounds(func(i int) float64 { return e.readings[i].step / e.readings[i].wall })
}

// fastest returns the best entry of the contenders that keep accepts, or nil.
func (t *trial) fastest(keep func(*contender) bool) *entry {
	kept := slices.DeleteFunc(slices.Clone(t.entries), func(e *entry) bool { return !keep(e.contender) })
	if len(kept) == 0 {
		return nil
	}
	return slices.MinFunc(kept, func(a, b *entry) int { return cmp.Compare(a.wall(), b.wall()) })
}

// thriftiestPeer returns, of each C++ peer's fastest entry, the one that uses least CPU, or nil.
func (t *trial) thriftiestPeer() (least *entry) {
	for _, e := range t.entries {
		if e.contender.cpp && e == t.fastest(func(c *contender) bool { return c == e.contender }) && (least == nil || e.cpu() < least.cpu()) {
			least = e
		}
	}
	return least
}

func printRow(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func printTable(title string, all []*contender, trials []*trial, cell func(*trial, *entry) string) {
	if len(trials) == 0 {
		return
	}
	head := []string{title}
	for _, c := range all {
		head = append(head, c.name)
	}
	printRow(head...)
	printRow(slices.Repeat([]string{"---"}, len(head))...)
	for _, t := range trials {
		cells := []string{t.title, cell(t, t.entries[0])}
		for _, c := range all[1:] {
			e := t.fastest(func(other *contender) bool { return other == c })
			text := cell(t, e)
			if c.cpp {
				text += " (" + e.String() + ")"
			}
			cells = append(cells, text)
		}
		printRow(cells...)
	}
	fmt.Println()
}

func report(all []*contender, trials []*trial, took time.Duration) {
	var empty, working, idling []*trial
	for _, t := range trials {
		if t.graph.bound() == 0 {
			empty = append(empty, t)
		} else {
			working = append(working, t)
		}
		if t.idle > 0 || t.period > 0 {
			idling = append(idling, t)
		}
	}
	printTable("ns an empty task", all, empty, func(_ *trial, e *entry) string { return fmt.Sprintf("%.1f", e.wall()/emptyTasks) })
	printTable("Efficiency, wall time", all, working, func(t *trial, e *entry) string {
		return fmt.Sprintf("%.3f, %.0f µs", t.efficiency(e), e.wall()/1e3)
	})
	printTable("CPU ms a run and its pause", all, idling, func(_ *trial, e *entry) string { return fmt.Sprintf("%.2f", e.cpu()/1e6) })
	printTargets(empty, working)
	var idleCPU time.Duration
	for _, c := range all {
		idleCPU += time.Duration(c.idleCPU)
	}
	fmt.Printf("\n%d rounds on %d workers took %.1f s. Between their turns, all contenders together used %.1f%% of a core.\n",
		len(trials[0].entries[0].readings), workers, took.Seconds(), 100*idleCPU.Seconds()/took.Seconds())
}

func printStyles(trials []*trial) {
	fmt.Println()
	printRow("Row", "Contender", "Style", "Efficiency", "Wall µs", "CPU µs")
	printRow(slices.Repeat([]string{"---"}, 6)...)
	for _, t := range trials {
		for _, e := range t.entries {
			printRow(t.title, e.contender.name, e.String(), fmt.Sprintf("%.3f | %.1f | %.0f", t.efficiency(e), e.wall()/1e3, e.cpu()/1e3))
		}
	}
}

// The scheduler's targets.
const (
	mostOfPeer         = 0.6  // an empty task's cost, as a share of the best C++ peer's
	mostTimingCost     = 80   // nanoseconds that timing adds to a task
	mostOversubscribed = 1.15 // the time on 8 workers over that on 2
	mostCPU            = 2    // CPU time in a paced period, over that of a C++ peer at its fastest
)

func printTargets(empty, working []*trial) {
	printRow("Target", "Measured", "Verdict")
	printRow("---", "---", "---")
	judge := func(t *trial, target, format string, value float64, met bool) {
		verdict := "missed"
		if met {
			verdict = "met"
		}
		printRow(t.title+": "+target, fmt.Sprintf(format, value), verdict)
	}
	against := func(t *trial, target string, limit float64) {
		peer := t.fastest(func(c *contender) bool { return c.cpp })
		if peer == nil {
			printRow(t.title+": "+target, "no C++ peer", "skipped")
			return
		}
		ratio, low, high := t.entries[0].ratioTo(peer)
		judge(t, target, "%.3f× "+peer.contender.name+fmt.Sprintf(" (%.3f to %.3f)", low, high), ratio, ratio <= limit)
	}
	for _, t := range empty {
		against(t, fmt.Sprintf("at most %v× the best C++ peer", mostOfPeer), mostOfPeer)
		added := t.entries[0].medianOfRounds(func(i int) float64 { return t.entries[1].readings[i].wall - t.entries[0].readings[i].wall }) / emptyTasks
		judge(t, fmt.Sprintf("timing adds at most %v ns a task", mostTimingCost), "%.0f ns", added, added <= mostTimingCost)
	}
	for _, t := range working {
		if t.target > 0 {
			efficiency := t.efficiency(t.entries[0])
			judge(t, fmt.Sprintf("efficiency at least %.2f", t.target), "%.3f", efficiency, efficiency >= t.target)
		}
		if t.lead {
			against(t, "no slower than the best C++ peer", 1)
		}
		if peer := t.thriftiestPeer(); t.period > 0 && peer != nil {
			ratio := t.entries[0].cpu() / peer.cpu()
			judge(t, fmt.Sprintf("at most %v× the CPU of either C++ peer", mostCPU), "%.2f× "+peer.contender.name, ratio, ratio <= mostCPU)
		}
		if i := slices.Index(t.ours, timed); i >= 0 {
			printRow(t.title+": efficiency with every task timed", fmt.Sprintf("%.3f", t.efficiency(t.entries[i])), "no target")
		}
		if i := slices.Index(t.ours, oversubscribed); i >= 0 {
			ratio, _, _ := t.entries[i].ratioTo(t.entries[0])
			judge(t, fmt.Sprintf("8 workers at most %v× of 2", mostOversubscribed), "%.2f×", ratio, ratio <= mostOversubscribed)
		}
	}
}
