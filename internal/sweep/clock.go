package sweep

import (
	"slices"

	"github.com/rbbench/rbbench/result"
)

// clockTooCoarse reports whether a clock's step is more than the noise that a sweep
// allows for, in the ticks of any variant. Taking each tick's best round makes that
// worse: it picks the rounds in which the clock was slow to move.
func clockTooCoarse(step int64, variants []result.Variant) bool {
	return slices.ContainsFunc(variants, func(v result.Variant) bool {
		tick, _ := typical(&v, v.Tick)
		return v.Ticks > 0 && float64(step) > leastNoise*float64(tick)
	})
}

// withholdVerdicts takes back what was concluded from times.
func withholdVerdicts(variants []result.Variant) {
	for i := range variants {
		v := &variants[i]
		v.AgainstFirst = nil
		if v.Verdict != "" && v.Crash == nil {
			v.Verdict = result.Inconclusive
		}
	}
}
