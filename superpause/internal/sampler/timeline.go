package sampler

import (
	"math"
	"slices"
	"sort"
	"sync"
	"time"
)

// Timeline notes which thread runs which of a native game's tasks, and when.
// The kernel's samples know nothing of Go's labels, so they get theirs from it.
type Timeline struct {
	origin  time.Time
	ticks   lane
	workers []lane
}

// work is what a sample's labels say. It is empty on the game's own threads.
type work struct {
	phase, task string
	frame       int
}

type interval struct {
	work
	thread     int
	start, end time.Duration // since the origin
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
	return &Timeline{origin: time.Now(), workers: make([]lane, workers)}
}

func (t *Timeline) now() time.Duration { return time.Since(t.origin) }

// BeginTick and EndTick bracket a tick. Nothing outside one is profiled.
func (t *Timeline) BeginTick() { t.ticks.begin(interval{start: t.now()}) }

// EndTick ends the tick.
func (t *Timeline) EndTick() { t.ticks.end(t.now()) }

// Begin notes that a worker calls the game, on the calling thread.
func (t *Timeline) Begin(worker int, phase string, frame int, task string) {
	t.workers[worker].begin(interval{work: work{phase, task, frame}, thread: threadID(), start: t.now()})
}

// End notes that the call has returned.
func (t *Timeline) End(worker int) { t.workers[worker].end(t.now()) }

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
		if call, ok := t.workers[i].at(when); ok && call.thread == thread {
			return call.work, true
		}
	}
	_, inTick = t.ticks.at(when)
	return work{}, inTick
}
