package run

import (
	"context"
	"errors"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

// renewEvidence leaves res, which has new checks, with the evidence of those that
// fail and of no others. It keeps what earlier has for them, and finds the rest.
func (s Stored) renewEvidence(ctx context.Context, res, earlier *result.Result) {
	if res.Settings.Budget != earlier.Settings.Budget {
		res.Incidents = stillOver(res)
	}
	for i, c := range res.Checks {
		res.Checks[i].Evidence = keptEvidence(c, earlier.Checks)
	}
	if !slices.ContainsFunc(res.Checks, func(c result.Check) bool { return c.Verdict == result.Fail }) {
		res.AllocationSites = nil
		return
	}
	m, unprofiled := s.forEvidence(ctx, res)
	res.Checks = diagnose.Budgets(ctx, m, diagnose.Judged{Checks: res.Checks, Incidents: res.Incidents, Unprofiled: unprofiled})
	res.Notices = m.Notes.Notices
	// A result from before checks had evidence has only this list.
	if sites := diagnose.AllocationSites(res.Checks); sites != nil || !slices.ContainsFunc(res.Checks, failsOnAllocatedBytes) {
		res.AllocationSites = sites
	}
}

func failsOnAllocatedBytes(c result.Check) bool {
	return c.Verdict == result.Fail && diagnose.BudgetOf(c).Quantity == budget.AllocBytes
}

// keptEvidence returns the evidence that a check had before, if that still shows a breach.
func keptEvidence(c result.Check, earlier []result.Check) *result.Evidence {
	for _, was := range earlier {
		if e := was.Evidence; c.Verdict == result.Fail && was.Name == c.Name && e != nil && (e.Value > c.Limit || was.Limit == c.Limit) {
			return e
		}
	}
	return nil
}

// stillOver drops the game's incidents that are within a new budget on the longest
// tick, though noise took one of their ticks over it.
func stillOver(res *result.Result) []result.Incident {
	passes := slices.ContainsFunc(res.Checks, func(c result.Check) bool { return c.Name == settings.LongestTick && c.Verdict == result.Pass })
	return slices.DeleteFunc(slices.Clone(res.Incidents), func(in result.Incident) bool {
		// A collection moves from run to run, so its tick's best time says nothing.
		within := in.Cause != result.CauseGC && in.Rest > 0 && in.Excess+in.Rest <= res.Settings.Budget
		return !in.Clip && in.Cause != result.CauseMachine && (passes || within)
	})
}

// forEvidence readies res to be profiled, or says why it cannot be. Either way, the
// timings can be read. No profile is stored, as the folder must stay as it is.
func (s Stored) forEvidence(ctx context.Context, res *result.Result) (job.Measured, result.Gap) {
	notes := &job.Notes{Observer: s.Env.Observer, Notices: slices.Clip(res.Notices)}
	if res.Settings.Pause == settings.PauseOff {
		return job.Measured{Figures: res, Notes: notes}, result.GapPauseOff
	}
	m, err := s.reopenAsMeasured(ctx)
	if err == nil && slices.ContainsFunc(res.Checks, func(c result.Check) bool {
		return c.Verdict == result.Fail && c.Evidence == nil && diagnose.BudgetOf(c).Quantity == budget.CriticalPath
	}) {
		// A critical path follows the game's orderings, which a result does not hold.
		err = m.Process.With(ctx, func(p *process.Session) error {
			m.Layout = p.Layout
			return nil
		})
	}
	if err != nil {
		if errors.Is(err, errUnasked) {
			s.noteNoReplay(notes, err)
		}
		return job.Measured{Figures: res, Notes: notes}, result.GapOtherBuild
	}
	m.Figures, m.Notes, m.Profiles = res, notes, store.Profiles{}
	return m, ""
}
