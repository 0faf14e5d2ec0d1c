package soak

import (
	"slices"

	"github.com/rbbench/rbbench/result"
)

// isSteady reports whether a run's ticks at full depth were all about as long.
func isSteady(res *result.Result) bool {
	const alike = 0.6
	times := leastTimes(res)
	times = slices.Sorted(slices.Values(times[min(len(times), res.Settings.Rollback):]))
	return len(times) > 0 && float64(times[len(times)/4]) > alike*float64(longestOf(times))
}

// joinIncidents makes one of those in the last ticks of a pile-up. What stands out among ticks
// that are all near the budget is the machine's doing, and the cause is in them all.
func (a *attempt) joinIncidents() {
	spikes := a.spikes()
	if a.untimed() == 0 || len(spikes) == 0 || !isSteady(a.res) || slices.ContainsFunc(spikes, func(in *result.Incident) bool { return in.Cause == result.CauseGC }) {
		return
	}
	one := result.Incident{Tick: spikes[0].Tick, Cause: result.CauseSustained, Evidence: "no one frame stands out"}
	for _, in := range spikes {
		one.Ticks, one.Worst = append(one.Ticks, in.Ticks...), max(one.Worst, in.Worst)
		if in.Cause == result.CauseSustained {
			one.Tick, one.Task = in.Tick, in.Task
		}
	}
	slices.Sort(one.Ticks)
	one.Ticks = slices.Compact(one.Ticks)
	a.res.Incidents = []result.Incident{one}
}
