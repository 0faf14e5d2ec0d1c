package sampler

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// ownThreads lists the threads that the game may have started.
type ownThreads struct {
	ids    []int
	listed time.Time
	ofGo   map[int]bool // seen asleep in Go code, so not the game's
}

func (t *ownThreads) list() []int {
	if time.Since(t.listed) > watchPeriod {
		t.ids, t.listed = threadIDs(), time.Now()
	}
	t.ids = slices.DeleteFunc(t.ids, func(id int) bool { return t.ofGo[id] })
	return t.ids
}

// pollWaits samples the calls into the game that are asleep in the kernel, and
// the game's own threads that are in a sleep or in I/O.
func (r *recorder) pollWaits() {
	now := r.timeline.now()
	// On a busy machine this thread may get a core only because the game sleeps.
	elapsed := int64(min(now-r.lastPoll, 3*pollPeriod))
	r.lastPoll = now
	tickWaits := false
	for i := range r.timeline.workers {
		call, ok := r.timeline.workers[i].at(now)
		if !ok {
			continue
		}
		if w, asleep := waitOf(call.thread); asleep {
			tickWaits = true
			r.addWait(w, call.work, elapsed)
		}
	}
	// The other threads matter only as what the tick is waiting for.
	if !tickWaits {
		return
	}
	for _, thread := range r.threads.list() {
		if call, _ := r.timeline.at(thread, now); call.phase != "" {
			continue
		}
		switch w, asleep := waitOf(thread); {
		case !asleep:
		case !r.space.native(w.pc):
			r.threads.ofGo[thread] = true
		case w.call != unix.SYS_FUTEX: // in which a thread waits for another one
			r.addWait(w, work{}, elapsed)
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
func waitOf(thread int) (w wait, asleep bool) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/syscall", thread))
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

func (r *recorder) addWait(w wait, doing work, elapsed int64) {
	if r.stack == nil {
		r.stack = make([]byte, 64<<10)
	}
	s := sample{sp: w.sp, pc: w.pc, stack: r.space.read(r.stack, w.sp)}
	if after, _ := waitOf(w.thread); after != w { // it woke while its stack was read
		return
	}
	if stack := r.unwind(&s); stack.addresses != "" {
		r.add(stackKey{doing, blame.Waiting, stack}, elapsed)
	}
}
