package model

import (
	"runtime"
	"sync"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

// round is the unit of cost. Each waits for the last, so a loop of them runs at
// the multiplier's latency, which caches and busy neighbours barely change.
func round(x uint64) uint64 { return (x ^ x>>29) * 0xbf58476d1ce4e5b9 }

//go:noinline
func ordinaryCost(x uint64, rounds int64) uint64 {
	for range rounds {
		x = round(x)
	}
	return x
}

// spikeCost repeats ordinaryCost so that a profile tells the two apart.
//
//go:noinline
func spikeCost(x uint64, rounds int64) uint64 {
	for range rounds {
		x = round(x)
	}
	return x
}

var roundsPerNanosecond = sync.OnceValue(calibrate)

// calibrate takes the fastest of many trials, each far shorter than a time
// slice, so that some run undisturbed even on a loaded machine.
func calibrate() float64 {
	const (
		total = 15 * time.Millisecond
		trial = 100 * time.Microsecond
		block = 1 << 15 // rounds between looks at the clock
	)
	best, origin := 0.0, scheduler.Now()
	elapsed := func() time.Duration { return time.Duration(scheduler.Now() - origin) }
	for end := time.Duration(0); end < total; {
		// Starting as the clock moves keeps a coarse clock from flattering a trial.
		start := elapsed()
		for last := start; start == last; {
			start = elapsed()
		}
		rounds := 0
		for end = start; end-start < trial; end = elapsed() {
			runtime.KeepAlive(ordinaryCost(1, block))
			rounds += block
		}
		best = max(best, float64(rounds)/float64(end-start))
	}
	return best
}
