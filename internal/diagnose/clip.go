package diagnose

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/result"
)

// briefRound is a Round for one clip among many. It names a spike that is most of
// its tick; any other takes more rounds.
const briefRound = Round / 5

// explainClip looks for a player's spike, and profiles it if profile is set. It returns
// the spike, or nil if that did not come back, and the cases that have other causes.
func (p *profiler) explainClip(ctx context.Context, slow *analysis.SlowTick, cases []*analysis.Case, profile bool) (spike *analysis.Case, others []*analysis.Case, err error) {
	if spike = analysis.NewFinder(p.Figures, p.Steps).Returned(slow); spike == nil {
		return nil, cases, nil
	}
	most := 0
	if profile {
		most = 1
	}
	timed := *spike // a profile may take its frame away
	if _, err = p.explain(ctx, []*analysis.Case{spike}, most); spike.Cause == result.CauseMachine {
		return nil, cases, err
	}
	return spike, slices.DeleteFunc(cases, func(other *analysis.Case) bool {
		covered := timed.Covers(other)
		if covered {
			spike.Absorb(other)
		}
		return covered
	}), err
}
