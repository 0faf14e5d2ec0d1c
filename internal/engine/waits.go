package engine

import (
	"runtime"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/scheduler"
)

// Times are in nanoseconds.
const (
	// A call or a gap shorter than longEnough has not lost its core for a time
	// slice. Reading a thread's waits takes about a hundredth of it.
	longEnough = 200_000
	// After a gap of mayHaveMoved, a worker may be on another thread.
	mayHaveMoved = 10_000
	// Less than leastWait is the time that the readings take.
	leastWait = 10_000
	// Go preempts a goroutine that has not yielded for 10 ms, and on a busy machine it
	// often resumes on another thread. Yielding this often leaves a call most of that time.
	yieldEvery = 2_000_000
	// waitsInTick is as many as a worker meets in a tick of a second on a busy machine.
	waitsInTick = 512
)

// workerWaits finds how long each of one worker's calls waited for a core.
type workerWaits struct {
	on     bool
	thread machine.Thread
	last   machine.ThreadTimes // as they were at readAt
	readAt int64
	at     int64 // when the last call began or ended
	setUp  int64 // how much of this call went on yielding and reading
	// moves says that a call has changed threads while the machine was busy. From then
	// on the worker yields between calls, as it last did at yieldedAt.
	moves     bool
	yieldedAt int64
	list      []timing.Wait
}

// NoteWaits has ticks record each call's wait for a core, or no longer.
func (e *Engine) NoteWaits(on bool) {
	for i := range e.workers {
		w := &e.workers[i].waits
		w.on = on
		if on && w.list == nil {
			w.list = make([]timing.Wait, 0, waitsInTick)
			e.tick.Waits = make([]timing.Wait, 0, waitsInTick)
		}
	}
}

func (w *workerWaits) begin() {
	now := scheduler.Now()
	gap := now - w.at
	w.at, w.setUp = now, 0
	yield := w.moves && now-w.yieldedAt > yieldEvery
	if yield {
		runtime.Gosched()
	}
	if yield || gap > longEnough || gap > mayHaveMoved && !w.thread.Current() {
		w.last, w.readAt = w.thread.Follow(), scheduler.Now()
		w.setUp = w.readAt - now
	}
	if yield {
		w.yieldedAt = w.readAt
	}
}

func (w *workerWaits) end(worker int) {
	now := scheduler.Now()
	if took := now - w.at; took > longEnough {
		wait := timing.Wait{Worker: worker, At: w.at + took/2}
		// If the call changed threads, these are of the one that it began on.
		times := w.thread.Times()
		ran, waited := times.Ran-w.last.Ran, times.Waited-w.last.Waited
		moved := !w.thread.Current()
		if moved {
			times = w.thread.Follow()
		}
		now = scheduler.Now() // the readings themselves may have waited
		wait.ForCore = w.setUp + max(0, min(waited, now-w.readAt-ran))
		wait.Blocked = max(0, now-w.readAt-ran-waited)
		if wait.ForCore > leastWait || wait.Blocked > leastWait {
			w.list = append(w.list, wait)
		}
		w.last, w.readAt, w.moves = times, now, w.moves || moved && waited > longEnough
	}
	w.at = now
}

// collectWaits moves the workers' waits into the tick's record.
func (e *Engine) collectWaits() {
	t := &e.tick
	t.Waits = t.Waits[:0]
	for i := range e.workers {
		w := &e.workers[i].waits
		for _, wait := range w.list {
			if wait.At -= t.Start; wait.At >= 0 { // or it was before the tick, as in a rewind
				t.Waits = append(t.Waits, wait)
			}
		}
		w.list = w.list[:0]
	}
}
