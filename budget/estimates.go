package budget

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// An estimate passes only within passingShare of its limit. It leaves out what it
// costs to hand tasks between cores, and what tasks cost each other side by side.
const passingShare = 0.9

// estimates is one quantity in the replays of a busy machine, as it would be with
// free cores: each call's own time, put through a model of the scheduler.
//
// The run-queue delay of a parallel tick is summed over its threads, which wait at
// the same time, so a net time can be far too short, and a measured one far too long.
type estimates struct {
	runs []timedRun
	// tight leaves out the runs that may be much too long. Those can clear a budget,
	// but not fail it.
	tight []timedRun
	ticks int
}

func estimatesOf(res *result.Result, quantity string) estimates {
	e := estimates{ticks: len(res.Series)}
	for _, replay := range res.Replays {
		if values, found := valuesOf("estimate."+quantity, nil, replay.Columns); found {
			e.runs = append(e.runs, timedRun{values: values})
			if !replay.Loose {
				e.tight = append(e.tight, timedRun{values: values})
			}
		}
	}
	return e
}

// least is each tick's lowest tight estimate, or 0 if under so many runs reach it.
func (e estimates) least(runs int) []int64 {
	return byTick(e.ticks, func(tick int) int64 {
		if values := (Evidence{runs: e.tight}).across(tick, timedRun.raw); len(values) >= runs {
			return values[0]
		}
		return 0
	})
}

// low is what each tick surely costs.
func (e estimates) low() []int64 {
	least := e.least(Quorum)
	return byTick(e.ticks, func(tick int) int64 { return int64(float64(least[tick]) * contendedShare) })
}

// high is each tick's second-highest estimate in the whole runs, so that neither one
// stall nor one lucky replay decides.
func (e estimates) high(whole []timedRun) []int64 {
	return byTick(e.ticks, func(tick int) int64 {
		return Evidence{runs: whole}.across(tick, timedRun.raw)[len(whole)-doubtingRuns]
	})
}

// judgeEstimates decides a budget that the measured times left in doubt, if it can.
func (b Budget) judgeEstimates(res *result.Result, e Evidence, measured int64, doubt finding) finding {
	est := e.estimates
	replays := wording.Count(len(est.runs), "replay")
	where := "on a busy machine"
	if e.throttledOver(b.Limit) {
		where = "where " + wording.Throttled(res.Machine.CPUQuota)
	}
	if b.of(res, est.low()) > b.Limit {
		estimate := min(measured, b.of(res, est.least(Quorum))) // noting waits slows tiny calls
		return finding{verdict: result.Fail, estimate: estimate, reason: fmt.Sprintf(
			"is %s %s, and an estimated %s with free cores in %s: over %s", b.format(measured), where, b.format(estimate), replays, b.format(b.Limit))}
	}
	// One more short replay would confirm the breach, and spare the whole ones.
	if len(est.runs) == Quorum-1 && doubt.replayTicks > 0 && float64(b.of(res, est.least(Quorum-1)))*contendedShare > float64(b.Limit) {
		doubt.replayTicks = min(len(est.runs[0].values), len(est.runs[1].values))
		return doubt
	}
	whole := Evidence{runs: est.runs}.runsTo(est.ticks)
	if len(whole) < Quorum {
		return doubt
	}
	estimate := b.of(res, est.high(whole))
	// What a timer or the collector causes moves from run to run.
	everyRun := !slices.ContainsFunc(whole, func(r timedRun) bool { return b.of(res, r.values) <= b.Limit })
	if float64(estimate) <= passingShare*float64(b.Limit) && !everyRun {
		return finding{verdict: result.Pass, estimate: estimate, reason: fmt.Sprintf(
			"was %s %s, but an estimated %s with free cores in %s: within %s", b.format(measured), where, b.format(estimate), replays, b.format(b.Limit))}
	}
	if len(est.tight) == 0 {
		doubt.reason += "; a game that sleeps, takes locks or has threads of its own cannot be failed on an estimate"
	}
	return doubt
}
