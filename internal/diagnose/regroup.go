package diagnose

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// So many of a period's spikes are checked for the function of the one profiled.
	checkedReturns = 3
	// Two spikes are of about the same size within alikeFactor.
	alikeFactor = 1.5
	// From leastReturns on, spikes in one function with no period are one incident.
	// Fewer are easier to read one by one.
	leastReturns = 4
	// From leastBeats on, even spikes in one function are a period. Timings alone
	// need more if the series begins late or ends early, to rule out chance.
	leastBeats = 3
	// A series that has seriesShare of a function's spikes keeps its period.
	seriesShare = 0.6
	// The unchecked ones are taken to agree if there is no odd one in agreeingPerOdd.
	agreeingPerOdd = 10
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
	i := slices.IndexFunc(cases, func(other *analysis.Case) bool {
		return other != c && other.Cause == result.CauseGC && (other.Frame == nil || !other.Repeats() && other.Function == c.Function)
	})
	if i >= 0 && p.isCollection(c) {
		cases[i].DropFrame()
	} else {
		// A change that nothing bears out, in a game that is over without it, is just more
		// of that. So are collections whose ticks have proved to be over without them.
		i = slices.IndexFunc(cases, func(other *analysis.Case) bool {
			return other != c && other.Cause == result.CauseSustained &&
				(c.Cause == result.CauseSustained || c.Cause == result.CauseUnknown && len(c.Heavy) > 1)
		})
	}
	if i >= 0 {
		cases[i].Absorb(c)
		return slices.DeleteFunc(cases, func(listed *analysis.Case) bool { return listed == c }), nil
	}
	if c.Frame == nil || c.Function == "" || c.Cause == result.CauseGC {
		return cases, nil
	}
	if c.Period > 0 {
		others, err := p.checkPeriod(ctx, c)
		cases = append(cases, others...)
		if err == nil && len(others) > 0 {
			err = analysis.NameTasks(others, p.Layout, p.Logs)
		}
		if err != nil {
			return cases, err
		}
	}
	same, err := p.sameCulprit(ctx, c, cases)
	cases = slices.DeleteFunc(cases, func(listed *analysis.Case) bool { return slices.Contains(same, listed) })
	p.merge(c, same)
	return cases, err
}

// isCollection reports whether a profiled case is the collector's, and no frame's.
func (p *profiler) isCollection(c *analysis.Case) bool {
	if c.Frame == nil || c.Repeats() {
		return c.Frame == nil && c.Cause == result.CauseGC
	}
	// Only a rendered pass runs a frame for the first time.
	once := c.Cause == result.CauseUnknown || c.Cause == result.CauseFirstTime && c.Phase != result.PhaseRender
	return c.Cause == result.CauseGC || once && p.Figures.Series[c.Tick].GC
}

// checkPeriod looks for c's function in the next few spikes of its period. It takes
// out, and returns, those that have another; or all, if too few are left for a period.
func (p *profiler) checkPeriod(ctx context.Context, c *analysis.Case) (others []*analysis.Case, err error) {
	i := slices.IndexFunc(c.Returns, func(again *analysis.Case) bool { return again.Tick == c.Tick })
	if i < 0 {
		return nil, nil // a live pause has moved it to another tick
	}
	// One of another size may be where two series meet.
	typical := slices.DeleteFunc(slices.Concat(c.Returns[i+1:], c.Returns[:i]), func(again *analysis.Case) bool { return !alike(again, c) })
	typical = typical[:min(len(typical), checkedReturns)]
	for _, again := range slices.SortedFunc(slices.Values(typical), byTick) {
		f, err := p.look(ctx, again, c)
		if err != nil {
			return nil, err
		}
		if f.Firm && f.Function != c.Function {
			others = append(others, again)
		}
	}
	if len(others) == 0 {
		return nil, nil
	}
	own := c.Returns[i]
	if len(typical)-len(others) < checkedReturns-1 {
		others = slices.Delete(c.Returns, i, i+1)
		c.Frame, c.LastFrame, c.Period, c.Returns = own.Frame, own.LastFrame, 0, nil
	}
	c.Ticks, c.Worst, c.Weight = own.Ticks, own.Worst, own.Weight
	c.Returns = slices.DeleteFunc(c.Returns, func(again *analysis.Case) bool { return slices.Contains(others, again) })
	c.Absorb(c.Returns...)
	return others, nil
}

// alike reports whether two cases are heavy in the same way and by about as much.
func alike(a, b *analysis.Case) bool {
	return a.Repeats() == b.Repeats() && float64(a.Excess) <= alikeFactor*float64(b.Excess) && float64(b.Excess) <= alikeFactor*float64(a.Excess)
}

// sameCulprit returns the cases that are one incident with c.
func (p *profiler) sameCulprit(ctx context.Context, c *analysis.Case, cases []*analysis.Case) (same []*analysis.Case, err error) {
	candidates := slices.DeleteFunc(slices.Clone(cases), func(other *analysis.Case) bool {
		return other == c || other.Frame == nil || other.Task != c.Task
	})
	var unchecked []*analysis.Case
	agree, differ := len(p.spikesOf(c)), 0
	for _, other := range slices.SortedFunc(slices.Values(p.joinable(c, candidates)), byTick) {
		f := finding{cause: other.Cause, Culprit: superpause.Culprit{Function: other.Function}}
		if p.profiled[other] == nil && err == nil {
			f, err = p.look(ctx, other, c)
		}
		switch {
		case holds(f, c):
			same, agree = append(same, other), agree+len(p.spikesOf(other))
		case f.Function != "" && f.Function != c.Function:
			differ++
		case f.Function == "" && p.profiled[other] == nil && other.Repeats() == c.Repeats():
			unchecked = append(unchecked, other)
		}
	}
	// There is not time to look at hundreds, and a loop does not show a first-time cost.
	if agree >= checkedReturns && differ*agreeingPerOdd < agree && len(unchecked) > 0 && err == nil {
		same = append(same, unchecked...)
		c.Evidence += fmt.Sprintf("; it includes %s of the same task that could not be profiled", wording.Count(len(unchecked), "spike"))
	}
	return p.joinable(c, same), err
}

// joinable returns those of some cases that are one incident with c, if they have its
// culprit. One stretch or one series always is. Scattered spikes are if there are
// many, and no series has most of them.
func (p *profiler) joinable(c *analysis.Case, cases []*analysis.Case) []*analysis.Case {
	members := append(slices.Clip(cases), c)
	if evenGap(p.spikesInOrder(members)) > 0 {
		return cases
	}
	var spikes, inSeries, loose int
	for _, each := range members {
		n := len(p.spikesOf(each))
		if spikes += n; each.Period > 0 {
			inSeries = max(inSeries, n)
		} else {
			loose += n
		}
	}
	scattered := spikes >= leastReturns && float64(inSeries) < seriesShare*float64(spikes)
	return slices.DeleteFunc(cases, func(other *analysis.Case) bool {
		if c.Period == 0 && other.Period == 0 {
			return !scattered && loose < leastReturns && !p.adjoins(c, other)
		}
		return !scattered && !onBeat(other, c) && !onBeat(c, other)
	})
}

// holds reports whether most of what was found is in a case's function.
func holds(f finding, c *analysis.Case) bool {
	return f.Function == c.Function && float64(f.Excess) >= majority*f.Totals.Excess && (f.cause == result.CauseBlocked) == (c.Cause == result.CauseBlocked)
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
	defer func() { p.matching += c.slow.elapsed }()
	for d := shortRound; d <= longRound && p.matching+c.slow.elapsed < matchingCap; d *= 2 {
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
