package scheduler

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// A worker makes calls. While it holds one, or has finished calls that it has
// not reported, the run cannot end; only then may it read the run's plain
// fields and the tables that Tune rewrites.
type worker struct {
	pool *Pool
	id   int

	holding    int    // the rank it has claimed, or noCall
	unreported int32  // finished calls that share a fanout with the one it holds
	since      int64  // when it last stopped idling
	made       int64  // calls made since then
	reviewAt   int64  // the count at which it considers leaving the run; 0 once it has
	endedRun   bool   // worker 0 made the run's last call
	sawSolo    uint64 // Pool.solo, as it was at lookedAt
	lookedAt   int64
	history    history
	released   [maxWords]uint64 // calls it has made ready and not yet published

	_        [cacheLine]byte
	parked   atomic.Bool
	unparked chan struct{}
	_        [cacheLine]byte
}

// claim takes a ready call and reports whether there was one.
func (w *worker) claim() bool {
	p := w.pool
	for {
		// The run may end and another begin between these lines. The choice is
		// then a poor one, but still a ready call of the run in progress.
		g := p.graph.Load()
		if g == nil {
			return false
		}
		word, set := p.ready.head(g.words())
		if set == 0 {
			return false
		}
		if rank := w.history.choose(g, word, set); p.ready.take(rank, set) {
			w.holding = rank
			return true
		}
	}
}

// work makes calls until none is ready.
func (w *worker) work() {
	for w.holding != noCall || (w.reviewAt != 0 && w.claim()) {
		w.follow()
	}
}

// follow makes the call that the worker holds, and those that it leads to. If
// a task fails, the worker still holds that call afterwards, and skips it on
// the next attempt.
func (w *worker) follow() {
	p := w.pool
	g, spans, run := p.graph.Load(), p.spans, p.runs
	defer func() {
		if w.holding != noCall {
			w.fail(g, &g.calls[w.holding], recover())
		}
	}()
	w.history.note(g, run, w.holding)
	for rank := w.holding; ; {
		c := &g.calls[rank]
		switch {
		case p.failure.Load() != nil:
			if spans != nil {
				now := Now()
				spans[c.span] = Span{Task: c.task, Chunk: c.chunk, Worker: int16(w.id), Start: now, End: now}
			}
		case spans == nil:
			c.run(w.id, int(c.chunk))
		default:
			start := Now()
			c.run(w.id, int(c.chunk))
			spans[c.span] = Span{Task: c.task, Chunk: c.chunk, Worker: int16(w.id), Start: start, End: Now()}
		}
		w.made++
		rank = int(c.then)
		if rank != noCall && !p.outranked(g, rank) {
			w.holding = rank
			continue
		}
		w.unreported++
		leave := w.made >= w.reviewAt && w.shouldLeave()
		if leave || c.out.sources == 1 || !w.claimSibling(g, c.out) {
			finished := w.unreported
			w.unreported = 0
			w.holding = w.release(g, c.out, finished)
		}
		rank = w.holding
		if rank == noCall {
			return
		}
		if leave {
			w.holding = noCall
			p.ready[wordOf(rank)].Or(bitOf(rank))
			p.unparkWorkers()
			p.wakeReserve()
			return
		}
		w.history.note(g, run, rank)
	}
}

// fail records that a call panicked, or without a value that it left by Goexit.
func (w *worker) fail(g *Graph, c *call, recovered any) {
	failure := &PanicError{Task: g.nodes[c.task].name, Value: "runtime.Goexit was called", Stack: debug.Stack()}
	if recovered != nil {
		failure.Value = fmt.Sprint(recovered)
	}
	w.pool.failure.CompareAndSwap(nil, failure)
}

// claimSibling takes the next ready call if it has the same successors as the
// one just made. They must wait for it anyway, so reporting both at once
// delays nothing and spares the contended gates.
func (w *worker) claimSibling(g *Graph, out *fanout) bool {
	ready := &w.pool.ready
	for {
		word, set := ready.head(g.words())
		if set == 0 {
			return false
		}
		rank := w.history.choose(g, word, set)
		if g.calls[rank].out != out {
			return false
		}
		if ready.take(rank, set) {
			w.holding = rank
			return true
		}
	}
}

// release reports finished calls to their successors. Of the calls that become
// ready it returns one to make inline, or noCall, and publishes the rest.
func (w *worker) release(g *Graph, out *fanout, finished int32) int {
	first := g.nextReady(out.to, 0, finished)
	if first == len(out.to) {
		return noCall
	}
	s := out.to[first]
	if s.chunks == 0 {
		w.endRun()
		return noCall
	}
	second := g.nextReady(out.to, first+1, finished)
	if rank := int(g.first[s.task]); second == len(out.to) && s.chunks == 1 && !w.pool.outranked(g, rank) {
		return rank
	}
	low, high := w.stage(g, s)
	for i := second; i < len(out.to); i = g.nextReady(out.to, i+1, finished) {
		from, to := w.stage(g, out.to[i])
		low, high = min(low, from), max(high, to)
	}
	return w.publish(g, low, high)
}

// nextReady reports finished calls to the successors from index i on, until one
// becomes ready. It returns that one's index, or len(to).
func (g *Graph) nextReady(to []successor, i int, finished int32) int {
	for i < len(to) && to[i].need != finished && !g.gates[to[i].task].open(finished, to[i].need) {
		i++
	}
	return i
}

// stage adds a task's calls to w.released and returns the words that they span.
func (w *worker) stage(g *Graph, s successor) (low, high int) {
	first := int(g.first[s.task])
	end := first + int(s.chunks)
	for rank := first; rank < end; rank++ {
		w.released[wordOf(rank)] |= bitOf(rank)
	}
	return wordOf(first), wordOf(end - 1)
}

// publish shares the staged calls, but for one that it returns, or noCall.
func (w *worker) publish(g *Graph, low, high int) int {
	p := w.pool
	next := w.history.choose(g, low, w.released[low])
	if p.outranked(g, next) {
		next = noCall
	} else {
		w.released[low] &^= bitOf(next)
	}
	published := false
	for word := low; word <= high; word++ {
		if set := w.released[word]; set != 0 {
			w.released[word] = 0
			p.ready[word].Or(set)
			published = true
		}
	}
	if published {
		p.unparkWorkers()
		p.wakeReserve()
	}
	return next
}

// outranked reports whether a published call is clearly more urgent than rank.
func (p *Pool) outranked(g *Graph, rank int) bool {
	for word := 0; word*wordBits < rank; word++ {
		if set := p.ready[word].Load(); set != 0 {
			return rank >= int(g.ties[lowest(word, set)].Load())
		}
	}
	return false
}

// endRun tells the caller that the last call is made.
func (w *worker) endRun() {
	if w.id == 0 {
		w.endedRun = true
		return
	}
	p := w.pool
	p.ended.Store(p.runs)
	p.workers[0].unpark()
}
