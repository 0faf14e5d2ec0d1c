package sampler

import (
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// NativeKind is a kind of profile of native code.
type NativeKind int

// The kinds. A wall-clock profile is a CPU profile with the waits added.
const (
	NativeCPU NativeKind = iota
	NativeFineCPU
	NativeWall
)

// Native profiles the native code that runs in t's ticks, which Go's own
// profiler sees as one opaque call. Where it cannot sample, or cannot name
// what it finds, the profile's comments say why.
func Native(t *Timeline, kind NativeKind) Stop {
	p := &profile.Profile{TimeNanos: time.Now().UnixNano(), Period: 999_983}
	p.PeriodType = &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	switch kind {
	case NativeFineCPU:
		p.Period = int64(outOfStep(nativeFinePeriod))
	case NativeWall:
		p.PeriodType.Type = "wallclock"
	}
	p.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, p.PeriodType}
	start, finish := time.Now(), sampleNative(t, p)
	return func() (*profile.Profile, error) {
		p.DurationNanos = int64(time.Since(start))
		finish()
		return p, nil
	}
}

func unsampled(why string) string {
	return blame.Unsampled + why + "; an incident names a zone in place of a function, and `rbbench pause --hold` loops a tick for another profiler"
}

// pollPeriod is the mean time between looks at the buffers and at who waits.
const pollPeriod = 2 * time.Millisecond

// longestPoll bounds what one look at a wait stands for. On a busy machine the
// sampler may get a core only because the game sleeps.
const longestPoll = 3 * pollPeriod

// sampleNothing says why there are no samples, and keeps the timeline from growing.
func sampleNothing(t *Timeline, p *profile.Profile, why string) (finish func()) {
	p.Comments = []string{unsampled(why)}
	return repeat(func() {
		time.Sleep(pollPeriod)
		t.advance(t.now())
	})
}

// repeat calls step again and again on a goroutine, until stop.
func repeat(step func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case done <- struct{}{}:
				return
			default:
				step()
			}
		}
	}()
	return func() { <-done }
}
