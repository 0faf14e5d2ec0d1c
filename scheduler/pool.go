package scheduler

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
)

// defaultSpin outlasts the serial stretches of a 60 Hz tick. Beyond it, the
// cost of waking a worker is small beside the wait.
const defaultSpin = 5 * time.Millisecond

// quotaSpin is the default under a CPU quota, where spinning spends time that tasks
// need. It is about what waking a worker costs, so it can waste no more than that.
const quotaSpin = 100 * time.Microsecond

// Options configures a pool. The zero value is ready to use.
type Options struct {
	// Workers counts the caller of Run, who is worker 0. Zero or less means
	// GOMAXPROCS, or the whole CPUs of a container's quota if those are fewer.
	// The most is 32,767.
	Workers int
	// Spin is how long an idle worker spins before it parks. Zero means 5 ms,
	// or 0.1 ms under a CPU quota; with a negative value it parks at once.
	Spin time.Duration
}

func (o Options) withDefaults(threads int, quota cgroup.Quota) Options {
	if o.Workers <= 0 {
		o.Workers = quota.Threads(threads)
	}
	if o.Spin == 0 {
		o.Spin = defaultSpin
		if quota.CPUs() > 0 {
			o.Spin = quotaSpin
		}
	}
	return o
}

// A Pool is a set of persistent workers that runs one graph at a time. Wake
// and Workers may be called at any time; the other methods must not overlap.
type Pool struct {
	// Fields are grouped by who writes them. These are fixed or seldom change.
	workers      []*worker
	cores        int  // workers below this index spin; the rest are in reserve
	spareThreads bool // GOMAXPROCS exceeds the machine's cores
	spin         int64
	reserveWake  chan struct{}
	closing      chan struct{}
	serving      sync.WaitGroup
	closed       atomic.Bool
	resting      atomic.Bool  // from Park until the next Run or Wake, and during a sleep
	words        atomic.Int32 // of the largest graph so far
	failure      atomic.Pointer[PanicError]
	_            [cacheLine]byte

	// Written as workers park and wake.
	parked         atomic.Int32
	waking         atomic.Int32 // unparked and not yet running
	wakes          atomic.Uint32
	alarm          atomic.Int64 // until when an unparked worker sleeps on
	reserveWoken   atomic.Bool
	reservesAtWork atomic.Int32
	placement      placement
	_              [cacheLine]byte

	// Written by the caller. A worker reads it only when it yields.
	running atomic.Bool
	_       [cacheLine]byte

	// Written by the caller before a run. Idle workers leave them alone, so a
	// run with nothing to share causes no traffic between cores.
	graph atomic.Pointer[Graph]
	spans []Span
	runs  uint64
	_     [cacheLine]byte

	// Only SleepUntil uses these.
	wakeTimes wakeTimes
	rehearsal *Graph
	expected  *Graph // the caller's latest, which is likely to be the next

	ended atomic.Uint64 // the latest run that a worker other than 0 ended
	_     [cacheLine]byte

	solo atomic.Uint64 // how far the solo run has got; 0 without one
	_    [cacheLine]byte

	ready readySet
}

// NewPool starts a pool's workers. Call [Pool.Close] to stop them.
func NewPool(o Options) *Pool {
	threads := runtime.GOMAXPROCS(0)
	o = o.withDefaults(threads, cgroup.CPUQuota())
	p := &Pool{
		workers:      make([]*worker, min(o.Workers, math.MaxInt16)),
		cores:        min(o.Workers, threads, runtime.NumCPU()),
		spareThreads: threads > runtime.NumCPU(),
		spin:         int64(o.Spin),
		reserveWake:  make(chan struct{}, 1),
		closing:      make(chan struct{}),
	}
	p.rehearsal = p.newRehearsal()
	for id := range p.workers {
		p.workers[id] = &worker{pool: p, id: id, holding: noCall, reviewAt: math.MaxInt64, unparked: make(chan struct{}, 1)}
	}
	for _, w := range p.workers[1:] {
		p.serving.Add(1)
		go w.serve()
	}
	return p
}

// Workers returns the number of workers, counting the caller.
func (p *Pool) Workers() int { return len(p.workers) }

var (
	errClosed    = errors.New("scheduler: Run on a closed pool: make a new pool")
	errPoolBusy  = errors.New("scheduler: the pool is already running a graph: wait for that run or use another pool")
	errGraphBusy = errors.New("scheduler: the graph is already running on another pool: wait for that run or compile a second graph")
)

// Run runs every task of g and returns when all have finished. It allocates
// nothing. With nil spans no call is timed; otherwise it fills spans[:g.Len()],
// ordered by task index and then chunk.
//
// If a task panics or calls [runtime.Goexit], calls that have not started are
// skipped and Run returns a [*PanicError] once the others finish. The failed
// and skipped calls get empty spans, and the pool and graph remain usable.
// Goexit on the caller's own goroutine leaves Run no way to return, so there
// it panics with the error instead.
func (p *Pool) Run(g *Graph, spans []Span) error {
	switch {
	case p.closed.Load():
		return errClosed
	case spans != nil && len(spans) < g.Len():
		return fmt.Errorf("scheduler: the graph writes %d spans and was given %d: size the slice with Graph.Len", g.Len(), len(spans))
	case g.Len() == 0:
		return nil
	case !p.running.CompareAndSwap(false, true):
		return errPoolBusy
	case !g.running.CompareAndSwap(false, true):
		p.running.Store(false)
		return errGraphBusy
	}
	g.workers = p.cores
	p.spans = spans
	p.runs++
	if p.graph.Load() != g {
		p.graph.Store(g)
		if words := int32(g.words()); words > p.words.Load() {
			p.words.Store(words)
		}
	}
	if p.resting.Load() {
		p.Wake()
	}

	caller := p.workers[0]
	caller.endedRun = false
	returned := false
	defer func() {
		if !returned { // a task called runtime.Goexit
			panic(p.finish(g, 0))
		}
	}()
	var start int64
	if p.cores > 1 && g.record.due() {
		caller.runSolo(g, spans)
	} else {
		start = Now()
		caller.holding = caller.release(g, g.roots, 0)
	}
	err := p.finish(g, start)
	returned = true
	return err
}

// finish has the caller work until the run is over. start is 0 unless the run
// was shared from the start.
func (p *Pool) finish(g *Graph, start int64) error {
	caller := p.workers[0]
	for {
		caller.work()
		if caller.endedRun || p.ended.Load() == p.runs {
			break
		}
		caller.idle()
	}
	if start != 0 {
		g.record.shared(g.Len(), Now()-start)
	}
	var err error
	if p.failure.Load() != nil {
		err = p.failure.Swap(nil)
	}
	g.running.Store(false)
	p.running.Store(false)
	return err
}

// Wake has parked workers start spinning, and spinning ones start their spin
// time again. It waits up to 0.5 ms for them, so call it a little ahead of a run.
func (p *Pool) Wake() {
	p.startWorkers()
	p.spinForWorkers()
}

// startWorkers is Wake without the wait.
func (p *Pool) startWorkers() {
	p.resting.Store(false)
	p.wakes.Add(1)
	p.unparkWorkers()
}

// Park returns once every worker is parked and uses no CPU. The next Run or
// Wake resumes them.
func (p *Pool) Park() {
	p.resting.Store(true)
	for p.resting.Load() && !p.closed.Load() && !p.atRest() {
		runtime.Gosched()
	}
}

func (p *Pool) atRest() bool {
	return int(p.parked.Load()) == p.cores-1 && !p.reserveWoken.Load() && p.reservesAtWork.Load() == 0
}

// Close stops the workers and waits for them. Closing again does nothing.
func (p *Pool) Close() {
	if !p.closed.Swap(true) {
		close(p.closing)
		p.unparkWorkers()
	}
	p.serving.Wait()
}
