package analysis

import (
	"cmp"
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
	longest []int   // its longest span, or -1
	last    []int   // its last span to end, or -1
	finish  []int64 // when it could end, with unlimited workers
	via     []int   // the task that holds it up longest, or -1

	gaps []scheduler.Span // scratch: where a span of the breakdown could have started, and had not
}

func newGraphs(l *timing.Layout) (graphs [timing.Phases]*graph) {
	for phase := timing.Restore; phase < timing.Phases; phase++ {
		n := l.Width(phase)
		g := &graph{before: make([][]int, n), longest: make([]int, n), finish: make([]int64, n), via: make([]int, n)}
		g.declared, g.last = make([][]int, n), make([]int, n)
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

// criticalPath returns the length of the longest chain of spans in one step,
// which no number of workers could shorten, and calls mark with the place of
// each span on it. A split task counts with its longest chunk.
func (g *graph) criticalPath(spans []scheduler.Span, mark func(span int)) int64 {
	if len(spans) == 1 {
		mark(0)
		return length(spans[0])
	}
	greatestByTask(g.longest, spans, length)
	last := g.order[0]
	for _, task := range g.order {
		g.finish[task], g.via[task] = 0, -1
		for _, other := range g.before[task] {
			if g.finish[other] > g.finish[task] {
				g.finish[task], g.via[task] = g.finish[other], other
			}
		}
		if i := g.longest[task]; i >= 0 {
			g.finish[task] += length(spans[i])
		}
		if g.finish[task] > g.finish[last] {
			last = task
		}
	}
	for task := last; task >= 0; task = g.via[task] {
		if i := g.longest[task]; i >= 0 {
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

// greatestByTask sets best to the place of each task's greatest span, or to -1.
func greatestByTask(best []int, spans []scheduler.Span, measure func(scheduler.Span) int64) {
	for task := range best {
		best[task] = -1
	}
	for i, s := range spans {
		if old := best[s.Task]; old < 0 || measure(s) > measure(spans[old]) {
			best[s.Task] = i
		}
	}
}

func length(s scheduler.Span) int64 { return s.End - s.Start }
