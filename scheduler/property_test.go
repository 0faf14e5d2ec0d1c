package scheduler

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line can override.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// drawTasks draws an acyclic graph, declared in an order that need not be
// topological. The tasks have no Run yet.
func drawTasks(t *rapid.T) []Task {
	tasks := make([]Task, rapid.IntRange(1, 48).Draw(t, "tasks"))
	for i := range tasks {
		tasks[i] = Task{
			Name:      fmt.Sprint("t", i),
			Exclusive: rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "g", "h"}), 0, 2).Draw(t, "exclusive"),
			Priority:  rapid.IntRange(-1, 1).Draw(t, "priority"),
			Chunks:    rapid.SampledFrom([]int{0, 0, 0, 1, 2, 5, 70}).Draw(t, "chunks"),
		}
		if i > 0 {
			for _, dep := range rapid.SliceOfN(rapid.IntRange(0, i-1), 0, 3).Draw(t, "after") {
				tasks[i].After = append(tasks[i].After, tasks[dep].Name)
			}
		}
	}
	return rapid.Permutation(tasks).Draw(t, "declared")
}

// precedence works out from the documented rules alone which tasks must
// finish before each task, directly or through others.
func precedence(tasks []Task) []map[int]bool {
	before := make([]map[int]bool, len(tasks))
	var order []int
	var visit func(i int)
	visit = func(i int) {
		if before[i] != nil {
			return
		}
		before[i] = map[int]bool{}
		follow := func(j int) {
			before[i][j] = true
			for k := range before[j] {
				before[i][k] = true
			}
		}
		for _, name := range tasks[i].After {
			j := slices.IndexFunc(tasks, func(t Task) bool { return t.Name == name })
			visit(j)
			follow(j)
		}
		for _, j := range order {
			if slices.ContainsFunc(tasks[j].Exclusive, func(r string) bool { return slices.Contains(tasks[i].Exclusive, r) }) {
				follow(j)
			}
		}
		order = append(order, i)
	}
	for i := range tasks {
		visit(i)
	}
	return before
}

func drawKept(t *rapid.T, n int) []bool {
	if rapid.Bool().Draw(t, "whole") {
		return slices.Repeat([]bool{true}, n)
	}
	return rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "kept")
}

func drawPool(t *rapid.T) *Pool {
	return NewPool(Options{
		Workers: rapid.SampledFrom([]int{2, 1, 3, 8, 16}).Draw(t, "workers"),
		Spin:    rapid.SampledFrom([]time.Duration{0, -1, 5 * time.Microsecond}).Draw(t, "spin"),
	})
}

func TestRunsKeepOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := drawTasks(t)
		before, kept := precedence(tasks), drawKept(t, len(tasks))
		p := drawPool(t)
		defer p.Close()

		// Plain counters: the race detector then checks that order brings
		// visibility, and that a worker index is never shared.
		runs := make([][]int, len(tasks))
		byWorker := make([]int, p.Workers())
		var round int
		var early atomic.Int32
		for i := range tasks {
			runs[i] = make([]int, max(tasks[i].Chunks, 1))
			yields := rapid.Bool().Draw(t, "yields")
			tasks[i].Run = func(worker, chunk int) {
				byWorker[worker]++
				for j := range before[i] {
					if kept[j] && slices.Min(runs[j]) != round {
						early.Add(1)
					}
				}
				if yields && chunk < 2 {
					runtime.Gosched()
				}
				runs[i][chunk]++
			}
		}
		g := compile(t, tasks).Only(func(i int) bool { return kept[i] })
		spans := make([]Span, g.Len())
		for round = 1; round <= 6; round++ {
			start := Now()
			if round%2 == 0 { // whatever the calls cost, so that solos stop at any point
				g.record = soloRecord{tiny: true}
			}
			run(t, p, g, spans)
			end := Now()
			if early.Load() != 0 {
				t.Fatal("a task started before one that it must follow had finished")
			}
			rest := spans
			for i := range tasks {
				for chunk, n := range runs[i] {
					if !kept[i] {
						if n != 0 {
							t.Fatalf("dropped task %d ran", i)
						}
						continue
					}
					if n != round {
						t.Fatalf("task %d chunk %d ran %d times in %d runs", i, chunk, n, round)
					}
					s := rest[0]
					if int(s.Task) != i || int(s.Chunk) != chunk || s.Start < start || s.End < s.Start || s.End > end {
						t.Fatalf("task %d chunk %d, run from %d to %d, has span %+v", i, chunk, start, end, s)
					}
					byWorker[s.Worker]--
					rest = rest[1:]
				}
			}
			if len(rest) != 0 || slices.Max(byWorker) != 0 {
				t.Fatalf("%d spans too many; calls without a span, by worker: %v", len(rest), byWorker)
			}
			g.Tune(spans)
			if round == 3 {
				p.Park()
			}
		}
	})
}

func TestEdgesSpellOutTheOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := drawTasks(t)
		before, kept := precedence(tasks), drawKept(t, len(tasks))
		spelled := make([]Task, len(tasks))
		for i := range tasks {
			tasks[i].Run = nothing
			spelled[i].Name = tasks[i].Name
		}
		// In two steps, as a subgraph can be cut down again.
		g := compile(t, tasks).Only(func(i int) bool { return kept[i] || i%2 == 0 }).Only(func(i int) bool { return kept[i] })
		for _, e := range g.Edges() {
			spelled[e.To].After = append(spelled[e.To].After, tasks[e.From].Name)
		}
		for i, got := range precedence(spelled) {
			for j := range tasks {
				if want := kept[i] && kept[j] && before[i][j]; got[j] != want {
					t.Fatalf("task %d before task %d: edges say %v, want %v", j, i, got[j], want)
				}
			}
		}
	})
}

func TestAnyTaskMayPanic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := drawTasks(t)
		before := precedence(tasks)
		culprit := rapid.IntRange(0, len(tasks)-1).Draw(t, "culprit")
		calls := make([]atomic.Int32, len(tasks))
		failing := true
		for i := range tasks {
			tasks[i].Run = func(_, _ int) {
				calls[i].Add(1)
				if failing && i == culprit {
					panic("boom")
				}
			}
		}
		g, p := compile(t, tasks), drawPool(t)
		defer p.Close()
		g.record.tiny = rapid.Bool().Draw(t, "solo")
		var failure *PanicError
		if err := p.Run(g, nil); !errors.As(err, &failure) || failure.Task != tasks[culprit].Name {
			t.Fatalf("got %v, want a panic of %s", err, tasks[culprit].Name)
		}
		for i := range tasks {
			if calls[i].Swap(0) != 0 && before[i][culprit] {
				t.Fatalf("task %d ran though it follows the panic", i)
			}
		}
		failing = false
		run(t, p, g, nil)
		for i := range tasks {
			if got, want := int(calls[i].Load()), max(tasks[i].Chunks, 1); got != want {
				t.Fatalf("after the panic, task %d made %d calls, want %d", i, got, want)
			}
		}
	})
}

func nothing(_, _ int) {}

func compile(t rapid.TB, tasks []Task) *Graph {
	t.Helper()
	g, err := Compile(tasks)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func run(t rapid.TB, p *Pool, g *Graph, spans []Span) {
	if err := p.Run(g, spans); err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
