package plan

// The range of a rate, in ticks a second.
const (
	MinRate = 1
	MaxRate = 10000
)

// IsRate reports whether rate is a number in that range.
func IsRate(rate float64) bool { return rate >= MinRate && rate <= MaxRate }
