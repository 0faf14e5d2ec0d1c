package diagnose

import (
	"bytes"
	"context"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// findSites records each allocation of the tick's first execution.
func (t sitting) findSites(ctx context.Context, m job.Measured) error {
	// As when they were counted: one worker, and buffers that need not grow.
	s := seeker{Measured: m}
	s.Process.Game.Workers = 1
	for _, part := range m.Figures.Parts {
		s.Process.Game.Reserve = append(s.Process.Game.Reserve, int(part.Bytes.Max))
	}
	var heap superpause.Capture
	if _, err := s.profileFresh(ctx, protocol.EveryAllocation, t.tick, t.tick, &heap); err != nil {
		return err
	}
	counts, err := countedSites(heap)
	if err != nil {
		return err
	}
	for _, f := range t.failures {
		f.Costs, f.Gap = counts, result.GapNoSamples
		if f.Quantity == budget.AllocBytes {
			f.Costs = inBytes(blame(&heap, nil).Costs)
		}
		if len(f.Costs) > 0 {
			f.Function, f.File, f.Line, f.Gap = f.Costs[0].Function, f.Costs[0].File, f.Costs[0].Line, ""
		}
	}
	return nil
}

// countedSites ranks the sites of a heap profile by how often they allocate.
func countedSites(heap superpause.Capture) ([]result.Cost, error) {
	p, err := profile.ParseData(heap.Profile)
	if err != nil {
		return nil, err
	}
	for _, s := range p.Sample {
		s.Value[1] = s.Value[0] // Blame weighs the second value, and the first is the count
	}
	var counted bytes.Buffer
	if err := p.Write(&counted); err != nil {
		return nil, err
	}
	sites := blame(&superpause.Capture{Profile: counted.Bytes(), Iterations: heap.Iterations}, nil).Costs
	for i, site := range sites {
		sites[i].Allocs, sites[i].Time = site.Time, 0
	}
	return sites, nil
}

// AllocationSites returns the sites of the failed budget on allocated bytes whose
// tick allocates most.
func AllocationSites(checks []result.Check) (sites []result.Cost) {
	var most int64
	for _, c := range checks {
		if e := c.Evidence; e != nil && BudgetOf(c).Quantity == budget.AllocBytes && e.Value > most {
			most, sites = e.Value, slices.Clone(e.Costs)
		}
	}
	return sites
}
