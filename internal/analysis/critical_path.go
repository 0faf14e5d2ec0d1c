package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/scheduler"
)

// graph is the order among the tasks or parts of one phase.
type graph struct {
	// before holds, by task, all that must finish first; declared leaves out
	// what only an exclusive resource puts there.
	before, declared [][]int
	order            []int // each task after those before it

	// Scratch for one step, by task.
	tasks  []taskSpans
	finish []int64 // when it could end, with unlimited workers
	via    []int   // the task that holds it up longest, or -1

	gaps []scheduler.Span // scratch: where a span of the breakdown could have started, and had not
}

// taskSpans sums up the spans of one task in a step.
type taskSpans struct {
	longest, last int   // the places of its longest span and its last to end, or -1
	length, end   int64 // of those two
	time          int64 // in all its spans
	passes        int   // the spans of its first chunk
}

func newGraphs(l *timing.Layout) (graphs [timing.Phases]*graph) {
	for phase := timing.Restore; phase < timing.Phases; phase++ {
		n := l.Width(phase)
		g := &graph{before: make([][]int, n), tasks: make([]taskSpans, n), finish: make([]int64, n), via: make([]int, n)}
		g.declared = make([][]int, n)
		for _, e := range l.Edges[phase] {
			if e.Exclusive == "" {
				g.declared[e.To] = append(g.declared[e.To], e.From)
			}
			g.before[e.To] = append(g.before[e.To], e.From)
		}
		if phase == timing.Restore {
			for part := range l.Parts { // the fix-up waits for every part
				g.before[n-1] = append(g.before[n-1], part)
			}
			g.declared[n-1] = g.before[n-1]
		}
		order.DepthFirst(g.before, func([]int) {}, func(task int) { g.order = append(g.order, task) })
		graphs[phase] = g
	}
	return graphs
}

// gather sums up a step's spans by task, in the one pass that most figures need.
func (g *graph) gather(spans []scheduler.Span) {
	tasks := g.tasks
	for task := range tasks {
		t := &tasks[task]
		t.longest, t.last, t.length, t.end, t.time, t.passes = -1, -1, math.MinInt64, math.MinInt64, 0, 0
	}
	for i := range spans {
		s := &spans[i]
		t, length := &tasks[s.Task], s.End-s.Start
		// Which span is longer is a toss-up, so these are written to need no branch.
		longest, last := t.longest, t.last
		if length > t.length {
			longest = i
		}
		if s.End > t.end {
			last = i
		}
		t.longest, t.last, t.length, t.end, t.time = longest, last, max(t.length, length), max(t.end, s.End), t.time+length
		if s.Chunk == 0 {
			t.passes++
		}
	}
}

// criticalPath returns the length of the longest chain of spans in one step,
// which no number of workers could shorten, and calls mark with the place of
// each span on it. A split task counts with its longest chunk.
func (g *graph) criticalPath(spans []scheduler.Span, mark func(span int)) int64 {
	g.gather(spans)
	return g.gatheredPath(spans, mark)
}

// gatheredPath is criticalPath for the spans that were last gathered.
func (g *graph) gatheredPath(spans []scheduler.Span, mark func(span int)) int64 {
	if len(spans) == 1 {
		mark(0)
		return length(spans[0])
	}
	last := g.order[0]
	for _, task := range g.order {
		finish, via := int64(0), -1
		for _, other := range g.before[task] {
			if g.finish[other] > finish {
				finish, via = g.finish[other], other
			}
		}
		if t := &g.tasks[task]; t.longest >= 0 {
			finish += t.length
		}
		g.finish[task], g.via[task] = finish, via
		if finish > g.finish[last] {
			last = task
		}
	}
	for task := last; task >= 0; task = g.via[task] {
		if i := g.tasks[task].longest; i >= 0 {
			mark(i)
		}
	}
	return g.finish[last]
}

// ownJobs reports whether a program ran its tasks itself. Much of a step may then lie
// outside them, and no number of threads would shorten that.
func ownJobs(l *timing.Layout) bool { return slices.Contains(l.Abilities, engine.OwnJobs) }

// outsideSpans returns the time from start to end in which no span ran. It sorts spans.
func outsideSpans(spans []scheduler.Span, start, end int64) (outside int64) {
	slices.SortFunc(spans, func(a, b scheduler.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range spans {
		outside, start = outside+max(0, s.Start-start), max(start, s.End)
	}
	return outside + max(0, end-start)
}

func length(s scheduler.Span) int64 { return s.End - s.Start }
