//go:build unix

package main

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

// The idioms of the contenders that are written in Go.
const (
	untimed        = "untimed" // but for its warm-up, which tunes the graph
	timed          = "timed"
	oversubscribed = "oversubscribed" // untimed, on 8 workers
	channels       = "channels"
)

func newRunner(s shape, idiom string) (runner, error) {
	if idiom == channels {
		return channelRunner(s), nil
	}
	tasks := make([]scheduler.Task, len(s))
	for i, n := range s {
		steps := n.steps
		tasks[i] = scheduler.Task{Name: strconv.Itoa(i), Run: func(_, _ int) { runTask(i, steps) }}
		for _, dep := range n.after {
			tasks[i].After = append(tasks[i].After, strconv.Itoa(dep))
		}
	}
	g, err := scheduler.Compile(tasks)
	if err != nil {
		return runner{}, err
	}
	options := scheduler.Options{Workers: workers}
	if idiom == oversubscribed {
		options.Workers = 8
	}
	pool := scheduler.NewPool(options)
	run := func(spans []scheduler.Span) {
		if err := pool.Run(g, spans); err != nil {
			panic(err)
		}
	}
	spans := make([]scheduler.Span, g.Len())
	r := runner{
		run:   func() { run(nil) },
		warm:  func() { run(spans); g.Tune(spans) },
		await: func(deadline int64, _ time.Duration) { pool.SleepUntil(deadline) },
		park:  pool.Park,
	}
	if idiom == timed {
		r.run = func() { run(spans) }
	}
	return r, nil
}

// channelRunner has the caller and a lasting goroutine share a channel of ready
// tasks. Each keeps one successor for itself.
func channelRunner(s shape) runner {
	var roots []int
	next, arrived := make([][]int, len(s)), make([]atomic.Int32, len(s))
	for i, n := range s {
		if len(n.after) == 0 {
			roots = append(roots, i)
		}
		for _, dep := range n.after {
			next[dep] = append(next[dep], i)
		}
	}
	var sinks int32
	for _, successors := range next {
		if len(successors) == 0 {
			sinks++
		}
	}
	var left atomic.Int32
	ready, done := make(chan int, len(s)), make(chan struct{}, 1)
	follow := func(task int) {
		for task >= 0 {
			runTask(task, s[task].steps)
			if len(next[task]) == 0 && left.Add(-1) == 0 {
				done <- struct{}{}
			}
			kept := -1
			for _, to := range next[task] {
				if need := len(s[to].after); need > 1 && int(arrived[to].Add(1))%need != 0 {
					continue
				}
				if kept < 0 {
					kept = to
				} else {
					ready <- to
				}
			}
			task = kept
		}
	}
	// standBy, in place of a task, has the goroutine spin until the next run starts.
	const standBy = -1
	var waiting atomic.Bool
	go func() {
		for task := range ready {
			for task == standBy && waiting.Load() {
				continue
			}
			follow(task)
		}
	}()
	await := func(deadline int64, lead time.Duration) {
		time.Sleep(time.Duration(deadline-scheduler.Now()) - lead)
		if lead > 0 {
			waiting.Store(true)
			ready <- standBy
		}
		for scheduler.Now() < deadline {
			continue
		}
	}
	run := func() {
		left.Store(sinks)
		for _, root := range roots[1:] {
			ready <- root
		}
		waiting.Store(false)
		follow(roots[0])
		for {
			select {
			case task := <-ready:
				follow(task)
			case <-done:
				return
			}
		}
	}
	return runner{run: run, warm: run, await: await, park: func() {}}
}
