package result

import (
	"math/big"
	"slices"
)

// Stats summarises a quantity over ticks.
type Stats struct {
	Min  int64 `json:"min"`
	Mean int64 `json:"mean"`
	P50  int64 `json:"p50"`
	P90  int64 `json:"p90"`
	P95  int64 `json:"p95"`
	P99  int64 `json:"p99"`
	Max  int64 `json:"max"`
}

// Summarize returns the statistics of values, which it leaves unchanged. A
// percentile is the nearest rank, so it is always one of the values. With no
// values, every figure is zero.
func Summarize(values []int64) Stats {
	n := len(values)
	if n == 0 {
		return Stats{}
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	rank := func(percent int64) int64 { return sorted[(percent*int64(n)+99)/100-1] }

	// The sum may not fit in 64 bits, though the mean always does.
	var sum, term big.Int
	for _, v := range sorted {
		sum.Add(&sum, term.SetInt64(v))
	}
	mean := sum.Quo(&sum, term.SetInt64(int64(n))).Int64()
	return Stats{Min: sorted[0], Mean: mean, P50: rank(50), P90: rank(90), P95: rank(95), P99: rank(99), Max: sorted[n-1]}
}
