package program

import (
	"testing"
	"time"
)

func TestAWarmUpEndsOnceTheJITIsDone(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		tick, round, compiling, want time.Duration
	}{
		"a JIT that is done at once":     {ms, 100 * ms, 0, quietTime},
		"one that takes a while":         {ms, 100 * ms, 500 * ms, 500*ms + quietTime},
		"one that is never done":         {ms, 100 * ms, time.Hour, usualWarmUp},
		"slow ticks":                     {20 * ms, 100 * ms, 0, quietTicks * 20 * ms},
		"a match that is played through": {ms, 2000 * ms, 0, 2000 * ms},
		"one that is too long for that":  {ms, time.Hour, 0, mostWarmUp},
	} {
		w, spent := warmUp{listed: -1}, time.Duration(0)
		for w.goesOn(int(spent/c.round), spent, int64(min(spent, c.compiling))) {
			spent += c.tick
		}
		if spent != c.want {
			t.Errorf("%s: it took %v, want %v", name, spent, c.want)
		}
	}
}

func TestABriefWarmUpStillPlaysItsTicksOnce(t *testing.T) {
	w := warmUp{listed: -1, brief: true}
	if !w.goesOn(1, briefWarmUp/2, 1) || !w.goesOn(0, briefWarmUp, 2) || w.goesOn(1, briefWarmUp, 3) {
		t.Error("want it to end at its time, and after its first round")
	}
}
