package engine

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// observed runs one tick of one pass.
func observed(t *testing.T, step func(*game.Frame)) ([]result.Observation, int) {
	spec, l := stateless(), forced(1, 0)
	spec.Step = step
	e := start(t, spec, l, 1)
	_, err := e.Run(l.Cursor().Next())
	must(t, err)
	return e.Observations()
}

func TestEveryPassObservesOnceOnAnyWorker(t *testing.T) {
	number := func(name string) func(*game.Frame) {
		return func(f *game.Frame) { f.Observe(name, float64(f.Number())) }
	}
	tasks := []game.Task{{Name: "draw", When: game.RenderOnly, Run: number("render")}, {Name: "sound", When: game.OnConfirm, Run: number("confirm")}}
	for i := range 8 {
		tasks = append(tasks, game.Task{Name: strconv.Itoa(i), Run: number("every")})
	}
	// The passes are 0, 0 1, 0 1 2 and 1 2 3, which confirm frames 0 and 1.
	want := []result.Observation{
		{Name: "confirm", Count: 2, Total: 1, Mean: 0.5, Max: 1},
		{Name: "every", Count: 8 * 9, Total: 8 * 10, Mean: 10.0 / 9, Max: 3},
		{Name: "render", Count: 4, Total: 6, Mean: 1.5, Max: 3},
	}
	for _, c := range []struct{ workers, loops int }{{1, 0}, {4, 0}, {4, 3}} {
		l := forced(4, 2)
		e, plans := start(t, stateless(tasks...), l, c.workers), l.Cursor()
		for range l.Ticks {
			p := plans.Next()
			must(t, e.PrepareRewind(p))
			for loop := range c.loops + 1 {
				if loop > 0 {
					must(t, e.Rewind(p))
				}
				_, err := e.Run(p)
				must(t, err)
			}
		}
		e.Park()
		if got, dropped := e.Observations(); !slices.Equal(got, want) || dropped != 0 {
			t.Errorf("%+v: got %+v and %d dropped, want %+v", c, got, dropped, want)
		}
	}
}

func TestOddObservationsFitInJSON(t *testing.T) {
	got, _ := observed(t, func(f *game.Frame) {
		for _, v := range []float64{math.NaN(), -3, math.Inf(1), math.Inf(-1), math.MaxFloat64, math.MaxFloat64, -1} {
			f.Observe("mixed", v)
		}
		f.Observe("none", math.NaN())
		for _, name := range []string{"", "\xfe", "\xff", "a" + strings.Repeat("é", 1000)} {
			f.Observe(name, 0)
		}
	})
	want := []result.Observation{
		{Name: "(unnamed)", Count: 1},
		{Name: "a" + strings.Repeat("é", 99) + "…", Count: 1},
		{Name: "mixed", Count: 2, Total: -4, Mean: -2, Min: -3, Max: -1, Ignored: 5},
		{Name: "none", Ignored: 1},
		{Name: "\ufffd", Count: 2},
	}
	if _, err := json.Marshal(got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

func TestNamesBeyondTheLimitAreDropped(t *testing.T) {
	got, dropped := observed(t, func(f *game.Frame) {
		for range 2 {
			for i := range MaxObservations + 10 {
				f.Observe(strconv.Itoa(1000+i), float64(i))
			}
		}
	})
	if len(got) != MaxObservations || dropped != 20 {
		t.Fatalf("%d names, and %d values dropped", len(got), dropped)
	}
	for i, o := range got {
		if o.Count != 2 || o.Mean != float64(i) {
			t.Errorf("got %+v in place %d", o, i)
		}
	}
}

func TestNamesAtOneAddressStayApart(t *testing.T) {
	long := "hits and misses"
	got, _ := observed(t, func(f *game.Frame) {
		f.Observe(long, 1)
		f.Observe(long[:4], 2)
	})
	if len(got) != 2 || got[0].Total != 2 || got[1].Total != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestObservingAllocatesNothing(t *testing.T) {
	var names []string
	for i := range 2 * MaxObservations {
		names = append(names, strconv.Itoa(i))
	}
	observed(t, func(f *game.Frame) {
		next := 0
		if n := testing.AllocsPerRun(1, func() {
			for _, name := range names[:next] { // the first call only warms up
				f.Observe(name, 1)
			}
			next = len(names)
		}); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func BenchmarkObserve(b *testing.B) {
	names := [...]string{"particle cache hits", "objects built", "objects reused", "contacts"}
	measure := func(f *game.Frame) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				f.Observe(names[i%len(names)], float64(i&1))
			}
		}
	}
	b.Run("empty-hook", measure((&game.Pass{Observe: func(string, float64) {}}).Frame()))
	b.Run("engine", measure(start(b, stateless(), forced(1, 0), 1).workers[0].frame))
}
