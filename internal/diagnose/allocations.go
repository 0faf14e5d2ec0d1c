package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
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

// AllocationSites says where the bytes come from, if a budget on them failed.
func AllocationSites(ctx context.Context, m job.Measured, checks []result.Check) []result.Cost {
	if !slices.ContainsFunc(checks, func(c result.Check) bool {
		return c.Verdict == result.Fail && strings.HasPrefix(c.Name, budget.AllocBytes+".")
	}) {
		return nil
	}
	sites, err := heaviestAllocations(ctx, m)
	if err != nil && ctx.Err() == nil {
		m.Notes.Noticef("the allocations could not be profiled: %v", err)
	}
	return sites
}

// heaviestAllocations lists the largest sites of the tick that allocates most.
func heaviestAllocations(ctx context.Context, m job.Measured) ([]result.Cost, error) {
	counted, tick := budget.EvidenceOf(m.Figures, budget.AllocBytes), 0
	for t := range m.Figures.Ticks {
		if counted.Best(t) > counted.Best(tick) {
			tick = t
		}
	}
	m.Notes.Stage(fmt.Sprintf("profiling the allocations of tick %d", tick), 0)
	// As when they were counted, rbbench's own buffers must not grow.
	s := seeker{Measured: m}
	for _, part := range m.Figures.Parts {
		s.Process.Game.Reserve = append(s.Process.Game.Reserve, int(part.Bytes.Max))
	}
	var heap superpause.Capture
	_, err := s.profileFresh(ctx, superpause.Heap, tick, tick, &heap)
	return inBytes(blame(&heap, nil).Costs), err
}
