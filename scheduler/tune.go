package scheduler

import (
	"cmp"
	"slices"
	"sort"
)

// Two tasks of one priority tie when their remaining paths differ by less than
// tieFloor, or than the first one's cost over tieShare. That close, warm caches
// are worth more than the order.
const (
	tieFloor = 1000 // ns
	tieShare = 8
)

// smoothing is how many measurements a cost is averaged over, roughly.
const smoothing = 4

// Tune folds measured costs into the graph, so that among ready tasks of equal
// Priority the one with the longest remaining path starts first. The spans may
// come from several runs, or from a graph related by [Graph.Only].
//
// Call it between runs. It allocates nothing and never changes the order of
// exclusive tasks.
func (g *Graph) Tune(spans []Span) {
	for _, s := range spans {
		if s.Task >= 0 && int(s.Task) < len(g.nodes) && s.End > s.Start {
			n := &g.nodes[s.Task]
			n.sum += s.End - s.Start
			n.count++
		}
	}
	for i := range g.nodes {
		n := &g.nodes[i]
		if n.count == 0 {
			continue
		}
		if mean := n.sum / n.count; n.cost == 0 {
			n.cost = mean
		} else {
			n.cost += (mean - n.cost) / smoothing
		}
		n.sum, n.count = 0, 0
	}
	g.rank()
}

// rank sorts the calls by urgency. It writes only the entries that change,
// which leaves the rest in the other workers' caches.
func (g *Graph) rank() {
	for _, i := range slices.Backward(g.order) {
		n := &g.nodes[i]
		var rest int64
		for _, s := range n.out.to {
			if s.chunks > 0 {
				rest = max(rest, g.nodes[s.task].path)
			}
		}
		rounds := (n.chunks + g.workers - 1) / g.workers
		n.path = rest + max(n.cost, 1)*int64(rounds)
	}
	slices.SortFunc(g.ranked, func(i, j int) int {
		a, b := &g.nodes[i], &g.nodes[j]
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(b.path, a.path), i-j)
	})

	var rank int32
	for _, i := range g.ranked {
		if g.first[i] != rank {
			g.first[i] = rank
		}
		rank += int32(g.nodes[i].chunks)
	}
	for at, i := range g.ranked {
		n, tieEnd, then := &g.nodes[i], g.tieEnd(at), int32(noCall)
		if to := n.out.to; len(to) == 1 && to[0].need == 1 && to[0].chunks == 1 {
			then = g.first[to[0].task]
		}
		for chunk := range n.chunks {
			rank, span := int(g.first[i])+chunk, int32(n.span+chunk)
			if c := &g.calls[rank]; c.run == nil || c.span != span || c.then != then {
				*c = call{run: n.run, out: n.out, task: int32(i), span: span, then: then, chunk: int16(chunk)}
			}
			if g.ties[rank].Load() != tieEnd {
				g.ties[rank].Store(tieEnd)
			}
		}
	}
}

// tieEnd returns the first rank that does not tie with task ranked[at].
func (g *Graph) tieEnd(at int) int32 {
	n, rest := &g.nodes[g.ranked[at]], g.ranked[at+1:]
	shortest := n.path - max(tieFloor, n.cost/tieShare)
	k := sort.Search(len(rest), func(k int) bool {
		other := &g.nodes[rest[k]]
		return other.priority != n.priority || other.path <= shortest
	})
	if k == len(rest) {
		return int32(len(g.calls))
	}
	return g.first[rest[k]]
}
