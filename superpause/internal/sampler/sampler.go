// Package sampler starts and stops this process's profilers.
package sampler

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// Stop ends a profile and returns it.
type Stop func() (*profile.Profile, error)

// The periods are in nanoseconds, and prime so that nothing locks to them.
const finePeriod, densePeriod, nativeFinePeriod = 499_979, 124_991, 249_989

// CPU starts a CPU profile at rate samples a second; 0 is Go's own 100.
func CPU(rate int) (Stop, error) { return cpu(rate, 0) }

// FineCPU is CPU with some 2,000 more samples a second, where Linux allows.
func FineCPU(rate int) (Stop, error) { return cpu(rate, outOfStep(finePeriod)) }

// DenseCPU is CPU with some 8,000 more.
func DenseCPU(rate int) (Stop, error) { return cpu(rate, outOfStep(densePeriod)) }

// cpu adds a sample for every period to the runtime's own, unless that is 0.
func cpu(rate int, period time.Duration) (Stop, error) {
	var out bytes.Buffer
	if rate > 0 {
		runtime.SetCPUProfileRate(rate)
	}
	if err := pprof.StartCPUProfile(&out); err != nil {
		return nil, err
	}
	var stopFaster func()
	if period > 0 {
		stopFaster = sampleFaster(period)
		// A thread takes no samples until it next picks up a goroutine. This stops the
		// world, after which they all do.
		runtime.ReadMemStats(new(runtime.MemStats))
	}
	before := machine.CPUTime()
	_, kernelBefore := machine.KernelUse()
	return func() (*profile.Profile, error) {
		used := machine.CPUTime() - before
		_, kernel := machine.KernelUse()
		if stopFaster != nil {
			stopFaster()
		}
		pprof.StopCPUProfile()
		p, err := profile.Parse(&out)
		if err != nil {
			return nil, err
		}
		if stopFaster == nil {
			return p, correct(p, used)
		}
		shareOut(p, period, used, kernel-kernelBefore)
		return p, nil
	}, nil
}

// correct scales a profile to the CPU time really used. A kernel whose tick is
// slower than the sampling rate drops samples without a word.
func correct(p *profile.Profile, used time.Duration) error {
	var samples, sampled int64
	for _, s := range p.Sample {
		samples, sampled = samples+s.Value[0], sampled+s.Value[1]
	}
	// Fewer samples, or a smaller gap, could be chance.
	const enoughSamples, clearGap = 30, 1.25
	if ratio := float64(used) / float64(sampled); samples >= enoughSamples && ratio > clearGap {
		return p.ScaleN([]float64{1, ratio})
	}
	return nil
}

// shareOut divides the CPU time used among samples that came at least once a period,
// which is more than the runtime reckons with. kernel is the kernel's part of that time.
//
// All the signals that come during one system call make one sample. So time that is
// missing goes to the game's system calls, and does not swell its other functions.
func shareOut(p *profile.Profile, period, used, kernel time.Duration) {
	callsKernel := func(s *profile.Sample) bool { return len(s.Label["phase"]) > 0 && blame.InSystemCall(s) }
	var samples, calls int64
	for _, s := range p.Sample {
		if samples += s.Value[0]; callsKernel(s) {
			calls += s.Value[0]
		}
	}
	if samples == 0 {
		return
	}
	var missing int64
	if calls > 0 {
		missing = max(0, min(int64(kernel), int64(used)-samples*int64(period)))
	}
	p.Period = (int64(used) - missing) / samples
	for _, s := range p.Sample {
		if s.Value[1] = s.Value[0] * p.Period; callsKernel(s) {
			s.Value[1] += missing * s.Value[0] / calls
		}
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
