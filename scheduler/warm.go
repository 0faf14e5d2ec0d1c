package scheduler

import "reflect"

// A core that has slept comes back with cold caches, which makes the scheduler's
// own work several times slower. SleepUntil warms them while it waits.

// maxPrefetched is the most tasks, and calls, that are prefetched. More would not
// stay in the cache, and might take until after the deadline.
const maxPrefetched = 1024

// rehearsalTime is ample for a rehearsal on cold caches, in nanoseconds.
const rehearsalTime = 40_000

// prefetch reads the tables that a run of the graph needs; g may be nil. The graph
// may meanwhile be tuned, or run on another pool. That is harmless, as this follows
// only pointers that never change, and the sum serves only to keep the reads.
//
//go:norace
//go:noinline
func (g *Graph) prefetch() (sum int32) {
	if g == nil {
		return 0
	}
	for rank := range min(len(g.calls), maxPrefetched) {
		sum += g.calls[rank].task + g.ties[rank].Load()
	}
	for _, task := range g.order[:min(len(g.order), maxPrefetched)] {
		n := &g.nodes[task]
		closure := int32(reflect.ValueOf(n.run).Pointer())
		sum += g.first[task] + g.gates[task].arrived + n.out.to[0].need + closure
	}
	return sum
}

// newRehearsal returns a graph of a few microseconds, whose forks and joins take
// the workers through the code of a shared run.
func newRehearsal() *Graph {
	after := [][]int{{}, {}, {}, {0, 1}, {0, 1, 2}, {2, 3}, {3, 4}}
	nodes, order := make([]node, len(after)), make([]int, len(after))
	for i := range nodes {
		order[i] = i
		nodes[i] = node{chunks: 1, run: func(_, _ int) { spinUntil(Now() + 2*tinyCall) }}
		for _, from := range after[i] {
			nodes[i].in = append(nodes[i].in, Edge{From: from, To: i})
		}
	}
	return link(nodes, order)
}
