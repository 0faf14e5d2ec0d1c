package run

import (
	"context"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

// Code that a JIT has yet to optimize is taken to be up to coldFactor times slower.
const coldFactor = 20

// briefWarmUpWillDo reports whether the usual tick of a warm run would fit its budget even
// when cold. Replays can then tell the game's spikes from the machine's all the same. Each
// step counts with its best time in any run, and a profile's loop warms itself.
func briefWarmUpWillDo(s settings.Run, warm *result.Result) bool {
	return s.WarmOnce && len(s.Compete) == 0 && warm.Settings.WarmUp > 0 && coldFactor*result.Summarize(tickTimes(warm.Series)).P50 < warm.Settings.Budget
}

// confirmClip replays a player's spike for as long as it seems to have come back, up to
// a quorum. One that is within the budgets has had no replay yet.
func confirmClip(ctx context.Context, m job.Measured, slow *analysis.SlowTick, scratch string) (_ job.Measured, err error) {
	for err == nil && slow != nil && budget.EvidenceOf(m.Figures, budget.Tick).RunsTo(slow.Ticks()) < budget.Quorum &&
		analysis.NewFinder(m.Figures, m.Steps).Returned(slow) != nil {
		m, err = replay(ctx, m, m.Figures.Ticks, scratch)
	}
	return m, err
}

// clip sets the run beside the player's.
func (o outcome) clip() *result.Clip {
	c := o.job.Match.Clip()
	if o.slowTick != nil {
		incidents := o.findings.Incidents
		c.CameBack = new(len(incidents) > 0 && incidents[0].Clip)
		c.Here = analysis.NewFinder(o.measured.Figures, o.measured.Steps).Here(o.slowTick)
	}
	return c
}
