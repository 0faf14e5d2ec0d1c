package sampler

import (
	"bytes"
	"fmt"
	"runtime"
	"time"

	"github.com/felixge/fgprof"
	"github.com/google/pprof/profile"
)

const (
	// fgprofPeriod is the time between two of fgprof's samples, which cannot be set.
	fgprofPeriod = time.Second / 99
	// linuxWalls is how many fgprofs take turns on Linux, so that a wait of a few
	// milliseconds is soon sampled. Elsewhere, timers are too coarse to keep them apart.
	linuxWalls = 4
)

// Wall starts a wall-clock profile of every goroutine, running or not. It
// stops the world for each sample, so timings taken meanwhile are distorted.
func Wall() Stop {
	stops := []Stop{startFgprof()}
	for runtime.GOOS == "linux" && len(stops) < linuxWalls {
		time.Sleep(fgprofPeriod / linuxWalls)
		stops = append(stops, startFgprof())
	}
	started := time.Now()
	return func() (*profile.Profile, error) {
		time.Sleep(2*fgprofPeriod - time.Since(started)) // so that each has a sample
		var taken []*profile.Profile
		var failed error
		for _, stop := range stops {
			if p, err := stop(); err != nil {
				failed = err
			} else if p != nil {
				taken = append(taken, p)
			}
		}
		if failed != nil {
			return nil, fmt.Errorf("the wall profile: %w", failed)
		}
		return meanOf(taken)
	}
}

// startFgprof's profile is nil if it never got a core, as can happen on a busy machine.
func startFgprof() Stop {
	var out bytes.Buffer
	stop := fgprof.Start(&out, fgprof.FormatPprof)
	return func() (*profile.Profile, error) {
		defer func() { _ = recover() }() // with no sample, it divides by zero
		if err := stop(); err != nil {
			return nil, err
		}
		return profile.Parse(&out)
	}
}

// meanOf makes one profile of several of the same stretch of time. It has all their samples.
func meanOf(walls []*profile.Profile) (*profile.Profile, error) {
	if len(walls) == 0 {
		return &profile.Profile{
			PeriodType: &profile.ValueType{Type: "wallclock", Unit: "nanoseconds"},
			SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "time", Unit: "nanoseconds"}},
		}, nil
	}
	p, err := profile.Merge(walls)
	if err != nil {
		return nil, err
	}
	n := int64(len(walls))
	p.Period, p.DurationNanos = p.Period/n, p.DurationNanos/n
	return p, p.ScaleN([]float64{1, 1 / float64(n)})
}
