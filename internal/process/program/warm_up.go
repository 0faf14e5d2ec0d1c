package program

import (
	"os"
	"time"
)

const (
	// A JIT is taken to be done once it has compiled nothing for quietTime and quietTicks.
	// .NET counts a method's calls only after a whole 100 ms with no new method, so it
	// pauses for 200 ms between tiers, or 300 if precompiled code was new. Then it waits
	// for 30 calls.
	quietTime, quietTicks = 350 * time.Millisecond, 40
	// usualWarmUp ends one that has played all of its ticks. A large game never stops
	// compiling, but by then only what it seldom runs. It is also the wait for a runtime
	// that does not list its code.
	usualWarmUp = 1500 * time.Millisecond
	// briefWarmUp takes the place of that where it is enough to have compiled the code once.
	briefWarmUp = 150 * time.Millisecond
	// mostWarmUp ends a warm-up that has not got through its ticks once.
	mostWarmUp = 3 * time.Second
)

// Cold returns a function that says, before each tick, whether a warm-up that begins now
// should go on, given how often it has played its ticks.
func (p *Program) Cold(brief bool) func(round int) bool {
	start, perfMap := time.Now(), ""
	if p.Ours {
		perfMap, _ = heldMap(p.PID)
	}
	w := warmUp{listed: -1, brief: brief}
	return func(round int) bool {
		info, err := os.Stat(perfMap)
		if err != nil {
			return w.goesOn(round, time.Since(start), w.listed+1)
		}
		return w.goesOn(round, time.Since(start), info.Size())
	}
}

// warmUp follows the growth of a perf map.
type warmUp struct {
	listed int64         // its size
	grew   time.Duration // when it last did
	ticks  int           // since then
	brief  bool
	over   bool
}

func (w *warmUp) goesOn(round int, spent time.Duration, listed int64) bool {
	if w.ticks++; listed != w.listed {
		w.listed, w.grew, w.ticks = listed, spent, 0
	}
	quiet := spent-w.grew >= quietTime && w.ticks >= quietTicks
	w.over = w.over || spent >= mostWarmUp || round > 0 && (quiet || spent >= usualWarmUp || w.brief && spent >= briefWarmUp)
	return !w.over
}
