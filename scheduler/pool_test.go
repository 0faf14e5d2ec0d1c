package scheduler

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func newPool(t testing.TB, o Options) *Pool {
	p := NewPool(o)
	t.Cleanup(p.Close)
	return p
}

func setThreads(t testing.TB, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

// meeting returns a graph of n calls that each block until all have started,
// so each is on a worker of its own, and then call then.
func meeting(t *testing.T, n int, then func(worker int)) *Graph {
	var started sync.WaitGroup
	return compile(t, []Task{
		{Name: "invite", Run: func(_, _ int) { started.Add(n) }},
		{Name: "meet", After: []string{"invite"}, Chunks: n, Run: func(worker, _ int) {
			started.Done()
			started.Wait()
			then(worker)
		}},
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// goroutines returns the stacks and labels of all goroutines.
func goroutines(t *testing.T) string {
	var b bytes.Buffer
	if err := pprof.Lookup("goroutine").WriteTo(&b, 1); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestBlockedTasksOverlapOnAnyNumberOfThreads(t *testing.T) {
	for _, threads := range []int{1, 2, runtime.NumCPU() + 6} {
		setThreads(t, threads)
		p := newPool(t, Options{Workers: 16, Spin: time.Hour})
		var met [16]int
		g := meeting(t, 16, func(worker int) { met[worker]++ })
		for range 5 {
			run(t, p, g, nil)
		}
		p.Close()
		for worker, n := range met {
			if n != 5 {
				t.Errorf("%d threads: worker %d made %d calls in 5 runs", threads, worker, n)
			}
		}
	}
}

func TestPanicOrGoexitOnEachWorker(t *testing.T) {
	const workers = 4
	p := newPool(t, Options{Workers: workers})
	for value, fail := range map[string]func(){
		"boom":                      func() { panic(errors.New("boom")) },
		"runtime.Goexit was called": runtime.Goexit,
	} {
		for culprit := range workers {
			failing := true
			g := meeting(t, workers, func(worker int) {
				if failing && worker == culprit {
					fail()
				}
			})
			result := make(chan error, 1)
			go func() {
				var err error
				defer func() {
					if thrown, ok := recover().(error); ok {
						err = thrown
					}
					result <- err
				}()
				err = p.Run(g, make([]Span, g.Len()))
			}()
			var failure *PanicError
			if err := <-result; !errors.As(err, &failure) || err.Error() != `task "meet" panicked: `+value {
				t.Fatalf("worker %d: got %v, want %s", culprit, err, value)
			}
			if !bytes.Contains(failure.Stack, []byte("TestPanicOrGoexitOnEachWorker")) {
				t.Errorf("the stack lacks the task's function:\n%s", failure.Stack)
			}
			failing = false
			run(t, p, g, nil) // needs every worker
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	p, other := newPool(t, Options{}), newPool(t, Options{})
	expect := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	var g *Graph
	g = compile(t, []Task{{Name: "a", Run: func(_, _ int) {
		expect(p.Run(g, nil), "pool is already running")
		expect(other.Run(g, nil), "graph is already running")
	}}})
	run(t, p, g, nil)
	expect(p.Run(g, []Span{}), "writes 1 spans and was given 0")
	p.Close()
	expect(p.Run(g, nil), "closed pool")
}

func TestLargestAndSmallestGraphsShareAPool(t *testing.T) {
	var calls atomic.Int32
	count := func(_, _ int) { calls.Add(1) }
	large := compile(t, []Task{
		{Name: "a", Chunks: maxChunks, Run: count},
		{Name: "b", Chunks: maxChunks, Run: count},
		{Name: "c", Chunks: 2, After: []string{"a"}, Run: count},
	})
	p := newPool(t, Options{Workers: 3})
	for _, g := range []*Graph{large.Only(func(i int) bool { return i == 2 }), large, compile(t, nil), large} {
		run(t, p, g, make([]Span, g.Len()))
		if got := int(calls.Swap(0)); got != g.Len() {
			t.Errorf("made %d calls, want %d", got, g.Len())
		}
	}
}

// Workers that are late from one run must not disturb the next, or Tune.
func TestBackToBackRuns(t *testing.T) {
	for _, o := range []Options{{Workers: 2}, {Workers: 2, Spin: -1}, {Workers: 8}} {
		p := newPool(t, o)
		var calls atomic.Int32
		count := func(_, _ int) {
			calls.Add(1)
			spinUntil(Now() + 2*tinyCall)
		}
		a := compile(t, []Task{{Name: "a", Chunks: 3, Run: count}, {Name: "b", Run: count}, {Name: "c", After: []string{"a", "b"}, Run: count}})
		b := compile(t, []Task{{Name: "a", Run: count}, {Name: "b", Run: count}})
		spans := make([]Span, a.Len())
		for i := range 10_000 {
			g := []*Graph{a, b}[i%2]
			run(t, p, g, spans)
			g.Tune(spans[:g.Len()])
			if got := int(calls.Swap(0)); got != g.Len() {
				t.Fatalf("%+v, run %d: made %d calls, want %d", o, i, got, g.Len())
			}
		}
		p.Close()
	}
}

func TestNoAllocation(t *testing.T) {
	g := compile(t, wavefront())
	spans := make([]Span, g.Len())
	for _, workers := range []int{1, 2, 8} {
		p := newPool(t, Options{Workers: workers})
		if n := testing.AllocsPerRun(200, func() {
			p.Wake()
			if err := errors.Join(p.Run(g, nil), p.Run(g, spans)); err != nil {
				t.Fatal(err)
			}
			g.Tune(spans)
		}); n != 0 {
			t.Errorf("%d workers: %v allocations a round", workers, n)
		}
		p.Close()
	}
}

func TestParkWakeAndClose(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("no worker spins on one core")
	}
	setThreads(t, 2)
	spinning := func() bool { return strings.Contains(goroutines(t), "spinForWork") }
	p := newPool(t, Options{Workers: 4, Spin: time.Hour})
	g := meeting(t, 4, func(int) {})
	for _, resume := range []func(){p.Wake, func() { run(t, p, g, nil) }} {
		p.Park()
		if spinning() {
			t.Fatal("a worker spins after Park")
		}
		resume()
		if p.resting.Load() {
			t.Fatal("the pool is still at rest")
		}
	}
	p.Wake()
	eventually(t, "a woken worker spins", spinning)
	p.Close()
	eventually(t, "the workers are gone", func() bool { return !strings.Contains(goroutines(t), "(*worker).serve") })

	brief := newPool(t, Options{Workers: 2, Spin: time.Millisecond})
	eventually(t, "an idle worker parks", brief.atRest)
}

func TestWorkersHaveNoProfileLabels(t *testing.T) {
	var p *Pool
	pprof.Do(context.Background(), pprof.Labels("owner", "the caller"), func(context.Context) {
		p = newPool(t, Options{Workers: 3})
		if !strings.Contains(goroutines(t), "the caller") {
			t.Fatal("the profile does not show labels")
		}
	})
	run(t, p, meeting(t, 3, func(int) {}), nil)
	if profile := goroutines(t); strings.Contains(profile, "the caller") {
		t.Errorf("a worker inherited labels:\n%s", profile)
	}
}
