package program

import "time"

const (
	// leastWarmUp lets .NET, the slowest to get there, reach its last tier: it waits 100 ms
	// before each.
	leastWarmUp = time.Second
	// mostWarmUp ends a warm-up that has not got through its ticks once.
	mostWarmUp = 3 * time.Second
)

// Cold returns a function that says whether a warm-up that begins now should go on,
// given how often it has played its ticks.
func (p *Program) Cold() func(round int) bool {
	start := time.Now()
	return func(round int) bool {
		spent := time.Since(start)
		return spent < leastWarmUp || round == 0 && spent < mostWarmUp
	}
}
