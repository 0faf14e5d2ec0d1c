// Package sampler starts and stops this process's profilers.
package sampler

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/felixge/fgprof"
	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine"
)

// Stop ends a profile and returns it.
type Stop func() (*profile.Profile, error)

// The periods are in nanoseconds, and prime so that nothing locks to them.
const finePeriod, densePeriod = 499_979, 124_991

// CPU starts a CPU profile at rate samples a second; 0 is Go's own 100.
func CPU(rate int) (Stop, error) { return cpu(rate, func() func() { return nil }) }

// FineCPU is CPU with some 2,000 more samples a second, where Linux allows.
func FineCPU(rate int) (Stop, error) {
	return cpu(rate, func() func() { return sampleFaster(finePeriod) })
}

// DenseCPU is CPU with some 8,000 more.
func DenseCPU(rate int) (Stop, error) {
	return cpu(rate, func() func() { return sampleFaster(densePeriod) })
}

func cpu(rate int, sampleFaster func() (stop func())) (Stop, error) {
	var out bytes.Buffer
	if rate > 0 {
		runtime.SetCPUProfileRate(rate)
	}
	if err := pprof.StartCPUProfile(&out); err != nil {
		return nil, err
	}
	stopFaster, before := sampleFaster(), machine.CPUTime()
	return func() (*profile.Profile, error) {
		used := machine.CPUTime() - before
		if stopFaster != nil {
			stopFaster()
		}
		pprof.StopCPUProfile()
		p, err := profile.Parse(&out)
		if err != nil {
			return nil, err
		}
		return p, correct(p, used, stopFaster != nil)
	}, nil
}

// correct scales a profile to the CPU time really used. A kernel whose tick is
// slower than the sampling rate drops samples without a word, and a fine
// profile has more than the runtime reckons with.
func correct(p *profile.Profile, used time.Duration, fine bool) error {
	var samples, sampled int64
	for _, s := range p.Sample {
		samples, sampled = samples+s.Value[0], sampled+s.Value[1]
	}
	// Fewer samples, or a smaller gap, could be chance.
	const enoughSamples, clearGap = 30, 1.25
	if ratio := float64(used) / float64(sampled); samples >= enoughSamples && ratio > clearGap || samples > 0 && fine {
		return p.ScaleN([]float64{1, ratio})
	}
	return nil
}

// Wall starts a wall-clock profile of every goroutine, running or not. It
// stops the world for each sample, so timings taken meanwhile are distorted.
func Wall() Stop {
	var out bytes.Buffer
	stop := fgprof.Start(&out, fgprof.FormatPprof)
	started := time.Now()
	return func() (p *profile.Profile, err error) {
		// fgprof divides by zero if it is stopped before its first sample.
		time.Sleep(50*time.Millisecond - time.Since(started))
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("the wall profile has no samples: %v", value)
			}
		}()
		if err := stop(); err != nil {
			return nil, err
		}
		return profile.Parse(&out)
	}
}

// Heap starts a profile of the allocations from now on.
func Heap() (Stop, error) {
	// The rate must not change between the two readings, or after them:
	// the runtime scales all records by its current value.
	runtime.MemProfileRate = 16 << 10
	before, err := allocations()
	if err != nil {
		return nil, err
	}
	return func() (*profile.Profile, error) {
		after, err := allocations()
		if err != nil {
			return nil, err
		}
		before.Scale(-1)
		return profile.Merge([]*profile.Profile{after, before})
	}, nil
}

func allocations() (*profile.Profile, error) {
	runtime.GC() // publishes the records
	var out bytes.Buffer
	if err := pprof.Lookup("allocs").WriteTo(&out, 0); err != nil {
		return nil, err
	}
	return profile.Parse(&out)
}
