package scheduler

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
)

func name(i int) string { return fmt.Sprint("t", i) }

// shape returns 256 empty tasks, each after those that deps gives.
func shape(deps func(i int) []int) []Task {
	tasks := make([]Task, 256)
	for i := range tasks {
		tasks[i] = task(name(i))
		for _, dep := range deps(i) {
			tasks[i].After = append(tasks[i].After, name(dep))
		}
	}
	return tasks
}

func chain() []Task {
	return shape(func(i int) []int { return []int{i - 1}[:min(i, 1)] })
}

// fan is a source, 254 independent tasks and a sink.
func fan() []Task {
	return shape(func(i int) (deps []int) {
		if i < 255 {
			return []int{0}[:min(i, 1)]
		}
		for dep := 1; dep < i; dep++ {
			deps = append(deps, dep)
		}
		return deps
	})
}

// wavefront is a 16×16 grid whose cells follow those above and to the left.
func wavefront() []Task {
	return shape(func(i int) (deps []int) {
		if i >= 16 {
			deps = append(deps, i-16)
		}
		if i%16 > 0 {
			deps = append(deps, i-1)
		}
		return deps
	})
}

// compute is latency-bound, so that its time drifts little.
//
//go:noinline
func compute(steps int) {
	x := uint64(steps)
	for range steps {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	runtime.KeepAlive(x)
}

// gameGraph is 8 layers of 8 uneven tasks, about 0.5 ms in all. Each follows
// up to three of the layer before.
func gameGraph() []Task {
	const probe = 100_000
	fastest := int64(time.Hour)
	for range 20 {
		start := Now()
		compute(probe)
		fastest = min(fastest, Now()-start)
	}
	random := rand.New(rand.NewPCG(1, 2))
	tasks := make([]Task, 64)
	for i := range tasks {
		steps := int((0.25 + 1.5*random.Float64()) * 500_000 / 64 * probe / float64(fastest))
		tasks[i] = Task{Name: name(i), Run: func(_, _ int) { compute(steps) }}
		for range min(i/8, 1) * 3 {
			tasks[i].After = append(tasks[i].After, name((i/8-1)*8+random.IntN(8)))
		}
	}
	return tasks
}

// timeRuns returns the nanoseconds that n runs take.
func timeRuns(b *testing.B, p *Pool, g *Graph, spans []Span, n int) float64 {
	start := Now()
	for range n {
		if err := p.Run(g, spans); err != nil {
			b.Fatal(err)
		}
	}
	return float64(Now() - start)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// BenchmarkEmpty gives the cost of a task on 2 workers with timing off, and
// what timing adds to it, from alternating blocks.
func BenchmarkEmpty(b *testing.B) {
	for _, c := range []struct {
		name  string
		tasks []Task
	}{{"chain", chain()}, {"fan", fan()}, {"wavefront", wavefront()}, {"single", chain()[:1]}} {
		b.Run(c.name, func(b *testing.B) {
			const block = 100
			g, p := compile(b, c.tasks), newPool(b, Options{Workers: 2})
			spans, calls := make([]Span, g.Len()), float64(block*g.Len())
			var plain, added []float64
			for b.Loop() {
				off := timeRuns(b, p, g, nil, block) / calls
				on := timeRuns(b, p, g, spans, block) / calls
				plain, added = append(plain, off), append(added, on-off)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(plain), "ns/task")
			b.ReportMetric(median(added), "timing-ns/task")
		})
	}
}

// BenchmarkGame gives the efficiency of 2 workers with timing on: the larger
// of the critical path and half the work, over the wall time.
func BenchmarkGame(b *testing.B) {
	for _, c := range []struct {
		name   string
		before func(*Pool)
	}{
		{"hot", func(*Pool) {}},
		{"idle", func(*Pool) { time.Sleep(3 * time.Millisecond) }},
		{"parked", func(p *Pool) { p.Park(); time.Sleep(3 * time.Millisecond) }},
		{"woken", func(p *Pool) { p.Park(); time.Sleep(3 * time.Millisecond); p.Wake() }},
		{"slept", func(p *Pool) { p.SleepUntil(Now() + int64(time.Second/60)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			g, p := compile(b, gameGraph()), newPool(b, Options{Workers: 2})
			spans, edges, path := make([]Span, g.Len()), g.Edges(), make([]int64, g.Len())
			var efficiency []float64
			for b.Loop() {
				c.before(p)
				wall := timeRuns(b, p, g, spans, 1)
				var work int64
				for i, s := range spans {
					path[i] = s.End - s.Start
					work += path[i]
				}
				for _, e := range edges { // sorted by To, which is topological here
					path[e.To] = max(path[e.To], path[e.From]+spans[e.To].End-spans[e.To].Start)
				}
				efficiency = append(efficiency, float64(max(slices.Max(path), work/2))/wall)
				g.Tune(spans)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(efficiency), "efficiency")
		})
	}
}

// BenchmarkCrowded gives the time of 17 runs with four workers a core over that
// with one, from alternating blocks.
func BenchmarkCrowded(b *testing.B) {
	cores := runtime.NumCPU()
	for _, threads := range []int{cores, 4 * cores} {
		b.Run(fmt.Sprint("gomaxprocs=", threads), func(b *testing.B) {
			setThreads(b, threads)
			g := compile(b, gameGraph())
			spans := make([]Span, g.Len())
			block := func(p *Pool) float64 {
				defer p.Park()
				timeRuns(b, p, g, spans, 3)
				g.Tune(spans)
				return timeRuns(b, p, g, spans, 17)
			}
			fitting, crowded := newPool(b, Options{Workers: cores}), newPool(b, Options{Workers: 4 * cores})
			var ratios []float64
			for b.Loop() {
				ratios = append(ratios, block(crowded)/block(fitting))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ratios), "ratio")
		})
	}
}

func BenchmarkTune(b *testing.B) {
	g := compile(b, gameGraph())
	spans := make([]Span, g.Len())
	run(b, newPool(b, Options{Workers: 1}), g, spans)
	for b.Loop() {
		g.Tune(spans)
	}
}
