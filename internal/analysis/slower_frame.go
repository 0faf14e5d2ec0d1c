package analysis

import (
	"maps"
	"slices"
)

// A frame counts as slower if it adds at least 1/slowerDivisor of what the worst one does.
const slowerDivisor = 3

// SlowerFrame returns the first frame that makes some ticks slower in one build than
// in another, or nil.
func SlowerFrame(head, base *Steps, ticks []int) *int {
	excess := map[int]int64{} // by frame
	for _, tick := range ticks {
		for step := range head.All(tick) {
			excess[step.origin()] += step.Time
		}
		for step := range base.All(tick) {
			excess[step.origin()] -= step.Time
		}
	}
	var most int64
	for _, time := range excess {
		most = max(most, time)
	}
	for _, frame := range slices.Sorted(maps.Keys(excess)) {
		if most > 0 && excess[frame] >= most/slowerDivisor {
			return &frame
		}
	}
	return nil
}
