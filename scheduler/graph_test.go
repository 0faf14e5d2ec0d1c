package scheduler

import (
	"slices"
	"strings"
	"testing"
)

func task(name string, after ...string) Task { return Task{Name: name, After: after, Run: nothing} }

func holding(t Task, resources ...string) Task { t.Exclusive = resources; return t }
func urgent(t Task, priority int) Task         { t.Priority = priority; return t }
func split(t Task, chunks int) Task            { t.Chunks = chunks; return t }

func TestCompileErrors(t *testing.T) {
	for want, tasks := range map[string][]Task{
		`cycle, "b" after "c" after "d" after "b":`:     {task("a", "b"), task("b", "e", "c"), task("c", "d"), task("d", "b"), task("e")},
		`cycle, "a" after "a":`:                         {task("a", "a")},
		`task "a" runs after unknown task "z":`:         {task("a", "z")},
		`"a" is declared twice, at indexes 0 and 2:`:    {task("a"), task("b"), task("a")},
		`task at index 1 has no name:`:                  {task("a"), task("")},
		`task "a" has no Run function:`:                 {{Name: "a"}},
		`task "a" has -1 chunks: want 0 to 32767`:       {split(task("a"), -1)},
		`task "a" has 32768 chunks`:                     {split(task("a"), 32768)},
		`"a" has an exclusive resource with no name`:    {holding(task("a"), "")},
		`65537 tasks and chunks, over the limit of 655`: {split(task("a"), 32767), split(task("b"), 32767), split(task("c"), 3)},
	} {
		if _, err := Compile(tasks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestEdges(t *testing.T) {
	g := compile(t, []Task{
		holding(task("a", "c", "b", "b"), "rng"),
		holding(task("b"), "rng", "rng", "log"),
		holding(task("c"), "log", "rng"),
		task("d", "a"),
	})
	for _, c := range []struct {
		keep []int
		want []Edge
	}{
		{[]int{0, 1, 2, 3}, []Edge{{1, 0, ""}, {2, 0, ""}, {2, 1, "log"}, {2, 1, "rng"}, {0, 3, ""}}},
		{[]int{1, 3}, []Edge{{1, 3, ""}}},
		{[]int{2, 3}, []Edge{{2, 3, ""}}},
		{nil, nil},
	} {
		only := g.Only(func(i int) bool { return slices.Contains(c.keep, i) })
		if got := only.Edges(); !slices.Equal(got, c.want) || only.Len() != len(c.keep) {
			t.Errorf("keeping %v: got %d spans and edges %v, want %v", c.keep, only.Len(), got, c.want)
		}
	}

	g = compile(t, []Task{holding(task("a"), "rng"), holding(task("b"), "rng"), task("c", "b")})
	if got, want := g.Only(func(i int) bool { return i != 1 }).Edges(), []Edge{{0, 2, "rng"}}; !slices.Equal(got, want) {
		t.Errorf("through a dropped exclusive task: got %v, want %v", got, want)
	}
}

// startOrder runs tasks on one worker, after tuning with a cost in µs for
// each, and returns their names as they started.
func startOrder(t *testing.T, tasks []Task, costs ...int64) string {
	var order string
	for i := range tasks {
		tasks[i].Run = func(_, _ int) { order += tasks[i].Name }
	}
	g, p := compile(t, tasks), newPool(t, Options{Workers: 1})
	run(t, p, g, nil)
	var spans []Span
	for i, cost := range costs {
		spans = append(spans, Span{Task: int32(i), End: cost * 1000})
	}
	g.Tune(spans)
	order = ""
	run(t, p, g, nil)
	return order
}

func TestStartOrder(t *testing.T) {
	for _, c := range []struct {
		name  string
		tasks []Task
		costs []int64
		want  string
	}{
		{"priority", []Task{urgent(task("a"), -1), task("b"), urgent(task("c"), 9)}, nil, "cba"},
		{"priority beats an inline successor", []Task{urgent(task("a"), 2), task("b", "a"), urgent(task("c"), 1)}, nil, "acb"},
		{"priority beats cost", []Task{task("a"), urgent(task("b"), 1)}, []int64{900, 10}, "ba"},
		{"longest path", []Task{task("a"), task("b"), task("c", "b"), task("d")}, []int64{50, 10, 90, 70}, "bcda"},
		{"longest path beats an inline successor", []Task{task("a"), task("b", "a"), task("c")}, []int64{90, 10, 50}, "acb"},
		{"exclusive order beats all", []Task{holding(task("a"), "r"), urgent(holding(task("b"), "r"), 9)}, []int64{1, 900}, "ab"},
		{"exclusive order follows After", []Task{task("a", "c", "b"), holding(task("b"), "r"), holding(task("c"), "r")}, nil, "cba"},
	} {
		if got := startOrder(t, c.tasks, c.costs...); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestTuneFollowsChangingCosts(t *testing.T) {
	g := compile(t, []Task{task("a"), task("b")})
	first := func(a, b int64) int {
		g.Tune([]Span{{Task: 0, End: a}, {Task: 1, End: b}, {Task: -1, End: 5}, {Task: 2, End: 5}})
		return g.ranked[0]
	}
	if first(10_000, 20_000) != 1 {
		t.Error("the first measurement was not taken as it is")
	}
	if first(30_000, 20_000) != 1 {
		t.Error("one outlier changed the order")
	}
	for range 10 {
		first(30_000, 20_000)
	}
	if first(30_000, 20_000) != 0 {
		t.Error("a lasting change left the order as it was")
	}
}

func TestWorkerPrefersFamiliarCallsAmongTies(t *testing.T) {
	g := compile(t, []Task{split(task("a"), 4), urgent(task("b"), -1)})
	var h history
	h.note(g, 1, 2)
	h.note(g, 1, 4)
	for set, want := range map[uint64]int{0b11111: 2, 0b11011: 0, 0b10000: 4} {
		if got := h.choose(g, 0, set); got != want {
			t.Errorf("of %05b: chose %d, want %d", set, got, want)
		}
	}
}
