package run

import (
	"slices"

	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/result"
)

const (
	// Calm ticks that take over colderFactor times as long as they did show that the shortcut
	// slows the game. A machine's speed drifts by less.
	colderFactor = 2
	// A shortcut may leave cold what only a spike uses. That slows its first execution alone, so
	// unless it came back in repeatedTicks, it must be coldMargin times the budget.
	repeatedTicks, coldMargin = 3, 1.25
)

// shortRun is the ticks of a short replay, which are zero outside its stretches.
type shortRun struct {
	series []result.Tick
	// slowdown is how many times as long its calm ticks took as in the measured run.
	slowdown float64
}

func newShortRun(measured, series []result.Tick, stretches []slowStretch) shortRun {
	var before, now []int64
	for _, s := range stretches {
		for tick := s.timed().From; tick < min(s.timed().From+calmTicks, s.over[0]); tick++ {
			before, now = append(before, measured[tick].Total), append(now, series[tick].Total)
		}
	}
	return shortRun{series, max(1, float64(shape.Median(now))/float64(max(1, shape.Median(before))))}
}

// shortEvidence is a measured run and its short replays.
type shortEvidence struct {
	measured []result.Tick
	runs     []shortRun
	floor    []int64 // by tick, the sum of its steps' best times
	budget   int64
}

func net(t result.Tick) int64 { return t.Total - t.RunQueue }

// sure is the least that a tick took in a replay, less what the shortcut may have added. It is
// 0 if the collector worked, or the steps that were slow are not the same in every run.
func (e shortEvidence) sure(tick int) int64 {
	least := net(e.measured[tick])
	if e.measured[tick].GC || e.floor[tick] <= e.budget {
		return 0
	}
	for _, r := range e.runs {
		if r.series[tick].GC {
			return 0
		}
		least = min(least, int64(float64(net(r.series[tick]))/r.slowdown))
	}
	return least
}

// confirms reports whether a stretch surely breaks the budget.
func (e shortEvidence) confirms(s slowStretch) bool {
	back := 0
	for _, tick := range s.over {
		if float64(e.sure(tick)) > coldMargin*float64(e.budget) {
			return true
		} else if e.sure(tick) > e.budget {
			back++
		}
	}
	return back >= repeatedTicks
}

// worst is the longest time that surely came back.
func (e shortEvidence) worst(stretches []slowStretch) (worst int64) {
	for _, s := range stretches {
		for _, tick := range s.over {
			worst = max(worst, e.sure(tick))
		}
	}
	return worst
}

// exceeds reports whether a time of a tick in a stretch is over the budget, and more than the short
// replays account for.
func (e shortEvidence) exceeds(s slowStretch, tick int, time int64) bool {
	var longest int64
	for _, r := range e.runs {
		longest = max(longest, net(r.series[tick]))
	}
	return time > e.budget && (float64(longest) < job.GrownShare*float64(time) || longest <= e.budget && !e.confirms(s))
}

// unexplained returns the longest such tick of each stretch that has one in the measured run. It
// was the machine's, or else is a cost that needs the match's history.
func (e shortEvidence) unexplained(stretches []slowStretch) (ticks []int) {
	for _, s := range stretches {
		if left := slices.DeleteFunc(slices.Clone(s.over), func(tick int) bool { return !e.exceeds(s, tick, net(e.measured[tick])) }); len(left) > 0 {
			ticks = append(ticks, e.longest(left))
		}
	}
	return ticks
}

func (e shortEvidence) longest(ticks []int) int {
	return slices.MaxFunc(ticks, func(a, b int) int { return int(net(e.measured[a]) - net(e.measured[b])) })
}

// needHistory reports whether a replay from tick 0 brought back what the short ones did not.
func (e shortEvidence) needHistory(stretches []slowStretch, whole []result.Tick) bool {
	return slices.ContainsFunc(stretches, func(s slowStretch) bool {
		return slices.ContainsFunc(s.over, func(tick int) bool {
			return tick < len(whole) && e.exceeds(s, tick, min(net(e.measured[tick]), net(whole[tick])))
		})
	})
}
