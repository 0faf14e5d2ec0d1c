package diagnose

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/result"
)

// onBeat reports whether all of a case's spikes fall where those of a series do.
func onBeat(c, series *analysis.Case) bool {
	return series.Period > 0 && (*c.Frame-*series.Frame)%series.Period == 0 && c.Period%series.Period == 0
}

// spikesOf returns what a case was before any was joined to it, and those others.
func (p *profiler) spikesOf(c *analysis.Case) []analysis.Case {
	if joined := p.joined[c]; joined != nil {
		return joined
	}
	spikes := []analysis.Case{*c}
	for _, again := range c.Returns {
		if again.Frame != nil && *again.Frame != *c.Frame {
			spikes = append(spikes, *again)
		}
	}
	return spikes
}

// spikesInOrder returns the spikes of several cases, by frame.
func (p *profiler) spikesInOrder(cases []*analysis.Case) (all []analysis.Case) {
	for _, c := range cases {
		all = append(all, p.spikesOf(c)...)
	}
	slices.SortFunc(all, func(a, b analysis.Case) int { return cmp.Compare(*a.Frame, *b.Frame) })
	return all
}

// adjoins reports whether two cases are one stretch of heavy frames.
func (p *profiler) adjoins(a, b *analysis.Case) bool {
	gap := 1
	if a.To > a.From || b.To > b.From {
		gap = int(p.Figures.Settings.Rate * aftermathSeconds)
	}
	return a.From <= b.To+gap && b.From <= a.To+gap
}

// merge makes c the incident of other cases too.
func (p *profiler) merge(c *analysis.Case, others []*analysis.Case) {
	if len(others) == 0 {
		return
	}
	members := append([]*analysis.Case{c}, others...)
	all := p.spikesInOrder(members)
	period := evenGap(all)
	for _, series := range members {
		if !slices.ContainsFunc(members, func(other *analysis.Case) bool { return !onBeat(other, series) }) {
			period = series.Period
		}
	}
	p.joined[c] = all
	c.Absorb(others...)
	stretch := all[0]
	c.Frame, c.LastFrame, c.From, c.To = stretch.Frame, stretch.LastFrame, stretch.From, stretch.To
	starts := []analysis.Case{stretch}
	for _, next := range all[1:] {
		switch {
		case !p.adjoins(&stretch, &next):
			stretch, starts = next, append(starts, next)
		case len(starts) == 1 && period == 0:
			c.LastFrame, c.To = new(max(*cmp.Or(c.LastFrame, c.Frame), *cmp.Or(next.LastFrame, next.Frame))), max(c.To, next.To)
		}
		stretch.To = max(stretch.To, next.To)
	}
	frames := make([]int, len(starts))
	for i, start := range starts {
		frames[i] = *start.Frame
	}
	c.Frames = slices.Compact(frames)
	if c.Period = cmp.Or(period, evenGap(starts)); len(c.Frames) == 1 || c.Period > 0 {
		c.Frames = nil
	}
}

// evenGap is the usual gap between some spikes or bursts, in order, if none differs
// from another by more than one, as when a timer's period is no whole number of
// frames. Otherwise it is 0. Those with no calm frame between them count as one.
func evenGap(spikes []analysis.Case) int {
	var gaps []int
	var first, last int
	for i, spike := range spikes {
		if i == 0 {
			first = *spike.Frame
		} else if *spike.Frame > last+1 {
			gaps, first = append(gaps, *spike.Frame-first), *spike.Frame
		}
		last = max(last, *cmp.Or(spike.LastFrame, spike.Frame))
	}
	if slices.Sort(gaps); len(gaps)+1 < leastBeats || gaps[len(gaps)-1]-gaps[0] > 1 {
		return 0
	}
	return gaps[len(gaps)/2]
}

// withoutLeftovers joins each case that is only a few more ticks of a recurring cost
// to that. Timings alone miss such ticks where the machine's speed changes.
func withoutLeftovers(cases []*analysis.Case, depth int) []*analysis.Case {
	all := slices.Clone(cases)
	return slices.DeleteFunc(cases, func(c *analysis.Case) bool {
		i := slices.IndexFunc(all, func(recurring *analysis.Case) bool { return isLeftover(c, recurring, depth) })
		if i >= 0 {
			all[i].Absorb(c)
		}
		return i >= 0
	})
}

func isLeftover(c, recurring *analysis.Case, depth int) bool {
	if c.Function == "" || c.Function != recurring.Function || c.Period > 0 || len(c.Ticks) >= len(recurring.Ticks) {
		return false
	}
	if c.Cause == result.CauseSustained {
		return recurring.AfterRestore || recurring.Period > 0
	}
	if recurring.Period == 0 || c.AfterRestore || c.Cause != recurring.Cause || float64(c.Excess) > alikeFactor*float64(recurring.Excess) {
		return false
	}
	// Each of its ticks must resimulate one of the series' frames.
	return !slices.ContainsFunc(c.Ticks, func(tick int) bool {
		return tick < *recurring.Frame || (tick-*recurring.Frame)%recurring.Period > depth
	})
}
