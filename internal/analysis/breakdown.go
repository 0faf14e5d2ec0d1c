package analysis

import (
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// addBreakdown follows a step back from its end: from the span that finished
// last, to the dependency that finished last before it, and so on to the
// start. The gaps between those spans are waiting or overhead.
func (g *graph) addBreakdown(b *result.Breakdown, spans []scheduler.Span, start, end int64) {
	current := 0
	if len(spans) > 1 {
		for task := range g.last {
			g.last[task] = -1
		}
		for i, s := range spans {
			if last := g.last[s.Task]; last < 0 || s.End > spans[last].End {
				g.last[s.Task] = i
			}
			if s.End > spans[current].End {
				current = i
			}
		}
	}
	b.Overhead += end - spans[current].End
	for current >= 0 {
		s := spans[current]
		ready, free := start, start // as its dependencies allow, and its resources too
		if current = -1; len(spans) > 1 {
			if current = g.latest(spans, g.declared[s.Task]); current >= 0 {
				ready = spans[current].End
			}
			if other := g.latest(spans, g.before[s.Task]); other >= 0 {
				free = spans[other].End
			}
		}
		var busy int64
		for _, other := range spans {
			if other.Worker == s.Worker {
				busy += max(0, min(other.End, s.Start)-max(other.Start, free))
			}
		}
		b.Work += length(s)
		b.ExclusiveWait += free - ready
		b.WorkerWait += busy
		b.Overhead += s.Start - free - busy
	}
}

// latest returns the place of the last span of any of the tasks, or -1.
func (g *graph) latest(spans []scheduler.Span, tasks []int) int {
	latest := -1
	for _, task := range tasks {
		if i := g.last[task]; i >= 0 && (latest < 0 || spans[i].End > spans[latest].End) {
			latest = i
		}
	}
	return latest
}

// slack calls note with how much longer each task of a step could take before
// it lengthened the critical path.
func (g *graph) slack(spans []scheduler.Span, note func(task int, slack int64)) {
	if len(spans) == 1 {
		note(int(spans[0].Task), 0)
		return
	}
	path := g.criticalPath(spans, func(int) {})
	after := make([]int64, len(g.order)) // the longest chain that follows each task
	for i := len(g.order) - 1; i >= 0; i-- {
		task, rest := g.order[i], after[g.order[i]]
		if span := g.longest[task]; span >= 0 {
			note(task, path-g.finish[task]-rest)
			rest += length(spans[span])
		}
		for _, other := range g.before[task] {
			after[other] = max(after[other], rest)
		}
	}
}
