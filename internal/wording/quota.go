package wording

import (
	"math"
	"strconv"
)

// QuotaCure says what to do about throttling.
const QuotaCure = "raise the quota (docker's --cpus, Kubernetes' limits.cpu), use fewer --workers, or run nothing else in the container"

// CPUs writes a CPU quota: "0.5 CPUs".
func CPUs(quota float64) string {
	const decimals = 1000 // Kubernetes counts in thousandths
	number := strconv.FormatFloat(math.Round(quota*decimals)/decimals, 'f', -1, 64)
	if number == "1" {
		return "1 CPU"
	}
	return number + " CPUs"
}

// Throttled says that a quota of so many CPUs stopped the game. 0 is one that could not be read.
func Throttled(quota float64) string {
	if quota == 0 {
		return "a CPU quota set outside the container throttled the game"
	}
	return "the container's CPU quota of " + CPUs(quota) + " throttled the game"
}
