package scheduler

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync/atomic"
)

// cacheLine is the padding that keeps apart words which different cores
// write. It spans two x86 lines, as those are prefetched in pairs.
const cacheLine = 128

// A Graph is a compiled set of tasks. It can run on any pool, one run at a
// time.
type Graph struct {
	id    uint32
	nodes []node // by task index
	order []int  // the kept tasks, in topological order
	roots *fanout
	gates []gate // by task index, then one for the end of the run
	soloOrder

	// Tune rewrites these. A call's index in calls is its rank: of two ready
	// calls, the lower rank is the more urgent.
	ranked []int
	calls  []call
	first  []int32 // by task index: the rank of chunk 0
	// ties[r] is the first rank that is clearly less urgent than r. It is
	// atomic as a worker that holds no call may read it during Tune.
	ties []atomic.Int32

	_       [cacheLine]byte
	running atomic.Bool
	workers int // of the latest run
	record  soloRecord
	_       [cacheLine]byte
}

// A node is what compiling and tuning know of a task. A dropped task has no
// chunks.
type node struct {
	name     string
	run      func(worker, chunk int)
	priority int
	chunks   int
	in       []Edge
	out      *fanout
	span     int // index of chunk 0's span

	cost       int64 // smoothed ns a chunk; 0 until measured
	path       int64 // ns from this task's start to the end of the graph
	sum, count int64 // Tune's scratch space
}

// A call is one chunk of one task, with all that a worker needs to make it.
type call struct {
	run   func(worker, chunk int)
	out   *fanout
	task  int32
	span  int32
	then  int32 // rank of its only successor if that is one call and waits for no other; else noCall
	chunk int16
}

// A fanout lists the tasks that wait for a call. Calls with the same
// successors share one, so a worker can report a series of them at once.
type fanout struct {
	to      []successor
	sources int // how many calls share it
}

type successor struct {
	task   int32
	need   int32 // calls that it waits for
	chunks int32 // 0 for the end of the run
}

// A gate counts the finished calls that a task waits for. The last to arrive
// clears it, so a run needs no set-up.
type gate struct {
	arrived int32
	_       [60]byte
}

// open counts n more calls and reports whether they were the last of need. It does
// not look first, as that would fetch the line from another core twice.
func (g *gate) open(n, need int32) bool {
	if atomic.AddInt32(&g.arrived, n) != need {
		return false
	}
	g.arrived = 0 // no one else is left to touch it, and a plain store is cheaper
	return true
}

var graphCount atomic.Uint32

// link builds a graph's run-time tables from its nodes' incoming edges.
func link(nodes []node, order []int) *Graph {
	g := &Graph{
		id:      graphCount.Add(1),
		nodes:   nodes,
		order:   order,
		roots:   &fanout{},
		gates:   make([]gate, len(nodes)+1),
		ranked:  slices.Clone(order),
		first:   make([]int32, len(nodes)),
		workers: 1,
	}
	end := len(nodes)
	need := make([]int, end+1)
	next := make([][]int, end)
	calls := 0
	for i := range nodes {
		nodes[i].span = calls
		calls += nodes[i].chunks
		for _, e := range nodes[i].in {
			if n := len(next[e.From]); n == 0 || next[e.From][n-1] != i {
				next[e.From] = append(next[e.From], i)
				need[i] += nodes[e.From].chunks
			}
		}
	}
	for _, i := range order {
		if len(next[i]) == 0 {
			next[i] = []int{end}
			need[end] += nodes[i].chunks
		}
	}

	describe := func(i int) successor {
		s := successor{task: int32(i), need: int32(need[i])}
		if i != end {
			s.chunks = int32(nodes[i].chunks)
		}
		return s
	}
	shared := map[string]*fanout{}
	for _, i := range order {
		if need[i] == 0 {
			g.roots.to = append(g.roots.to, describe(i))
		}
		var key []byte
		for _, s := range next[i] {
			key = binary.AppendUvarint(key, uint64(s))
		}
		out := shared[string(key)]
		if out == nil {
			out = &fanout{}
			for _, s := range next[i] {
				out.to = append(out.to, describe(s))
			}
			shared[string(key)] = out
		}
		out.sources += nodes[i].chunks
		nodes[i].out = out
	}

	g.calls = make([]call, calls)
	g.ties = make([]atomic.Int32, g.words()*wordBits)
	g.rank()
	g.orderForSolo()
	return g
}

// words is how much of a ready set the graph uses.
func (g *Graph) words() int { return (len(g.calls) + wordBits - 1) / wordBits }

// Len returns how many spans a run writes: one for each chunk of each kept
// task.
func (g *Graph) Len() int { return len(g.calls) }

// Edges returns every ordering that the graph enforces, sorted by To, then
// From. A pair with a declared dependency appears once; any other pair appears
// once for each resource that orders it.
func (g *Graph) Edges() []Edge {
	var edges []Edge
	for i := range g.nodes {
		edges = append(edges, g.nodes[i].in...)
	}
	return edges
}

// Only returns the graph of the tasks that keep accepts, which may be none.
// Tasks keep their indexes and their order, even where it ran through a
// dropped task. Such an edge names a resource if one was part of the route.
func (g *Graph) Only(keep func(task int) bool) *Graph {
	nodes := make([]node, len(g.nodes))
	in := make([][]Edge, len(g.nodes)) // from kept tasks, also into dropped ones
	// A dropped task that leads to no kept one orders nothing. Along a chain of
	// those, the edges would pile up for no use.
	kept, needed := make([]bool, len(g.nodes)), make([]bool, len(g.nodes))
	for _, i := range g.order {
		kept[i] = keep(i)
	}
	for _, i := range slices.Backward(g.order) {
		needed[i] = needed[i] || kept[i]
		for _, e := range g.nodes[i].in {
			needed[e.From] = needed[e.From] || needed[i]
		}
	}
	var order []int
	for _, i := range g.order {
		if !needed[i] {
			continue
		}
		for _, e := range g.nodes[i].in {
			if nodes[e.From].chunks > 0 {
				in[i] = append(in[i], e)
				continue
			}
			for _, via := range in[e.From] {
				in[i] = append(in[i], Edge{From: via.From, To: i, Exclusive: cmp.Or(e.Exclusive, via.Exclusive)})
			}
		}
		in[i] = distinct(in[i])
		if kept[i] {
			nodes[i] = g.nodes[i]
			nodes[i].in = in[i]
			order = append(order, i)
		}
	}
	return link(nodes, order)
}
