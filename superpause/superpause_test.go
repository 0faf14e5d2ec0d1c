package superpause_test

import (
	"context"
	"errors"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause"
)

var sink uint64

//go:noinline
func churn(rounds int) {
	x := sink
	for range rounds {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	sink = x + 1
}

//go:noinline
func physics() { churn(100_000) }

//go:noinline
func explode() { churn(3_000_000) }

//go:noinline
func slowRewind() error { churn(3_000_000); return nil }

//go:noinline
func nap() { time.Sleep(20 * time.Millisecond) }

func loop(t *testing.T, o superpause.Options, rewind func() error, work ...func()) *superpause.Capture {
	t.Helper()
	c, err := superpause.Loop(t.Context(), superpause.Target{Rewind: rewind, Run: func() error {
		for _, do := range work {
			do()
		}
		return nil
	}}, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestBlameNamesTheSpikeAndNotTheRewind(t *testing.T) {
	o := superpause.Options{Duration: time.Second}
	slow := loop(t, o, slowRewind, physics, explode)
	culprit, err := superpause.Blame(slow, loop(t, o, nil, physics))
	if err != nil || !strings.HasSuffix(culprit.Function, ".explode") || !strings.HasSuffix(culprit.File, "superpause_test.go") {
		t.Errorf("got %+v, %v", culprit, err)
	}
	p, err := profile.ParseData(slow.Profile)
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return strings.HasSuffix(f.Name, ".slowRewind") }) {
		t.Error("the rewind is in the profile")
	}
}

func TestBlameNamesASleep(t *testing.T) {
	o := superpause.Options{Duration: 500 * time.Millisecond, Wall: true}
	slow := loop(t, o, nil, physics, nap)
	if culprit, err := superpause.Blame(slow, loop(t, o, nil, physics)); err != nil || !strings.HasSuffix(culprit.Function, ".nap") {
		t.Errorf("got %+v, %v", culprit, err)
	}
	if _, err := superpause.Blame(slow, loop(t, superpause.Options{Duration: 1}, nil)); err == nil {
		t.Error("a wall profile was compared with a CPU profile")
	}
}

var snapshot []byte //nolint:unused // the store is what makes the allocation escape

//go:noinline
func takeSnapshots() {
	for range 8 {
		snapshot = make([]byte, 1<<20)
	}
}

func TestAHeapProfileHasEveryByteOfAnIteration(t *testing.T) {
	rewind := func() error { takeSnapshots(); return nil }
	for _, d := range []time.Duration{1, 50 * time.Millisecond} {
		culprit, err := superpause.Blame(loop(t, superpause.Options{Duration: d, Profiler: superpause.Heap}, rewind, takeSnapshots), nil)
		if mebibytes := float64(culprit.Excess) / (1 << 20); err != nil || !strings.HasSuffix(culprit.Function, ".takeSnapshots") || mebibytes < 7.9 || mebibytes > 8.1 {
			t.Errorf("%s allocates %.2f MiB, want takeSnapshots and 8: %v", culprit.Function, mebibytes, err)
		}
	}
}

func TestTheShortestWallLoopWorks(t *testing.T) {
	if c := loop(t, superpause.Options{Duration: 1, Wall: true}, nil); len(c.Times) == 0 || len(c.Profile) == 0 {
		t.Errorf("got %+v", c)
	}
}

func TestATickThatDoesNotRepeat(t *testing.T) {
	var state uint64
	_, err := superpause.Loop(t.Context(), superpause.Target{
		Run:      func() error { state++; return nil },
		Checksum: func() (uint64, error) { return state, nil },
	}, superpause.Options{Duration: time.Minute})
	if !errors.Is(err, superpause.ErrNotRepeatable) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicFreesTheProfiler(t *testing.T) {
	func() {
		defer func() { _ = recover() }()
		loop(t, superpause.Options{}, nil, func() { panic("boom") })
	}()
	if err := pprof.StartCPUProfile(new(strings.Builder)); err != nil {
		t.Fatal(err)
	}
	pprof.StopCPUProfile()
}

func TestHoldRunsUntilStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var rewinds, runs int
	err := superpause.Hold(ctx, superpause.Target{
		Rewind: func() error { rewinds++; return nil },
		Run: func() error {
			if runs++; runs == 50 {
				stop()
			}
			return nil
		},
	})
	if err != nil || runs != 50 || rewinds != 50 {
		t.Errorf("%d runs, %d rewinds, %v", runs, rewinds, err)
	}
}
