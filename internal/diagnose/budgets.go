package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/result"
)

// budgetsCap bounds the profiling for all of a run's failed budgets. No profile is
// begun after it, so a gate that breaks a hundred budgets still ends soon.
const budgetsCap = 15 * time.Second

// Judged is a run's checks, and what is already known of them.
type Judged struct {
	Checks    []result.Check // one that has evidence keeps it
	Incidents []result.Incident
	// Unprofiled, if set, is why no game process may be started.
	Unprofiled result.Gap
}

// Budgets returns the checks with evidence for each that failed. The longest tick
// gets none if the game has incidents, which are its evidence. A profile that fails
// is a notice, since the verdict stands without it. Profiles are stored only if m
// has a folder for them.
func Budgets(ctx context.Context, m job.Measured, j Judged) []result.Check {
	checks := slices.Clone(j.Checks)
	incidents := slices.DeleteFunc(slices.Clone(j.Incidents), func(in result.Incident) bool { return in.Cause == result.CauseMachine })
	overBudget := slices.ContainsFunc(incidents, func(in result.Incident) bool { return !in.Clip || in.Worst > m.Figures.Settings.Budget })
	var failures []*failure
	for i, c := range checks {
		if c.Verdict != result.Fail || c.Evidence != nil || c.Name == (budget.Budget{Quantity: budget.Tick}).Name() && overBudget {
			continue
		}
		if f := newFailure(m.Figures, c, i); f != nil {
			failures, checks[i].Evidence = append(failures, f), f.Evidence
		}
	}
	chooseTicks(failures, len(m.Figures.Series))
	var wanted []*failure
	for _, f := range failures {
		if err := f.divide(m); err != nil {
			m.Notes.Noticef("the timings of tick %d could not be read: %v", f.Tick, err)
		}
		if !f.onSize() && !f.borrow(incidents) {
			f.Gap, wanted = cmp.Or(j.Unprofiled, result.GapOutOfTime), append(wanted, f)
		}
	}
	if j.Unprofiled == "" {
		profileFailures(ctx, m, wanted)
	}
	return checks
}

// borrow takes the culprit of an incident that is most of the failure's time. That
// saves a loop, and also names a cost that no loop shows.
func (f *failure) borrow(incidents []result.Incident) bool {
	for _, in := range incidents {
		// The costs of these are not shares of their excess.
		if f.unit != "ns" || in.Function == "" || in.Cause == result.CauseGC || in.Cause == result.CauseSustained {
			continue
		}
		if !slices.Contains(in.Ticks, f.Tick) || !f.scope.holds(in.Phase, in.Task) || float64(in.Excess) < majority*float64(f.Profiled) {
			continue
		}
		f.Phase, f.Task, f.Function, f.File, f.Line = partPhase(in.Phase), in.Task, in.Function, in.File, in.Line
		f.Profiled, f.Chain, f.Costs, f.Profile = in.Excess, in.Chain, in.Costs, in.DiffProfile
		f.Waits, f.Guess = in.Cause == result.CauseBlocked, in.Loop != nil && !in.Loop.Firm
		return true
	}
	return false
}

// sitting is the failures that one profile serves.
type sitting struct {
	tick        int
	zone        string // a profile marks only one
	allocations bool
	failures    []*failure
}

// sittingsOf groups failures. Those of one zone, or of none, come together and in
// order of ticks, so that one process can reach them all.
func sittingsOf(failures []*failure) (list []sitting) {
	for _, f := range failures {
		i := slices.IndexFunc(list, func(s sitting) bool {
			return s.tick == f.Tick && s.zone == f.scope.zone && s.allocations == f.onAllocations()
		})
		if i < 0 {
			i, list = len(list), append(list, sitting{tick: f.Tick, zone: f.scope.zone, allocations: f.onAllocations()})
		}
		list[i].failures = append(list[i].failures, f)
	}
	// Allocations take no loop, so they go first.
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(list, func(a, b sitting) int {
		return cmp.Or(cmp.Compare(rank[a.allocations], rank[b.allocations]), cmp.Compare(a.zone, b.zone), cmp.Compare(a.tick, b.tick))
	})
	return list
}

func profileFailures(ctx context.Context, m job.Measured, failures []*failure) {
	deadline, sittings := time.Now().Add(budgetsCap), sittingsOf(failures)
	s := seeker{Measured: m}
	defer s.close()
	for i, sitting := range sittings {
		left := time.Until(deadline)
		if left <= 0 {
			return
		}
		err := ctx.Err()
		switch {
		case err != nil:
		case sitting.allocations:
			m.Notes.Stage(fmt.Sprintf("profiling the allocations of tick %d", sitting.tick), 0)
			err = sitting.findSites(ctx, m)
		default:
			m.Notes.Stage(fmt.Sprintf("profiling the failed budgets in tick %d", sitting.tick), 0)
			err = sitting.findFunctions(ctx, &s, min(loopCap, left/time.Duration(len(sittings)-i)))
		}
		if err == nil {
			continue
		}
		s.close()
		for _, f := range sitting.failures {
			if f.Function == "" {
				f.Gap = result.GapStopped
			}
		}
		if ctx.Err() == nil {
			m.Notes.Noticef("tick %d could not be profiled: %v", sitting.tick, err)
		}
	}
}
