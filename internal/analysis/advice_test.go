package analysis

import (
	"testing"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const µs = 1000

// On two workers: first, then left and right, which share a resource, and other,
// which keeps a worker from them. last follows right.
func TestBreakdownSlackAndAdvice(t *testing.T) {
	task := func(name string, after []string, exclusive ...string) result.Task {
		return result.Task{Name: name, When: "every", Chunks: 1, After: after, Exclusive: exclusive}
	}
	l := &timing.Layout{Parts: []result.Part{{Name: "state"}}, Tasks: []result.Task{
		task("first", nil), task("left", []string{"first"}, "world"), task("right", []string{"first"}, "world"),
		task("last", []string{"right"}), task("other", nil),
	}}
	l.Edges[timing.Render] = []scheduler.Edge{{From: 0, To: 1}, {From: 0, To: 2}, {From: 1, To: 2, Exclusive: "world"}, {From: 2, To: 3}}
	path := write(t, []timing.Tick{{
		Steps: []timing.Step{{Phase: timing.Render, End: 1000 * µs, SpanEnd: 5}},
		Spans: []scheduler.Span{
			{Task: 0, Start: 5 * µs, End: 100 * µs}, {Task: 1, Start: 100 * µs, End: 400 * µs},
			{Task: 2, Worker: 1, Start: 450 * µs, End: 850 * µs}, {Task: 3, Worker: 1, Start: 850 * µs, End: 995 * µs},
			{Task: 4, Worker: 1, Start: 390 * µs, End: 450 * µs},
		},
	}})
	run, err := Digest(path, l)
	if err != nil {
		t.Fatal(err)
	}
	res := result.Result{Settings: result.Settings{Workers: 2}, Machine: result.Machine{Cores: 2}}
	run.Summarize(&res)
	if want := (result.Breakdown{Work: 640 * µs, WorkerWait: 50 * µs, ExclusiveWait: 300 * µs, Overhead: 10 * µs}); res.Breakdown != want {
		t.Errorf("breakdown %+v, want %+v", res.Breakdown, want)
	}
	if err := Advise(path, l, &res); err != nil {
		t.Fatal(err)
	}
	if left, other := res.Tasks[1].Slack, res.Tasks[4].Slack; left != 0 || other != 880*µs {
		t.Errorf("slacks %d and %d", left, other)
	}
	// The chain is 940 µs, and 640 without the resource.
	near := func(got, want int64) bool { return got > want*99/100 && got < want*101/100 }
	if best := res.Advice[0]; best.Resource != "world" || !near(best.Tick, 1000*µs*640/940) || len(res.Advice) != 5 {
		t.Errorf("advice %+v", res.Advice)
	}
	if second := res.Advice[1]; second.Change != "twice-as-fast" || second.Task != "right" {
		t.Errorf("advice %+v", res.Advice)
	}
	if one, many := res.Scaling[0].Tick, res.Scaling[15].Tick; !near(one, 1000*µs*1000/940) || !near(many, 1000*µs) {
		t.Errorf("scaling %+v", res.Scaling)
	}
}

// A program works alone for 600 µs, and then runs two tasks side by side for 400 µs.
func TestAProgramsWorkOutsideItsTasksIsNeverShortened(t *testing.T) {
	l := &timing.Layout{Abilities: []string{engine.OwnJobs}, Parts: []result.Part{{Name: "state"}}, Tasks: []result.Task{
		{Name: "cloth", When: "every", Chunks: 1}, {Name: "ai", When: "every", Chunks: 1},
	}}
	path := write(t, []timing.Tick{{
		Steps: []timing.Step{{Phase: timing.Render, End: 1000 * µs, SpanEnd: 2}},
		Spans: []scheduler.Span{{Task: 1, Worker: 2, Start: 700 * µs, End: 800 * µs}, {Task: 0, Worker: 1, Start: 600 * µs, End: 1000 * µs}},
	}})
	run, err := Digest(path, l)
	if err != nil {
		t.Fatal(err)
	}
	res := result.Result{Settings: result.Settings{Workers: 1}, Machine: result.Machine{Cores: 8}}
	run.Summarize(&res)
	if err := Advise(path, l, &res); err != nil {
		t.Fatal(err)
	}
	if res.CriticalPath.Max != 1000*µs || res.Threads != 2 || res.Scaling[0].Tick/(10*µs) != 110 {
		t.Errorf("a critical path of %d on %d threads, and scaling %+v", res.CriticalPath.Max, res.Threads, res.Scaling)
	}
	if best := res.Advice[0]; best.Task != "cloth" || best.Tick/(10*µs) != 80 {
		t.Errorf("advice %+v", res.Advice)
	}
}
