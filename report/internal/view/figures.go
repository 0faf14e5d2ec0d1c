package view

import (
	"cmp"
	"fmt"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// driftFactor is how far another time of a tick must be from its best to be worth
// telling. A profiler, warm caches or a quiet machine's scatter do less.
const driftFactor = 1.3

// leastLooped is the share of an excess that warm caches leave, at the least.
const leastLooped = 0.4

// Scaled reports whether the profiles give only shares of the measured times.
// In a result that has no rest_ns, they give times of their own.
func (f Finding) Scaled() bool { return f.Rest > 0 }

// Best is what the incident's tick takes with each step at its best.
func (f Finding) Best() int64 { return f.Excess + f.Rest }

// Whole is the time that the costs and the chain are shares of. It is 0 where
// they are shares of bytes, or are not scaled.
func (f Finding) Whole() int64 {
	switch {
	case !f.Scaled() || f.Cause == result.CauseGC:
		return 0
	case f.Spread():
		return f.Best()
	}
	return f.Excess
}

// Sum sets the excess within its tick, or is empty.
func (f Finding) Sum() string {
	if f.Whole() <= 0 || f.Spread() || f.Cause == result.CauseMachine {
		return ""
	}
	return fmt.Sprintf("at its best tick %d takes %s, or %s without this", f.Tick, wording.Duration(f.Best()), wording.Duration(f.Rest))
}

// CostsTitle says what the costs are shares of.
func (f Finding) CostsTitle() string {
	switch {
	case f.Cause == result.CauseGC:
		return "allocation sites"
	case !f.Spread() && f.Scaled() && len(f.Costs) > 1: // or they would seem to contradict the chain
		return "largest shares of the excess, each without its listed callees"
	case !f.Spread():
		return "largest shares of the excess"
	case f.Slowest && f.Scaled():
		return fmt.Sprintf("largest costs of the tick, which takes %s at its best", wording.Duration(f.Best()))
	}
	return "largest costs of the tick"
}

// ChainTitle says what the chain's shares are of.
func (f Finding) ChainTitle() string {
	whole := "the excess"
	if f.Cause == result.CauseGC {
		return "shares of the bytes allocated"
	} else if f.Spread() {
		whole = "the tick"
	}
	if f.Whole() > 0 {
		whole += ", " + wording.Duration(f.Whole())
	}
	return "shares of " + whole
}

// Fleeting warns that the slowest tick was far quicker in the loop that was
// profiled, or is empty.
func (f Finding) Fleeting() string {
	if !f.Slowest || f.Loop == nil || f.Loop.Median <= 0 || f.Loop.Median > cmp.Or(f.Whole(), f.Worst)/2 {
		return ""
	}
	return fmt.Sprintf("in a loop this tick takes only %s, so its profile does not explain the rest", wording.Duration(f.Loop.Median))
}

// LoopText describes the super-pause, or is empty.
func (f Finding) LoopText() string {
	loop := f.Loop
	if loop == nil {
		return ""
	}
	text := fmt.Sprintf("Tick %d was looped %s", f.Tick, wording.Count(loop.Iterations, "time"))
	if !f.Scaled() {
		text += ", at a median of " + wording.Duration(loop.Median)
		if loop.OrdinaryTick != nil {
			text += fmt.Sprintf(", against %s for ordinary tick %d", wording.Duration(loop.OrdinaryMedian), *loop.OrdinaryTick)
		}
		return text + "."
	}
	if f.outsideLoop() {
		text = fmt.Sprintf("Tick %d was profiled %s", f.Tick, wording.Count(loop.Iterations, "time"))
	}
	if loop.OrdinaryTick != nil {
		text += fmt.Sprint(", and compared with ordinary tick ", *loop.OrdinaryTick)
	}
	if drift := f.Drift(); drift != "" {
		text += "; " + drift
	}
	return text + "."
}

// outsideLoop reports whether the cost is one that a loop does not show.
func (f Finding) outsideLoop() bool {
	if f.Cause == result.CauseFirstTime || f.Cause == result.CauseMachine {
		return true
	}
	return !f.Spread() && f.Loop.Median > 0 && float64(f.Loop.Median-f.Rest) < leastLooped*float64(f.Excess)
}

// Drift gives the loop's own median where it is far from the tick's time, and
// says why the two differ. It is empty otherwise.
func (f Finding) Drift() string {
	if f.Loop == nil || f.Loop.Median <= 0 || f.Whole() <= 0 || f.Fleeting() != "" {
		return ""
	}
	if ratio := float64(f.Loop.Median) / float64(f.Best()); 1/driftFactor < ratio && ratio < driftFactor {
		return ""
	}
	text := "in a loop it took " + wording.Duration(f.Loop.Median)
	if f.outsideLoop() {
		return text // the evidence explains it
	}
	return text + " (later, with warm caches and a profiler), so only its shares are used"
}
