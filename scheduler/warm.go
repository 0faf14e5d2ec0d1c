package scheduler

import "reflect"

// A core that has slept comes back with cold caches, which makes the scheduler's
// own work several times slower. So while SleepUntil waits, the pool rehearses: it
// runs a small graph of its own, whose tasks read the tables of the caller's.

// maxPrefetched is the most tasks, and calls, that a rehearsal reads. More would
// not stay in the nearest cache.
const maxPrefetched = 256

// coldRehearsal is about how long the first rehearsal takes, in nanoseconds.
const coldRehearsal = 20_000

// rehearseUntil rehearses for as long as there is ample time. Once is not enough,
// as whatever shares the core soon takes the caches back.
func (p *Pool) rehearseUntil(deadline int64) {
	if g := p.graph.Load(); g != p.rehearsal {
		p.expected = g
	}
	for start, took := Now(), int64(coldRehearsal); start+2*took < deadline; start += took {
		if p.Run(p.rehearsal, nil) != nil {
			return // the caller's own Run will report it
		}
		took = Now() - start
	}
}

// newRehearsal returns a graph of a few microseconds, whose forks and joins take
// the workers through the code of a shared run.
func (p *Pool) newRehearsal() *Graph {
	busy := func(_, _ int) { spinUntil(Now() + 2*tinyCall) }
	read := func(worker, chunk int) {
		p.expected.prefetch()
		busy(worker, chunk)
	}
	nodes, order := []node{{chunks: p.cores, run: read}}, []int{0}
	for _, after := range [][]int{{}, {0}, {0, 1}, {1, 2}, {2, 3}} {
		n, task := node{chunks: 1, run: busy}, len(nodes)
		for _, from := range after {
			n.in = append(n.in, Edge{From: from, To: task})
		}
		nodes, order = append(nodes, n), append(order, task)
	}
	return link(nodes, order)
}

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
