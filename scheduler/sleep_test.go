package scheduler

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestLeadFollowsTheUsualWaking(t *testing.T) {
	var times wakeTimes
	expect := func(when string, want int64) {
		t.Helper()
		if got := times.lead(); got != want {
			t.Errorf("%s: the lead is %d ns, want %d", when, got, want)
		}
	}
	add := func(n int, took time.Duration) {
		for range n {
			times.add(int64(took))
		}
	}
	expect("at first", maxLead)
	add(5, 100*time.Microsecond)
	expect("after quick wakings", 200_000)
	add(3, time.Second)
	expect("after a few slow ones", 200_000)
	add(wakeSamples, time.Second)
	expect("when all are slow", maxLead)
	add(wakeSamples, 30*time.Microsecond)
	expect("when they are quick again", 60_000)
}

func TestSleepUntilIsNeverEarlyAndLosesNoWorker(t *testing.T) {
	for _, o := range []Options{{Workers: 1}, {Workers: 2}, {Workers: 2, Spin: -1}, {Workers: 2, Spin: quotaSpin}, {Workers: 8}} {
		p := newPool(t, o)
		g := meeting(t, o.Workers, func(int) {})
		for _, pause := range []int64{3_000_000, -1_000_000, 0, 10_000, 300_000, 1_500_000, 3_000_000} {
			deadline := Now() + pause
			p.SleepUntil(deadline)
			if early := deadline - Now(); early > 0 {
				t.Errorf("%+v: a sleep of %d ns ended %d ns early", o, pause, early)
			}
			run(t, p, g, nil) // needs every worker
		}
		p.Close()
		p.SleepUntil(Now() + 2_000_000)
	}
}

func TestWorkersParkDuringASleepAndSpinAfterIt(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("no worker spins on one core")
	}
	setThreads(t, 2)
	p := newPool(t, Options{Workers: 2, Spin: time.Hour})
	eventually(t, "the worker parks during a sleep", func() (parked bool) {
		var watcher sync.WaitGroup
		watcher.Go(func() {
			time.Sleep(10 * time.Millisecond)
			parked = p.atRest()
		})
		p.SleepUntil(Now() + int64(20*time.Millisecond))
		watcher.Wait()
		return parked
	})
	eventually(t, "the worker spins after it", func() bool { return !p.atRest() && p.waking.Load() == 0 })
}

// A rehearsing pool prefetches its last graph, which is free for other uses meanwhile.
func TestGraphRunsElsewhereDuringARehearsal(t *testing.T) {
	g, rehearsing, other := compile(t, wavefront()), newPool(t, Options{Workers: 2}), newPool(t, Options{Workers: 2})
	spans := make([]Span, g.Len())
	run(t, rehearsing, g, spans)
	deadline := Now() + 20_000_000
	var done sync.WaitGroup
	done.Go(func() { rehearsing.rehearseUntil(deadline) })
	for Now() < deadline {
		run(t, other, g, spans)
		g.Tune(spans)
	}
	done.Wait()
}

func TestSleepUntilAllocatesNothing(t *testing.T) {
	p := newPool(t, Options{Workers: 2})
	g := compile(t, wavefront()).Only(func(task int) bool { return task%2 == 1 })
	if n := testing.AllocsPerRun(20, func() {
		p.SleepUntil(Now() + 2_500_000)
		if err := p.Run(g, nil); err != nil {
			t.Fatal(err)
		}
	}); n != 0 {
		t.Errorf("%v allocations a tick", n)
	}
}
