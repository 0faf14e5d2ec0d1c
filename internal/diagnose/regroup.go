package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// So many of a period's spikes are checked for the function of the one profiled.
	checkedReturns = 3
	// From leastReturns on, spikes in one function with no period are one incident.
	// Fewer are easier to read one by one.
	leastReturns = 4
	// A rise takes in the same function's spikes for aftermathSeconds after its end.
	aftermathSeconds = 0.5
	// Checking for a known function takes a loop of shortRound, which is doubled up to
	// longRound while the answer is in doubt. matchingCap bounds all of that.
	shortRound, longRound, matchingCap = Round / 4, 2 * Round, 10 * time.Second
)

// regroup corrects what timings alone made of the cases, now that one's culprit is
// known: spikes of one function are one incident, and those of several are not.
func (p *profiler) regroup(ctx context.Context, c *analysis.Case, cases []*analysis.Case) ([]*analysis.Case, error) {
	// A collection that came at the same place in every run is one of the collections.
	i := slices.IndexFunc(cases, func(other *analysis.Case) bool { return other.Cause == result.CauseGC && other.Frame == nil })
	if collected := c.Cause == result.CauseGC || c.Cause == result.CauseUnknown && p.Figures.Series[c.Tick].GC; i >= 0 && collected && c.Frame != nil && !c.Repeats() {
		cases[i].Absorb(c)
		return slices.DeleteFunc(cases, func(listed *analysis.Case) bool { return listed == c }), nil
	}
	if c.Frame == nil || c.Function == "" || c.Cause == result.CauseGC {
		return cases, nil
	}
	if c.Period > 0 {
		if holds, err := p.periodHolds(ctx, c); err != nil || holds {
			return cases, err
		}
		others := slices.DeleteFunc(c.Returns, func(again *analysis.Case) bool {
			if again.Tick == c.Tick {
				c.Frame, c.LastFrame, c.Ticks, c.Worst, c.Weight = again.Frame, again.LastFrame, again.Ticks, again.Worst, again.Weight
			}
			return again.Tick == c.Tick
		})
		c.Period, c.Returns, cases = 0, nil, append(cases, others...)
		if err := analysis.NameTasks(others, p.Layout, p.Logs); err != nil {
			return cases, err
		}
	}
	same, err := p.sameCulprit(ctx, c, cases)
	for _, other := range same {
		cases = slices.DeleteFunc(cases, func(listed *analysis.Case) bool { return listed == other })
	}
	p.merge(c, same)
	return cases, err
}

// periodHolds reports whether the next few spikes of a period could be in c's function.
func (p *profiler) periodHolds(ctx context.Context, c *analysis.Case) (bool, error) {
	i := slices.IndexFunc(c.Returns, func(again *analysis.Case) bool { return again.Tick == c.Tick })
	from := max(0, min(i, len(c.Returns)-checkedReturns-1))
	for _, again := range c.Returns[from:min(len(c.Returns), from+checkedReturns+1)] {
		if i < 0 || again.Tick == c.Tick {
			continue
		}
		if f, err := p.look(ctx, again, c); err != nil || f.Firm && !holds(f, c) {
			return false, err
		}
	}
	return true, nil
}

// sameCulprit returns the cases that are one incident with c.
func (p *profiler) sameCulprit(ctx context.Context, c *analysis.Case, cases []*analysis.Case) (same []*analysis.Case, err error) {
	candidates := slices.DeleteFunc(slices.Clone(cases), func(other *analysis.Case) bool {
		return other == c || other.Frame == nil || other.Period > 0 || other.Task != c.Task ||
			p.profiled[other] != nil && (other.Function != c.Function || other.Cause != c.Cause)
	})
	apart := func(other *analysis.Case) bool { return !p.adjoins(c, other) }
	if len(candidates)+1 < leastReturns {
		candidates = slices.DeleteFunc(candidates, apart)
	}
	slices.SortFunc(candidates, byTick)
	for _, other := range candidates {
		if p.profiled[other] == nil {
			var f finding
			if f, err = p.look(ctx, other, c); err != nil {
				break
			}
			if !holds(f, c) {
				continue
			}
		}
		same = append(same, other)
	}
	if len(same)+1 < leastReturns {
		same = slices.DeleteFunc(same, apart)
	}
	return same, err
}

// adjoins reports whether two cases are one stretch of heavy frames.
func (p *profiler) adjoins(a, b *analysis.Case) bool {
	gap := 1
	if a.To > a.From || b.To > b.From {
		gap = int(p.Figures.Settings.Rate * aftermathSeconds)
	}
	return a.From <= b.To+gap && b.From <= a.To+gap
}

// holds reports whether most of what was found is in a case's function.
func holds(f finding, c *analysis.Case) bool {
	return f.Function == c.Function && (f.cause == result.CauseBlocked) == (c.Cause == result.CauseBlocked)
}

// look loops a case just long enough to tell whether it has a known one's culprit,
// against that one's ordinary tick. It finds nothing in what a loop does not show.
func (p *profiler) look(ctx context.Context, timed, known *analysis.Case) (f finding, err error) {
	borrowed := *timed
	c := p.begin(&borrowed)
	if len(c.Heavy) == 0 || known.Cause == result.CauseFirstTime {
		return f, nil
	}
	if c.Ordinary != c.Tick {
		if !known.HasOrdinaryTick() {
			return f, nil
		}
		c.Ordinary, c.Usual = known.Ordinary, known.Usual
		p.compareWith(c, p.profiled[known].ordinary)
	}
	start := time.Now()
	defer func() { p.matching += time.Since(start) }()
	for d := shortRound; d <= longRound && p.matching < matchingCap; d *= 2 {
		if err := p.loop(ctx, c.slow, superpause.CPU, d); err != nil || c.loopExcess() < ComesBack*float64(c.Excess) {
			return finding{}, err
		}
		if known.Cause == result.CauseBlocked || c.computing(c.slow.cpu).Totals.Excess < majority*c.loopExcess() {
			if err := p.loop(ctx, c.slow, superpause.Wall, d); err != nil {
				return finding{}, err
			}
		}
		// Another function must be named twice, as the first of few samples may mislead.
		last := f
		if f = c.weigh(c.slow.cpu, c.slow.wall); holds(f, known) || f.Firm && f.Function == last.Function {
			break
		}
	}
	return f, nil
}

// merge makes c the incident of other cases too.
func (p *profiler) merge(c *analysis.Case, others []*analysis.Case) {
	if len(others) == 0 {
		return
	}
	all := slices.SortedFunc(slices.Values(append(others, new(*c))), func(a, b *analysis.Case) int { return cmp.Compare(a.From, b.From) })
	stretch := *all[0]
	c.Frame, c.LastFrame, c.Frames = stretch.Frame, stretch.LastFrame, []int{*stretch.Frame}
	for _, next := range all {
		c.Absorb(next)
		switch {
		case !p.adjoins(&stretch, next):
			stretch, c.Frames = *next, append(c.Frames, *next.Frame)
		case len(c.Frames) == 1 && next != all[0]:
			c.LastFrame = new(max(*cmp.Or(c.LastFrame, c.Frame), *cmp.Or(next.LastFrame, next.Frame)))
		}
		stretch.To = max(stretch.To, next.To)
		c.Frames = append(c.Frames, next.Frames...)
		if len(c.Frames) == 1 {
			c.From, c.To = stretch.From, stretch.To
		}
	}
	if c.Frames = slices.Compact(slices.Sorted(slices.Values(c.Frames))); len(c.Frames) == 1 {
		c.Frames = nil
	} else {
		c.Evidence += fmt.Sprintf("; the same function makes %d spikes", len(c.Frames))
	}
}
