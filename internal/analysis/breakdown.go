package analysis

import (
	"slices"
	"sort"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// addBreakdown follows a step back from its end: from the span that finished
// last, to the dependency that finished last before it, and so on to the
// start. The gaps between those spans are waiting or overhead. They must have been gathered.
func (g *graph) addBreakdown(b *result.Breakdown, spans []scheduler.Span, start, end int64) {
	current := 0
	for task := range g.tasks {
		if t := &g.tasks[task]; t.end > spans[current].End || t.end == spans[current].End && t.last >= 0 && t.last < current {
			current = t.last
		}
	}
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
	first := 0 // the latest gap that starts before the span ends; mostly that of the span before
	for at := range spans {
		s := &spans[at]
		if first < len(gaps) && gaps[first].Start >= s.End || first > 0 && gaps[first-1].Start < s.End {
			first = sort.Search(len(gaps), func(i int) bool { return gaps[i].Start < s.End })
		}
		for i := first; i < len(gaps) && gaps[i].End > s.Start; i++ {
			if gap := &gaps[i]; gap.Worker == s.Worker {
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
		if i := g.tasks[task].last; i >= 0 && (latest < 0 || spans[i].End > spans[latest].End) {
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
		if span := g.tasks[task].longest; span >= 0 {
			note(task, path-g.finish[task]-rest)
			rest += length(spans[span])
		}
		for _, other := range g.before[task] {
			after[other] = max(after[other], rest)
		}
	}
}
