package analysis

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// addBreakdown follows a step back from its end: from the span that finished
// last, to the dependency that finished last before it, and so on to the
// start. The gaps between those spans are waiting or overhead.
func (g *graph) addBreakdown(b *result.Breakdown, spans []scheduler.Span, start, end int64) {
	greatestByTask(g.last, spans, func(s scheduler.Span) int64 { return s.End })
	current := slices.Index(spans, slices.MaxFunc(spans, func(a, b scheduler.Span) int { return cmp.Compare(a.End, b.End) }))
	b.Overhead += end - spans[current].End
	g.gaps = g.gaps[:0]
	for current >= 0 {
		s := spans[current]
		ready, free := start, start // when its dependencies had ended, and when its resources were free too
		current = g.latest(spans, g.declared[s.Task])
		if current >= 0 {
			ready = spans[current].End
		}
		if other := g.latest(spans, g.before[s.Task]); other >= 0 {
			free = spans[other].End
		}
		if free < s.Start {
			g.gaps = append(g.gaps, scheduler.Span{Worker: s.Worker, Start: free, End: s.Start})
		}
		b.Work += length(s)
		b.ExclusiveWait += free - ready
		b.Overhead += s.Start - free
	}
	busy := busyDuring(g.gaps, spans)
	b.WorkerWait += busy
	b.Overhead -= busy
}

// busyDuring returns how much of the gaps their own workers spent on spans. The
// gaps do not overlap, and the latest comes first.
func busyDuring(gaps, spans []scheduler.Span) (busy int64) {
	for _, s := range spans {
		first := sort.Search(len(gaps), func(i int) bool { return gaps[i].Start < s.End })
		for _, gap := range gaps[first:] {
			if gap.End <= s.Start {
				break
			}
			if gap.Worker == s.Worker {
				busy += min(s.End, gap.End) - max(s.Start, gap.Start)
			}
		}
	}
	return busy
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
	for _, task := range slices.Backward(g.order) {
		rest := after[task]
		if span := g.longest[task]; span >= 0 {
			note(task, path-g.finish[task]-rest)
			rest += length(spans[span])
		}
		for _, other := range g.before[task] {
			after[other] = max(after[other], rest)
		}
	}
}
