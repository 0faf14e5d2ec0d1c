package budget

import (
	"fmt"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// toleratedClockError is the share of a limit by which a clock may be wrong and
// still decide a close case. A machine's speed drifts by more.
const toleratedClockError = 0.02

// clockError is how far a coarse clock can be wrong about the quantity in one
// tick: by a step for each separate time that the quantity adds up.
func (b Budget) clockError(res *result.Result) int64 {
	if b.unit() != "ns" {
		return 0
	}
	if b.Quantity == Tick || b.onRestores() {
		return res.ClockStep
	}
	passes, chunks := 1, 1
	for _, tick := range res.Series {
		passes = max(passes, tick.Depth+1)
	}
	for _, task := range res.Tasks {
		if b.Quantity == "task."+task.Name {
			chunks = max(1, task.Chunks)
		}
	}
	return res.ClockStep * int64(passes*chunks)
}

// allowForClock lets a verdict stand only if it holds however wrong the clock is.
func (b Budget) allowForClock(res *result.Result, e Evidence, measured int64, f finding) finding {
	if res.ClockStep == 0 || f.verdict == result.Inconclusive {
		return f
	}
	doubt := b.clockError(res)
	if float64(doubt) <= toleratedClockError*float64(b.Limit) {
		return f
	}
	harder := b
	if f.verdict == result.Pass {
		harder.Limit -= doubt
	} else {
		harder.Limit += doubt
	}
	var again finding
	if harder.Limit >= 0 { // or no replay could help
		again = harder.judge(res, e, measured)
	}
	if again.verdict == f.verdict {
		return f
	}
	reason := fmt.Sprintf("reads %s against a limit of %s, but %s", b.format(measured), b.format(b.Limit), wording.CoarseClock(res.ClockStep, "to tell"))
	return finding{verdict: result.Inconclusive, reason: reason, replayTicks: again.replayTicks}
}
