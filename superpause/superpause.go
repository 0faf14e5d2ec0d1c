// Package superpause loops a slow tick and names the function that makes it
// slow.
//
// A spike is over before a sampling profiler has seen it. A rollback game can
// go back and have it again, as often as it takes. [Loop] does that for
// anything that can rewind and run, [Blame] compares the result with a loop of
// an ordinary tick, and [Hold] loops until told to stop, so that a profiler or
// a debugger can attach late.
package superpause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/scheduler"
	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// ErrNotRepeatable says that an iteration ended in another state than the
// first one did, so the loop was not doing the same work.
var ErrNotRepeatable = errors.New("the tick does not repeat")

// Target is something that can be run again. After a loop, it is in the state
// that Run leaves.
type Target struct {
	// Rewind, which may be nil, prepares for Run. It is called before every
	// iteration, and is neither timed nor profiled.
	Rewind func() error
	// Run is the tick. It should play no sound and send nothing.
	Run func() error
	// Checksum, which may be nil, hashes the state after each iteration.
	Checksum func() (uint64, error)
}

// Options configure a loop. The zero value takes a CPU profile for a second.
type Options struct {
	// Duration is how long to loop; there is always one iteration.
	Duration time.Duration
	// Wall asks for a wall-clock profile, which shows sleeps, locks and I/O,
	// in place of a CPU profile.
	Wall bool
	// Rate is CPU samples a second, or 0 for Go's 100. Linux allows up to its
	// tick rate, often 250. The runtime prints a harmless warning if it is set.
	Rate int
	// Profiler, if set, takes the profile, and Wall and Rate are not used.
	Profiler Profiler
}

// Loop runs t again and again under a profiler, until the time is up or ctx
// ends. A process has one CPU profiler, so only one loop runs at a time.
func Loop(ctx context.Context, t Target, o Options) (*Capture, error) {
	stop, err := o.profiler().Start()
	if err != nil {
		return nil, fmt.Errorf("superpause: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(o.Duration, time.Second))
	defer cancel()
	c, stopped := new(Capture), false
	defer func() {
		if !stopped { // the target panicked
			_, _ = stop()
		}
	}()
	c.Checksum, err = iterate(ctx, t, longestGap(o.profiler()), func(d time.Duration) { c.Times = append(c.Times, d) })
	stopped = true
	data, stopErr := stop()
	if err = cmp.Or(err, stopErr); err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("superpause: %w", err)
	}
	c.Profile, err = encode(blame.WithoutLoop(p))
	return c, err
}

func (o Options) profiler() Profiler {
	switch {
	case o.Profiler != nil:
		return o.Profiler
	case o.Wall:
		return Wall
	}
	return cpuAtRate(o.Rate)
}

// Hold runs t again and again until ctx ends, and then returns nil.
func Hold(ctx context.Context, t Target) error {
	_, err := iterate(ctx, t, longestGap(CPU), func(time.Duration) {})
	return err
}

func iterate(ctx context.Context, t Target, gap time.Duration, timed func(time.Duration)) (first uint64, err error) {
	if t.Run == nil {
		return 0, errors.New("superpause: the target has no Run")
	}
	between := pprof.WithLabels(ctx, pprof.Labels(blame.LoopLabel, "between"))
	defer pprof.SetGoroutineLabels(ctx)
	pprof.SetGoroutineLabels(between)
	// While every core is busy, the context's timer may fire late.
	deadline, ends := ctx.Deadline()
	for i := 0; i == 0 || ctx.Err() == nil && (!ends || time.Now().Before(deadline)); i++ {
		if t.Rewind != nil {
			if err := t.Rewind(); err != nil {
				return 0, err
			}
		}
		pprof.SetGoroutineLabels(ctx)
		elapsed, err := runTarget(t)
		pprof.SetGoroutineLabels(between)
		if err != nil {
			return 0, err
		}
		timed(elapsed)
		if t.Checksum != nil {
			sum, err := t.Checksum()
			if i == 0 {
				first = sum
			}
			if err != nil {
				return 0, err
			}
			if sum != first {
				return 0, fmt.Errorf("%w: iteration %d ended on checksum %016x, and the first on %016x", ErrNotRepeatable, i+1, sum, first)
			}
		}
		jitter(elapsed, gap)
	}
	return first, nil
}

// runTarget is the frame by which a stack is known to be inside the tick.
//
//go:noinline
func runTarget(t Target) (time.Duration, error) {
	start := scheduler.Now()
	err := t.Run()
	return time.Duration(scheduler.Now() - start), err
}

// longestGap is about a profiler's period, as a gap of one period is enough.
func longestGap(p Profiler) time.Duration {
	if native, ok := p.(*Native); ok && native.kind != Wall || runtime.GOOS == "linux" && (p == FineCPU || p == DenseCPU) {
		return time.Millisecond
	}
	return time.Second / linuxRate
}

// jitter leaves a random gap. A loop whose period locks to the sampler's is
// sampled at the same few places however long it runs. The gap is spent
// spinning, because a sleep would overshoot and let the core go cold.
func jitter(iteration, longest time.Duration) {
	// A short tick is not kept waiting for more than a part of its length.
	const gapsInIteration = 3
	gap := rand.N(min(iteration/gapsInIteration, longest) + time.Microsecond)
	for end := scheduler.Now() + int64(gap); scheduler.Now() < end; {
		continue
	}
}
