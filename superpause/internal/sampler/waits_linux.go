package sampler

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/clock"
	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// waitPoller samples the threads that sleep, which no source on Linux does.
type waitPoller struct {
	timeline *Timeline
	space    *addressSpace
	threads  ownThreads
	polled   time.Duration
	stack    []byte
}

func newWaitPoller(t *Timeline, space *addressSpace) *waitPoller {
	return &waitPoller{timeline: t, space: space, polled: t.now(), threads: ownThreads{ofGo: map[int]bool{}}}
}

// ownThreads lists the threads that the game may have started.
type ownThreads struct {
	ids    []int
	listed time.Time
	ofGo   map[int]bool // seen asleep in Go code, so not the game's
}

func (t *ownThreads) list(of process) []int {
	if time.Since(t.listed) > watchPeriod {
		t.ids, t.listed = threadIDs(of), time.Now()
	}
	t.ids = slices.DeleteFunc(t.ids, func(id int) bool { return t.ofGo[id] })
	return t.ids
}

// poll samples the calls into the game that are asleep in the kernel, and the
// game's own threads that are in a sleep or in I/O.
func (p *waitPoller) poll(visit func(*sample)) {
	now := p.timeline.now()
	moment := sample{state: tracer.Sleeping, when: clock.Shared(), time: min(now-p.polled, longestPoll)}
	p.polled = now
	tickWaits := false
	callers := p.timeline.callers(now)
	for _, thread := range callers {
		if w, asleep := waitOf(p.space.process, thread); asleep && p.sample(w, moment, visit) {
			tickWaits = true
		}
	}
	if !tickWaits { // the other threads matter only as what the tick is waiting for
		return
	}
	for _, thread := range p.threads.list(p.space.process) {
		if slices.Contains(callers, thread) {
			continue
		}
		switch w, asleep := waitOf(p.space.process, thread); {
		case !asleep:
		case !p.space.native(w.pc):
			p.threads.ofGo[thread] = true
		case w.call != unix.SYS_FUTEX: // in which a thread waits for another one
			p.sample(w, moment, visit)
		}
	}
}

// wait is where a thread sleeps in the kernel.
type wait struct {
	thread int
	call   int // the system call's number
	sp, pc uint64
	text   string // all that the kernel says of it
}

// waitOf finds no wait if the thread runs. By proc_pid_syscall(5), the file
// starts with the call, and ends with the stack pointer and the next instruction.
func waitOf(of process, thread int) (w wait, asleep bool) {
	text, _ := os.ReadFile(of.file(fmt.Sprintf("task/%d/syscall", thread)))
	fields := strings.Fields(string(text))
	if len(fields) < 3 {
		return w, false
	}
	w = wait{thread: thread, text: string(text)}
	w.call, _ = strconv.Atoi(fields[0])
	w.sp, _ = strconv.ParseUint(fields[len(fields)-2], 0, 64)
	w.pc, _ = strconv.ParseUint(fields[len(fields)-1], 0, 64)
	return w, true
}

// suspended reports whether the tracer holds a thread, which then looks asleep.
func suspended(of process, thread int) bool {
	stat, _ := os.ReadFile(of.file(fmt.Sprintf("task/%d/stat", thread)))
	return tracer.ThreadState(stat) == 't'
}

// sample reports whether the thread was still in its wait after its stack was read.
func (p *waitPoller) sample(w wait, s sample, visit func(*sample)) bool {
	if p.stack == nil {
		p.stack = make([]byte, 64<<10)
	}
	s.thread, s.sp, s.pc, s.stack = w.thread, w.sp, w.pc, p.space.read(p.stack, w.sp)
	if suspended(p.space.process, w.thread) {
		return false
	}
	after, _ := waitOf(p.space.process, w.thread)
	if after == w {
		visit(&s)
	}
	return after == w
}

// callers lists the threads that are in a call into the game.
func (t *Timeline) callers(now time.Duration) (threads []int) {
	if _, inTick := t.ticks.at(now); inTick && t.program.PID != 0 {
		return []int{t.program.Thread}
	}
	for i := range t.workers {
		if call, ok := t.workers[i].at(now); ok && !slices.Contains(threads, call.thread) {
			threads = append(threads, call.thread)
		}
	}
	return threads
}
