package scheduler

import (
	"context"
	"runtime"
	"runtime/pprof"
	"time"
)

// Times are in nanoseconds.
const (
	// yieldEvery is how long a spinning worker keeps other goroutines, the
	// garbage collector's among them, off its thread.
	yieldEvery = 20_000
	// Calls shorter than tinyCall cost more to share than to leave to one
	// worker. A worker that keeps finding only those stays away for twice as
	// long each time, up to maxBackOff.
	tinyCall   = 700
	maxBackOff = 32_000
	// wakeLimit is how long Wake waits for workers that get no CPU.
	wakeLimit = 500_000
)

// firstReview is how many calls a worker makes before it asks if they are tiny.
const firstReview = 8

// stallTime is how long ready calls must go untaken before a reserve worker
// concludes that a task is blocked, where the Go runtime cannot tell it so.
const stallTime = 500 * time.Microsecond

// serve is the goroutine of every worker but the caller.
func (w *worker) serve() {
	p := w.pool
	// A goroutine inherits the profile labels of the one that starts it.
	pprof.SetGoroutineLabels(context.Background())
	defer func() {
		if w.holding != noCall { // a task called runtime.Goexit
			go w.serve()
			return
		}
		p.serving.Done()
	}()
	if w.id < p.cores {
		w.serveOnCore()
	} else {
		w.serveInReserve()
	}
}

// serveOnCore is the loop of a worker that has a core to spin on.
func (w *worker) serveOnCore() {
	var backOff int64
	for !w.pool.closed.Load() {
		w.since, w.made, w.reviewAt = Now(), 0, firstReview
		w.work()
		end := Now()
		if w.reviewAt == 0 || end-w.since < w.made*tinyCall {
			backOff = min(2*backOff+tinyCall, maxBackOff)
		} else if w.made > 0 {
			backOff = 0
		}
		spinUntil(end + backOff)
		w.idle()
	}
}

// shouldLeave reports whether the worker's calls have been too small to be
// worth sharing. It reads the clock ever less often.
func (w *worker) shouldLeave() bool {
	if Now()-w.since < w.made*tinyCall {
		w.reviewAt = 0
		return true
	}
	w.reviewAt = 2 * w.made
	return false
}

// serveInReserve is the loop of a worker beyond the number of cores. It never
// spins. wakeReserve makes its goroutine runnable, so it gets a thread when a
// task blocks, and costs next to nothing while none does.
func (w *worker) serveInReserve() {
	p := w.pool
	for {
		if w.holding != noCall {
			w.work()
			p.reservesAtWork.Add(-1)
		}
		select {
		case <-p.reserveWake:
		case <-p.closing:
			return
		}
		if p.spareThreads && p.reservesAtWork.Load() == 0 {
			p.awaitStall()
		}
		p.reserveWoken.Store(false)
		if w.claim() {
			p.reservesAtWork.Add(1)
			if p.hasWork() {
				p.wakeReserve()
			}
		}
	}
}

// awaitStall sleeps for as long as the other workers keep taking ready calls.
func (p *Pool) awaitStall() {
	words := int(p.words.Load())
	for {
		word, set := p.ready.head(words)
		time.Sleep(stallTime)
		if laterWord, later := p.ready.head(words); later == 0 || (laterWord == word && later == set) {
			return
		}
	}
}

// wakeReserve makes one reserve worker runnable, unless one already is.
func (p *Pool) wakeReserve() {
	if p.cores < len(p.workers) && !p.reserveWoken.Load() && p.reserveWoken.CompareAndSwap(false, true) {
		p.reserveWake <- struct{}{}
	}
}

func (p *Pool) hasWork() bool {
	_, set := p.ready.head(int(p.words.Load()))
	return set != 0
}

// needed reports whether the worker has reason to stop idling. For the caller
// that includes the end of the run.
func (w *worker) needed() bool {
	p := w.pool
	if w.id == 0 {
		return p.ended.Load() == p.runs || p.hasWork()
	}
	return p.hasWork() || p.closed.Load()
}

// idle spins and then parks. It may return with nothing to do.
func (w *worker) idle() {
	p := w.pool
	wakes := p.wakes.Load()
	if w.spinForWork() || p.wakes.Load() != wakes {
		return
	}
	// Whoever has work for it publishes that and then looks for parked workers; this
	// side does the reverse, so one of the two sees the other.
	p.parked.Add(1)
	w.parked.Store(true)
	if w.needed() || p.solo.Load() != 0 || p.wakes.Load() != wakes {
		w.unpark()
	}
	<-w.unparked
	if w.id != 0 {
		p.placement.moveToFreeCPU()
		sleepExactly(p.alarm.Load()) // long past, unless SleepUntil unparked it
	}
	p.waking.Add(-1)
}

// spinForWork reports whether the worker became needed before it was time to
// park. It stays out of line so that profiles can tell idling from work.
//
//go:noinline
func (w *worker) spinForWork() bool {
	p := w.pool
	start := Now()
	yieldAt := start + yieldEvery
	for !w.needed() {
		now := Now()
		if w.id != 0 && w.watchSolo(now) {
			break
		}
		if now-start >= p.spin || p.resting.Load() {
			return false
		}
		if now >= yieldAt {
			if p.reservesAtWork.Load() > 0 { // they need the core
				return false
			}
			runtime.Gosched()
			if w.id != 0 { // the run cannot end without the caller
				yieldCPU()
			}
			yieldAt = Now() + yieldEvery
			// A yield wakes an idle thread, which may take this goroutine to the
			// CPU where a sleeping caller will resume. So between runs the gaps grow.
			if !p.running.Load() {
				yieldAt += 2 * (now - start)
			}
		}
	}
	return true
}

// spinUntil waits without touching memory that working cores write.
//
//go:noinline
func spinUntil(deadline int64) {
	for Now() < deadline {
		continue
	}
}

// spinForWorkers waits until the unparked workers run. It gives up the CPU
// meanwhile, as they may have been put behind this thread.
//
//go:noinline
func (p *Pool) spinForWorkers() {
	for deadline := Now() + wakeLimit; p.waking.Load() > 0 && Now() < deadline; {
		yieldCPU()
	}
}

func (w *worker) unpark() {
	if w.parked.Load() && w.parked.CompareAndSwap(true, false) {
		w.pool.waking.Add(1)
		w.pool.parked.Add(-1)
		w.unparked <- struct{}{}
	}
}

// unparkWorkers unparks the workers that have a core.
func (p *Pool) unparkWorkers() {
	if p.parked.Load() != 0 {
		p.placement.begin()
		for _, w := range p.workers[:p.cores] {
			w.unpark()
		}
	}
}
