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

	holding    int   // the rank it has claimed, or noCall
	unreported int32 // finished calls that share a fanout with the one it holds
	since      int64 // when it last stopped idling
	made       int64 // calls made since then
	reviewAt   int64 // the count at which it considers leaving the run; 0 once it has
	endedRun   bool  // worker 0 made the run's last call
	history    history
	released   [maxWords]uint64 // calls it has made ready and not yet published

	_      [cacheLine]byte
	parked atomic.Bool
	bell   chan struct{}
	_      [cacheLine]byte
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
		if w.holding == noCall {
			return
		}
		failure := &PanicError{Task: g.nodes[g.calls[w.holding].task].name, Value: "runtime.Goexit was called", Stack: debug.Stack()}
		if value := recover(); value != nil {
			failure.Value = fmt.Sprint(value)
		}
		p.failure.CompareAndSwap(nil, failure)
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
		if rank = int(c.then); rank != noCall && !p.outranked(g, rank) {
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
		if rank = w.holding; rank == noCall {
			return
		}
		if leave {
			w.holding = noCall
			p.ready[wordOf(rank)].Or(bitOf(rank))
			p.rouse()
			p.summon()
			return
		}
		w.history.note(g, run, rank)
	}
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
	p := w.pool
	low, high := maxWords, -1
	for _, s := range out.to {
		if s.need != finished && !g.gates[s.task].open(finished, s.need) {
			continue
		}
		if s.chunks == 0 {
			w.endRun()
			return noCall
		}
		rank := int(g.first[s.task])
		if len(out.to) == 1 && s.chunks == 1 && !p.outranked(g, rank) {
			return rank
		}
		end := rank + int(s.chunks)
		low, high = min(low, wordOf(rank)), max(high, wordOf(end-1))
		for ; rank < end; rank++ {
			w.released[wordOf(rank)] |= bitOf(rank)
		}
	}
	if high < 0 {
		return noCall
	}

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
		p.rouse()
		p.summon()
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
