package analysis

import (
	"testing"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

func TestWaitsAreTakenOutAndTheTasksScheduledAgain(t *testing.T) {
	const ms, save = 1_000_000, 500_000
	// One worker ran both tasks, of 2 ms and 3 ms, and waited 4 ms in the second.
	tick := func(blocked int64) []timing.Tick {
		return []timing.Tick{{
			Steps: []timing.Step{{Phase: timing.Render, End: 9 * ms, SpanEnd: 2}, {Phase: timing.Save, End: 10*ms + save, SpanEnd: 2}},
			Spans: []scheduler.Span{{Task: 0, End: 2 * ms}, {Task: 1, Start: 2 * ms, End: 9 * ms}},
			Waits: []timing.Wait{{At: 5 * ms, ForCore: 4 * ms, Blocked: blocked}, {Worker: 1, At: ms, ForCore: ms}, {At: 10 * ms, ForCore: ms}},
		}}
	}
	for name, c := range map[string]struct {
		second        result.Task
		workers       int
		blocked, want int64
	}{
		"side by side":       {result.Task{}, 2, 0, 3*ms + callOverhead},
		"on one worker":      {result.Task{}, 1, 0, 5*ms + 2*callOverhead},
		"one after another":  {result.Task{After: []string{"a"}}, 2, 0, 5*ms + 2*callOverhead},
		"sharing a resource": {result.Task{Exclusive: []string{"grid"}}, 2, 0, 5*ms + 2*callOverhead},
		"with a sleep":       {result.Task{}, 2, ms, 3*ms + callOverhead},
	} {
		c.second.Name, c.second.When = "b", "every"
		l := &timing.Layout{Tasks: []result.Task{{Name: "a", When: "every", Exclusive: []string{"grid"}}, c.second}, Parts: single.Parts}
		u, err := DigestUndisturbed(write(t, tick(c.blocked)), l, c.workers, 1)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]int64{}
		for _, column := range u.Times() {
			got[column.Name] = column.Values[0]
		}
		if got["tick"] != c.want+save || got["task.a"] != 2*ms || got["task.b"] != 3*ms || got["part.state.save"] != save || !u.Modelled || u.Blocks != (c.blocked > 0) {
			t.Errorf("%s: got %v, modelled %v, blocks %v; want a tick of %d", name, got, u.Modelled, u.Blocks, c.want+save)
		}
	}
}

func TestTasksGetOnlyTheParallelismThatWasSeen(t *testing.T) {
	const us = 1000
	l := &timing.Layout{Tasks: []result.Task{{Name: "a", When: "every"}, {Name: "b", When: "every"}}, Parts: single.Parts}
	// Each task takes 100 µs alone. Beside the first, the second ends at some time.
	for name, c := range map[string]struct {
		sharedOneIn      int
		secondEnds, want int64
	}{
		"free of each other": {4, 100 * us, 100 * us},
		"behind a lock":      {4, 200 * us, 200 * us},
		"partly behind one":  {4, 130 * us, 130 * us},
		"never seen shared":  {1000, 100 * us, 200 * us},
	} {
		var ticks []timing.Tick
		for n := range 40 {
			second := scheduler.Span{Task: 1, Start: 100 * us, End: 200 * us}
			if n%c.sharedOneIn == c.sharedOneIn-2 {
				second = scheduler.Span{Task: 1, Worker: 1, End: c.secondEnds}
			}
			ticks = append(ticks, timing.Tick{
				Steps: []timing.Step{{Phase: timing.Render, Frame: n, End: second.End, SpanEnd: 2}}, Spans: []scheduler.Span{{End: 100 * us}, second},
			})
		}
		path := write(t, ticks)
		sharing, err := SharingCost(path, l, 2)
		if err != nil {
			t.Fatal(err)
		}
		u, err := DigestUndisturbed(path, l, 2, sharing)
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Summarize(u.Times()[0].Values); got.P50 < c.want-us || got.Max > c.want+us {
			t.Errorf("%s: the ticks are %+v, want %d", name, got, c.want)
		}
	}
}
