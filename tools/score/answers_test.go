package main

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/tools/score/straight"
)

// madeUp gives 200 frames in which physics takes 100 µs, and ai what extra says.
func madeUp(onset int, extra func(frame int, restored bool) time.Duration) timings {
	frame := func(ai time.Duration) straight.Frame {
		const physics = 100 * time.Microsecond
		return straight.Frame{Step: physics + ai, Systems: map[string]time.Duration{"physics": physics, "ai": ai}}
	}
	t := timings{onset: onset}
	for n := range 200 {
		t.straight, t.restored = append(t.straight, frame(extra(n, false))), append(t.restored, frame(extra(n, true)))
	}
	return t
}

func slowIf(slow bool) time.Duration {
	if slow {
		return 12 * time.Millisecond
	}
	return 0
}

func TestTimersCheckAnAnswer(t *testing.T) {
	for want, extra := range map[answer]func(int, bool) time.Duration{
		inCode(70, "ai"):       func(n int, _ bool) time.Duration { return slowIf(n == 70) },
		inCode(90, "ai"):       func(n int, _ bool) time.Duration { return slowIf(n >= 90) },
		periodic(39, 40, "ai"): func(n int, _ bool) time.Duration { return slowIf(n%40 == 39) },
		afterRestore("ai"):     func(_ int, restored bool) time.Duration { return slowIf(restored) },
		gradual(80, 83, "ai"):  func(n int, _ bool) time.Duration { return time.Duration(max(n-80, 0)) * 20 * time.Microsecond },
	} {
		times := madeUp(want.Frame, extra)
		if err := times.check(want); err != nil {
			t.Errorf("%v: %v", want, err)
		}
		for _, wrong := range []answer{inCode(want.Frame-1, "ai"), inCode(want.Frame, "physics")} {
			if times.check(wrong) == nil {
				t.Errorf("%v passed for %v", wrong, want)
			}
		}
	}
}

func TestTheBudgetIsBetweenCalmAndSlow(t *testing.T) {
	times := madeUp(70, func(n int, _ bool) time.Duration { return slowIf(n == 70) })
	if got, want := times.budget(), 3200*time.Microsecond; got != want { // 0.8 and 12.8 ms
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPerfSamplesFallInTheirFrames(t *testing.T) {
	const script = "  1.500000: \n\t  7f10 walk\n\t  7f20 walk\n\t  7f30 <impl A for B>::step\n\n  2.500000: \n\t  7f10 walk\n\n"
	times := timeByFrame(parseSamples(script), []straight.Frame{{Began: time.Second, Ended: 2 * time.Second}})[0]
	for _, function := range []string{wholePass, "walk", "<impl A for B>::step"} {
		if times[function] != samplePeriod {
			t.Errorf("%q has %v, want one sample", function, times[function])
		}
	}
}
