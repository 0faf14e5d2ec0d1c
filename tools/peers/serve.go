//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

const workers = 2

// clockedArgument tells a contender's process to set clocked.
const clockedArgument = "-clocked"

// clocked makes a step one nanosecond of watching the clock. The machine's changing
// speed then drops out of a comparison, but so does an interruption within a task.
var clocked bool

// compute is latency-bound, so that it costs the same in Go and in C++.
//
//go:noinline
func compute(steps int) {
	if clocked {
		for end := scheduler.Now() + int64(steps); scheduler.Now() < end; {
			continue
		}
		return
	}
	x := uint64(steps)
	for range steps {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	runtime.KeepAlive(x)
}

var (
	trace  []int // empty unless a run is being traced
	traced atomic.Int64
)

func runTask(task, steps int) {
	if steps > 0 {
		compute(steps)
	}
	if len(trace) > 0 {
		trace[int(traced.Add(1)-1)%len(trace)] = task
	}
}

// A runner is one shape, built once in one idiom.
type runner struct {
	run   func()
	warm  func() // a run from which it may learn
	await func(deadline int64, lead time.Duration)
	park  func() // it then uses no CPU
}

// serve answers each request with a line of integers. Times are nanoseconds.
//
//	shape NAME TASKS {STEPS DEPS {DEP}}                                     → TASKS
//	order NAME IDIOM                                                        → CALLS {TASK}
//	time NAME IDIOM WARM SAMPLES BATCH IDLE PROBE PERIOD LEAD PIN REHEARSE  → see reading
//
// With a PERIOD, runs are paced: each is timed from its deadline, and one that is
// not measured comes first, so that the CPU time is that of whole periods.
func serve(input io.Reader) error {
	in := bufio.NewReader(input)
	shapes, runners := map[string]shape{}, map[[2]string]runner{}
	for {
		var verb, name, idiom string
		_, err := fmt.Fscan(in, &verb, &name)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if verb == "shape" {
			s, err := readShape(in)
			if err != nil {
				return err
			}
			shapes[name] = s
			fmt.Println(len(s))
			continue
		}
		if _, err := fmt.Fscan(in, &idiom); err != nil {
			return err
		}
		r, built := runners[[2]string{name, idiom}]
		if !built {
			if r, err = newRunner(shapes[name], idiom); err != nil {
				return err
			}
			runners[[2]string{name, idiom}] = r
		}
		if verb == "order" {
			answerOrder(r, len(shapes[name]))
		} else if err := answerTime(in, r); err != nil {
			return err
		}
	}
}

func readShape(in io.Reader) (shape, error) {
	var count int
	if _, err := fmt.Fscan(in, &count); err != nil {
		return nil, err
	}
	s := make(shape, count)
	for i := range s {
		if _, err := fmt.Fscan(in, &s[i].steps, &count); err != nil {
			return nil, err
		}
		s[i].after = make([]int, count)
		for j := range count {
			if _, err := fmt.Fscan(in, &s[i].after[j]); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func answerOrder(r runner, tasks int) {
	trace = slices.Repeat([]int{-1}, tasks)
	traced.Store(0)
	r.run()
	r.park()
	fmt.Println(traced.Load(), joinNumbers(trace))
	trace = nil
}

func answerTime(in io.Reader, r runner) error {
	var samples, batch, steps, forCPP int
	var warm, idle, lead time.Duration
	var period int64
	if _, err := fmt.Fscan(in, &warm, &samples, &batch, &idle, &steps, &period, &lead, &forCPP, &forCPP); err != nil {
		return err
	}
	arrived := processCPU()
	for began := time.Now(); time.Since(began) < warm; {
		r.warm()
	}
	walls, start := make([]float64, samples), scheduler.Now()+period
	if period > 0 {
		r.await(start, lead)
		r.run()
	}
	cpu := processCPU()
	for i := range walls {
		if period > 0 {
			start += period
			r.await(start, lead)
		} else {
			time.Sleep(idle)
			start = scheduler.Now()
		}
		for range batch {
			r.run()
		}
		walls[i] = float64(scheduler.Now() - start)
	}
	cpu = processCPU() - cpu
	r.park()
	fmt.Println(int64(median(walls)), int64(timeSteps(steps)), cpu, arrived, processCPU())
	return nil
}

// timeSteps returns the nanoseconds that steps of compute take on this thread.
func timeSteps(steps int) float64 {
	times := make([]float64, 5)
	for i := range times {
		start := scheduler.Now()
		compute(steps)
		times[i] = float64(scheduler.Now() - start)
	}
	return slices.Min(times) // a disturbed one would flatter the efficiency
}

func processCPU() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
