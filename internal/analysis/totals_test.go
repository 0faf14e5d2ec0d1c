package analysis

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// splitRun is the log of 400 ticks of about 7 ms, large enough to be read in three pieces.
// Task b has 40 chunks, and c is 5 ms slower in tick 300. A zone first runs in tick 250.
func splitRun(t *testing.T) (string, *timing.Layout) {
	t.Helper()
	l := &timing.Layout{Tasks: []result.Task{{Name: "a"}, {Name: "b"}, {Name: "c"}}, Parts: []result.Part{{Name: "state"}}}
	l.Edges[timing.Resimulate] = []scheduler.Edge{{From: 0, To: 1}, {From: 0, To: 2}}
	random := rand.New(rand.NewPCG(1, 2))
	ticks := make([]timing.Tick, 400)
	for n := range ticks {
		tick, now := &ticks[n], int64(0)
		run := func(task, chunk int, cost int64) {
			end := now + cost + random.Int64N(cost/4)
			tick.Spans, now = append(tick.Spans, scheduler.Span{Task: int32(task), Chunk: int16(chunk), Start: now, End: end}), end+50
		}
		for frame := n; frame < n+7; frame++ {
			run(0, 0, ms/10)
			for chunk := range 40 {
				run(1, chunk, ms/50)
			}
			run(2, 0, ms/50+when(n == 300 && frame == n, 5*ms))
			tick.Steps = append(tick.Steps, timing.Step{Phase: timing.Resimulate, Frame: frame, End: now, SpanEnd: len(tick.Spans)})
		}
		tick.Throttled, tick.PartBytes = when(n == 7, ms/2), []int{n}
		if n >= 250 {
			tick.ZoneTimes = []int64{int64(n)}
		}
	}
	ticks[250].NewZones = []string{"late"}
	return write(t, ticks), l
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestADigestInPiecesIsTheSame(t *testing.T) {
	path, l := splitRun(t)
	if n := len(must(timing.Split(path, 3))); n != 3 {
		t.Fatalf("the log has %d stretches", n)
	}
	var whole, pieced result.Result
	one, three := must(digest(path, l, 1, func(*timing.Tick) {})), must(digest(path, l, 3, func(*timing.Tick) {}))
	one.Summarize(&whole)
	three.Summarize(&pieced)
	if !reflect.DeepEqual(whole, pieced) || !reflect.DeepEqual(one.Steps, three.Steps) {
		t.Errorf("got tasks %+v, want %+v", pieced.Tasks, whole.Tasks)
	}
	if zone := pieced.Columns[len(pieced.Columns)-1]; zone.Name != "zone.late" || !slices.Equal(zone.Values[249:252], []int64{0, 250, 251}) || zone.Values[399] != 399 {
		t.Errorf("the last column is %+v", zone)
	}
}

func TestCompactTimingsGiveTheSameAnswers(t *testing.T) {
	path, l := splitRun(t)
	res, run := &result.Result{Tasks: l.Tasks, Parts: l.Parts}, must(Digest(path, l))
	const exact, rounded = 20, 300
	answers := func() (task string, shares [2][]result.Share) {
		steps, ticks, err := StoredSteps(path, l, 400)
		if err != nil || ticks != 400 || !reflect.DeepEqual(*steps, run.Steps) {
			t.Fatalf("got other steps, of %d ticks: %v", ticks, err)
		}
		c := &Case{Incident: result.Incident{Tick: rounded, Cause: result.CauseCode}, Ordinary: 100}
		if err := NameTasks([]*Case{c}, l, []string{path}); err != nil {
			t.Fatal(err)
		}
		for i, tick := range []int{exact, rounded} {
			shares[i] = must(CriticalShares(res, l, []string{path}, tick, run.Series[tick].CriticalPath))
		}
		return c.Task, shares
	}
	size := must(os.Stat(path)).Size()
	_, before := answers()
	if err := Compact(path, l, []result.Detail{{Tick: exact}}); err != nil {
		t.Fatal(err)
	}
	task, after := answers()
	if now := must(os.Stat(path)).Size(); task != "c" || now > size/20 {
		t.Errorf("task %q is named, from %d bytes of %d", task, now, size)
	}
	slack := 7 * run.Series[rounded].Total / 8000
	near := func(a, b result.Share) bool {
		return a.Name == b.Name && max(a.Value-b.Value, b.Value-a.Value) <= slack
	}
	if len(before[0]) < 2 || !slices.Equal(before[0], after[0]) || !slices.EqualFunc(before[1], after[1], near) {
		t.Errorf("the shares were %v, and are %v", before, after)
	}
}
