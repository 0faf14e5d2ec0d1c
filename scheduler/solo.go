package scheduler

// A graph of tiny calls runs fastest as a plain list on one core, with no gates
// and no ready set. That is a solo run. The caller advances Pool.solo before
// each call, and idle workers watch it. When the calls turn out not to be tiny
// after all, one of them stops the solo and shares out the rest of the run.

// Times are in nanoseconds.
const (
	// A shared run that takes less than soloCall a call, plus soloFloor, is
	// followed by a solo run.
	soloCall  = 250
	soloFloor = 1000
	// soloLook is the gap between a worker's looks, each of which costs the
	// caller a cache miss.
	soloLook = 4000
	// maxSoloWait bounds the shared runs that follow a stopped solo.
	maxSoloWait = 1024
	// Pool.solo holds the run's number above placeBits, and the count of calls
	// started below.
	placeBits = 20
)

// soloOrder is the order of a graph's calls in a solo run.
type soloOrder struct {
	serial []call  // the calls in an order that one worker may take
	place  []int32 // by task index: where chunk 0 is in serial
}

// soloRecord decides whether a graph's next run is solo.
type soloRecord struct {
	tiny           bool // the last shared run was quick enough for a solo
	wait, nextWait int  // shared runs before a solo: now, and after the next stop
}

func (r *soloRecord) due() bool { return r.tiny && r.wait == 0 }

func (r *soloRecord) shared(calls int, took int64) {
	r.tiny, r.wait = took < int64(calls)*soloCall+soloFloor, max(0, r.wait-1)
}

func (r *soloRecord) stopped() {
	*r = soloRecord{wait: r.nextWait, nextWait: min(2*r.nextWait+1, maxSoloWait)}
}

// orderForSolo lists the calls as one worker would make them, most urgent first.
func (g *Graph) orderForSolo() {
	ready := new(readySet)
	report := func(out *fanout, finished int32) {
		for i := g.nextReady(out.to, 0, finished); i < len(out.to); i = g.nextReady(out.to, i+1, finished) {
			ready.add(g, out.to[i].task, 0, out.to[i].chunks)
		}
	}
	g.serial, g.place = make([]call, 0, len(g.calls)), make([]int32, len(g.nodes))
	report(g.roots, 0)
	for word, set := ready.head(g.words()); set != 0; word, set = ready.head(g.words()) {
		rank := lowest(word, set)
		ready.take(rank, set)
		c := g.calls[rank]
		g.place[c.task] = int32(len(g.serial)) - int32(c.chunk)
		g.serial = append(g.serial, c)
		report(c.out, 1)
	}
}

// runSolo has the caller start a solo run. If that is stopped, or a task fails,
// the caller is left in a shared run.
func (w *worker) runSolo(g *Graph, spans []Span) {
	p := w.pool
	at := p.runs<<placeBits + 1
	p.solo.Store(at)
	p.unparkWorkers() // so that someone watches
	var c *call
	defer func() {
		if c != nil {
			w.fail(g, c, recover())
			w.stopSolo(at)
			w.holding = int(g.first[c.task]) + int(c.chunk)
		}
	}()
	var now int64
	if spans != nil {
		now = Now()
	}
	for i := range g.serial {
		c = &g.serial[i]
		c.run(0, int(c.chunk))
		if start := now; spans != nil {
			now = Now()
			spans[c.span] = Span{Task: c.task, Chunk: c.chunk, Start: start, End: now}
		}
		next := at + 1
		if i+1 == len(g.serial) {
			next = 0
		}
		if !p.solo.CompareAndSwap(at, next) {
			g.record.stopped()
			w.holding, c = w.release(g, c.out, 1), nil
			return
		}
		at = next
	}
	c, w.endedRun, g.record.nextWait = nil, true, 0
}

// watchSolo looks at the solo run, if there is one, and stops it if its calls
// have not been tiny since the last look. It reports whether it did.
func (w *worker) watchSolo(now int64) bool {
	if now-w.lookedAt < soloLook {
		return false
	}
	at, before, elapsed := w.pool.solo.Load(), w.sawSolo, now-w.lookedAt
	w.sawSolo, w.lookedAt = at, now
	return at != 0 && at>>placeBits == before>>placeBits && int64(at-before)*tinyCall < elapsed && w.stopSolo(at)
}

// stopSolo turns the solo run into a shared one, unless it has moved on from
// at. The caller reports the call that it is making, and this reports those
// before it.
func (w *worker) stopSolo(at uint64) bool {
	p := w.pool
	g := p.graph.Load()
	if !p.solo.CompareAndSwap(at, 0) {
		return false
	}
	started := int32(at % (1 << placeBits))
	// The run may end at any point below, once nothing is left to publish. So
	// this touches only what waits for it: no gate of a task that has started.
	report := func(out *fanout, finished int32) {
		for _, s := range out.to {
			switch {
			case s.chunks > 0 && g.place[s.task] < started:
			case s.need != finished && !g.gates[s.task].open(finished, s.need):
			case s.chunks == 0:
				w.endRun()
			default:
				p.ready.add(g, s.task, 0, s.chunks)
			}
		}
	}
	last := &g.serial[started-1]
	p.ready.add(g, last.task, int32(last.chunk)+1, int32(g.nodes[last.task].chunks))
	report(g.roots, 0)
	for i := range g.serial[:started-1] {
		report(g.serial[i].out, 1)
	}
	p.unparkWorkers()
	p.wakeReserve()
	return true
}
