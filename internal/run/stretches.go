package run

import (
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

const (
	// A spike lasts at most spikeSeconds, and peaks at spikeFactor times the play for as long on
	// either side. Anything longer or flatter is judged against the whole match.
	spikeSeconds, spikeFactor = 1, 1.5
	// Its flanks are the neighbours that take flankFactor times the usual.
	flankFactor = 1.25
	// calmTicks before it are timed too. One is the ordinary tick to compare with, and all show
	// whether the shortcut has made the game slower.
	calmTicks = 3
	// Checkpoints are held in memory, up to checkpointBytes of them.
	checkpointBytes = 256 << 20
)

// slowStretch is some neighbouring ticks over the budget, with their flanks, and the lead
// and calm ticks before them.
type slowStretch struct {
	plan.Stretch
	over      []int
	standsOut bool
}

// timed is the part after the lead.
func (s slowStretch) timed() plan.Stretch {
	if s.From == 0 {
		return s.Stretch
	}
	return plan.Stretch{From: s.From + job.LeadTicks, To: s.To}
}

// slowStretches returns those of a run, or nil unless they can decide its budgets: only the
// longest tick is in doubt, and at least one of them is a spike.
func slowStretches(m job.Measured, j budget.Judgement) (stretches []slowStretch) {
	res := m.Figures
	otherTime := func(c result.Check) bool {
		return c.Unit == "ns" && c.Measured > c.Limit && c.Name != settings.LongestTick
	}
	if j.ReplayTicks == 0 || m.NeedsHistory() || len(res.Replays) > 0 || res.Noise.Contended || res.Noise.Throttled > 0 || slices.ContainsFunc(j.Checks, otherTime) {
		return nil
	}
	times, reach := tickTimes(res.Series), int(spikeSeconds*res.Settings.Rate)
	usual := func(from, to int) float64 { return float64(shape.Median(times[max(0, from):min(to, len(times))])) }
	for _, tick := range job.OverBudget(times, res.Settings.Budget) {
		n := len(stretches)
		if n > 0 && tick < stretches[n-1].To {
			stretches[n-1].over = append(stretches[n-1].over, tick)
			continue
		}
		from, to, flank := tick, tick+1, min(int64(flankFactor*usual(tick-reach, tick)), res.Settings.Budget)
		for from > 0 && from > tick-reach && times[from-1] > flank {
			from--
		}
		for to < len(times) && (times[to] > res.Settings.Budget || to < tick+reach && times[to] > flank) {
			to++
		}
		from = max(0, from-calmTicks-job.LeadTicks)
		if n > 0 && from <= stretches[n-1].To {
			stretches[n-1].To, stretches[n-1].over = to, append(stretches[n-1].over, tick)
		} else {
			stretches = append(stretches, slowStretch{Stretch: plan.Stretch{From: from, To: to}, over: []int{tick}})
		}
	}
	for i, s := range stretches {
		if s.over[len(s.over)-1]-s.over[0] >= reach {
			return nil
		}
		stretches[i].standsOut = float64(slices.Max(times[s.From:s.To])) >= spikeFactor*max(usual(s.over[0]-reach, s.over[0]), usual(s.To, s.To+reach))
	}
	if !slices.ContainsFunc(stretches, func(s slowStretch) bool { return s.standsOut }) {
		return nil
	}
	return stretches
}

func routeTo(m job.Measured, stretches []slowStretch) job.Route {
	var ticks []plan.Stretch
	for _, s := range stretches {
		ticks = append(ticks, s.Stretch)
	}
	return m.RouteTo(ticks...)
}

// checkpointFrames lists the frames at which the straight run should keep the state: on the way
// to the slow stretches or, with none, to the slowest tick.
func checkpointFrames(m job.Measured, j budget.Judgement, s settings.Run) []int {
	res := m.Figures
	// With bytes to ignore, a snapshot may hold addresses. With no rollback, nothing shows
	// that saving leaves the state alone.
	if m.JIT || slices.Contains(res.Abilities, "slots") || len(s.Ignore) > 0 || res.Rollbacks == 0 {
		return nil
	}
	stretches := slowStretches(m, j)
	if stretches == nil && s.Pause != settings.PauseOff {
		times := tickTimes(res.Series)
		slowest := slices.Index(times, slices.Max(times))
		stretches = []slowStretch{{Stretch: plan.Stretch{From: max(0, slowest-job.LeadTicks), To: slowest + 1}}}
	}
	frames := routeTo(m, stretches).CheckpointFrames()
	room := int(checkpointBytes / max(1, res.SnapshotBytes.Max))
	if len(frames) <= room {
		return frames
	}
	spread := make([]int, room)
	for i := range spread {
		spread[i] = frames[i*len(frames)/room]
	}
	return spread
}
