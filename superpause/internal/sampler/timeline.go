package sampler

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

// Timeline notes which thread runs which of a native game's tasks, and when.
// The kernel's samples know nothing of Go's labels, so they get theirs from it.
type Timeline struct {
	ticks   lane
	workers []lane
	added   addedWork
	program Program // or the zero value, for this process
}

// Program is another process, and the thread on which it plays its ticks.
type Program struct{ PID, Thread int }

// work is what a sample's labels say. It is empty on the game's own threads.
type work struct {
	phase, task string
	frame       int
}

type interval struct {
	work
	thread     int
	start, end time.Duration // on scheduler.Now's clock
	collected  bool          // in a program's tick
}

const unfinished = time.Duration(math.MaxInt64)

// lane holds the intervals of one worker, in order.
type lane struct {
	mu    sync.Mutex
	noted []interval
	_     [64]byte
	seen  []interval // the sampler's copy, which it searches without the lock
}

// NewTimeline makes a timeline for so many workers.
func NewTimeline(workers int) *Timeline {
	return &Timeline{workers: make([]lane, workers)}
}

// NewProgramTimeline makes a timeline for a program, whose work is all given to Add.
func NewProgramTimeline(p Program) *Timeline { return &Timeline{program: p} }

// EndProgramTick is EndTick for a program, which says afterwards when its tick ran, and
// whether its garbage collector did.
func EndProgramTick(t *Timeline, start, end int64, collected bool) {
	t.ticks.mu.Lock()
	defer t.ticks.mu.Unlock()
	if n := len(t.ticks.noted); n > 0 {
		began := max(t.ticks.noted[n-1].start, time.Duration(start))
		t.ticks.noted[n-1] = interval{start: began, end: max(began, time.Duration(end)), collected: collected}
	}
}

func (t *Timeline) now() time.Duration { return time.Duration(scheduler.Now()) }

// BeginTick and EndTick bracket a tick. Nothing outside one is profiled.
func (t *Timeline) BeginTick() { t.ticks.begin(interval{start: t.now()}) }

// EndTick ends the tick.
func (t *Timeline) EndTick() { t.ticks.end(t.now()) }

// Begin notes that a worker calls the game, on the calling thread. With no phase, the
// call is only watched for waits.
func (t *Timeline) Begin(worker int, phase string, frame int, task string) {
	t.workers[worker].begin(interval{work: work{phase, task, frame}, thread: threadID(), start: t.now()})
}

// End notes that the call has returned.
func (t *Timeline) End(worker int) { t.workers[worker].end(t.now()) }

// Add notes work that is over, but whose tick is not. Any thread may have done it:
// thread is the system's id, and the times are from [scheduler.Now]. Of work that
// overlaps on one thread, the earlier gives the labels.
func (t *Timeline) Add(thread int, start, end int64, phase string, frame int, task string) {
	t.added.mu.Lock()
	defer t.added.mu.Unlock()
	t.added.noted = append(t.added.noted, interval{work: work{phase, task, frame}, thread: thread, start: time.Duration(start), end: time.Duration(end)})
}

func (l *lane) begin(i interval) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i.end = unfinished
	l.noted = append(l.noted, i)
}

func (l *lane) end(now time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(l.noted); n > 0 {
		l.noted[n-1].end = now
	}
}

// advance shows the sampler what is new, and forgets what ended before since.
func (t *Timeline) advance(since time.Duration) {
	t.ticks.advance(since)
	t.added.advance(since)
	for i := range t.workers {
		t.workers[i].advance(since)
	}
}

func (l *lane) advance(since time.Duration) {
	l.seen = slices.DeleteFunc(l.seen, func(i interval) bool { return i.end < since || i.end == unfinished })
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen, l.noted = append(l.seen, l.noted...), l.noted[:0]
	if n := len(l.seen); n > 0 && l.seen[n-1].end == unfinished {
		l.noted = append(l.noted, l.seen[n-1])
	}
}

func (l *lane) at(when time.Duration) (interval, bool) {
	i := sort.Search(len(l.seen), func(i int) bool { return l.seen[i].end >= when })
	if i == len(l.seen) || l.seen[i].start > when {
		return interval{}, false
	}
	return l.seen[i], true
}

// at says what a thread was doing, and whether a tick was running.
func (t *Timeline) at(thread int, when time.Duration) (w work, inTick bool) {
	for i := range t.workers {
		if call, ok := t.workers[i].at(when); ok && call.thread == thread && call.phase != "" {
			return call.work, true
		}
	}
	if past, ok := t.added.at(thread, when); ok {
		return past.work, true
	}
	_, inTick = t.ticks.at(when)
	return work{}, inTick
}

// addedWork holds the intervals given to Add, which come in any order.
type addedWork struct {
	mu    sync.Mutex
	noted []interval
	seen  []interval // by thread and then by time, with no overlaps
}

func (a *addedWork) advance(since time.Duration) {
	a.seen = slices.DeleteFunc(a.seen, func(i interval) bool { return i.end < since })
	sorted := len(a.seen)
	a.mu.Lock()
	a.seen, a.noted = append(a.seen, a.noted...), a.noted[:0]
	a.mu.Unlock()
	if len(a.seen) == sorted {
		return
	}
	slices.SortFunc(a.seen, func(i, j interval) int { return cmp.Or(cmp.Compare(i.thread, j.thread), cmp.Compare(i.start, j.start)) })
	kept := a.seen[:1]
	for _, i := range a.seen[1:] {
		if last := kept[len(kept)-1]; last.thread == i.thread {
			i.start = max(i.start, last.end)
		}
		if i.start < i.end {
			kept = append(kept, i)
		}
	}
	a.seen = kept
}

func (a *addedWork) at(thread int, when time.Duration) (interval, bool) {
	i := sort.Search(len(a.seen), func(i int) bool {
		return cmp.Or(cmp.Compare(a.seen[i].thread, thread), cmp.Compare(a.seen[i].end, when)) >= 0
	})
	if i == len(a.seen) || a.seen[i].thread != thread || a.seen[i].start > when {
		return interval{}, false
	}
	return a.seen[i], true
}
