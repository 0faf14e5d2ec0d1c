package diagnose

import (
	"context"
	"fmt"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// gcLeadUpSeconds is how much play before a collection is taken to have fed it.
const gcLeadUpSeconds = 1

// allocationSites names what feeds the collector: in the heavy frame's tick,
// or else in the ticks that lead up to the slow one.
func (p *profiler) allocationSites(ctx context.Context, c *profiledCase) error {
	first, last, s := c.Tick, c.Tick, p.Figures.Settings
	if leadUp := int(s.Rate * gcLeadUpSeconds); !c.Repeats() || c.Frame == nil {
		// The first ticks are shallow, and would bring the rate down.
		first = min(max(c.Tick-leadUp, s.Rollback), c.Tick)
		last = min(max(c.Tick, s.Rollback+leadUp/2), p.Figures.Ticks-1)
	}
	if p.Process.Game.Program != nil {
		return p.collectingSites(ctx, c, first, last)
	}
	if _, err := p.profileFresh(ctx, superpause.Heap, first, last, &c.heap); err != nil {
		return err
	}
	sites := blame(&c.heap, nil)
	culprit, evidence := sites, fmt.Sprintf("; the game allocates %s a tick", wording.Bytes(int64(sites.Totals.Excess)))
	if forced := c.forcedCollection(); forced.Function != "" {
		culprit, evidence = forced, "; the game calls runtime.GC"
		culprit.Chain = nil // its shares are of time, and a collection's are of bytes
	}
	c.name(culprit, 0)
	c.Cause, c.Costs, c.Evidence = result.CauseGC, inBytes(sites.Costs), c.Evidence+evidence
	return nil
}

// collectingSites is allocationSites for a program, whose heap is out of sight. A managed
// collector runs inside the allocation that fills its nursery, so each function's share of
// the collecting follows its share of the bytes.
func (p *profiler) collectingSites(ctx context.Context, c *profiledCase, first, last int) error {
	collecting := func(s superpause.Sample) bool { return s.Collecting() && inStep(s) }
	var played superpause.Capture
	if _, err := p.profileFresh(ctx, superpause.CPU, first, last, &played); err != nil {
		return err
	}
	if c.slow.cpu.Profile != nil {
		if err := played.Add(c.slow.cpu.Profile, 0); err != nil {
			return err
		}
	}
	culprit := blame(only(played, collecting), nil)
	c.name(culprit, c.Excess)
	if c.Cause = result.CauseGC; culprit.Function != "" {
		c.Evidence += "; the function is the one in which most of the collecting began"
	}
	return nil
}

// forcedCollection finds the function that calls runtime.GC in the slow tick, if any.
func (c *profiledCase) forcedCollection() superpause.Culprit {
	return c.waiting(c.slow.wall, func(s superpause.Sample) bool { return s.Calls("runtime.GC") })
}

// inBytes relabels the costs of a heap profile.
func inBytes(costs []result.Cost) []result.Cost {
	for i, site := range costs {
		costs[i].Bytes, costs[i].Time = site.Time, 0
	}
	return costs
}
