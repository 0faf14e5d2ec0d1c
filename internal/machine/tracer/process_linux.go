package tracer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/clock"
)

const (
	// shortSlice is the least time slice that Linux gives. From 6.12 on, a thread that
	// asks for it gets a busy core at once, and not when the game happens to yield.
	shortSlice = 100 * time.Microsecond
	// frozenRest is the time between looks at a game that is stopped, as it is while
	// another build has its turn.
	frozenRest = 2 * time.Millisecond
)

// process is a game that is being sampled.
type process struct {
	pid     int
	child   int // the game's process, which is pid or has started it
	request Request
	tasks   *os.File // its folder of threads
	memory  *os.File
	threads map[string]*thread // by their names in that folder
	frozen  bool
	stack   []byte
	text    [128]byte // enough for a thread's stat as far as its state
}

type thread struct {
	id              int
	stat, schedstat int           // -1 if the file is missing
	ran             time.Duration // by its last sample
	listed          bool
}

func watch(child, pid int, r Request) (_ *process, err error) {
	// The ids in another namespace's /proc would be those of strangers here.
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil, unix.ENOENT
	}
	if pid != child && !machine.IsDescendant(pid) {
		return nil, unix.ESRCH
	}
	p := &process{pid: pid, child: child, request: r, threads: map[string]*thread{}, stack: make([]byte, r.StackBytes)}
	if p.tasks, err = os.Open(fmt.Sprintf("/proc/%d/task", pid)); err != nil {
		return nil, err
	}
	if !r.Signal {
		if err = suspend(child, pid, func(registers) {}); err == nil {
			p.memory, err = os.Open(fmt.Sprintf("/proc/%d/mem", pid))
		}
	}
	if err != nil {
		p.close()
		return nil, err
	}
	p.list()
	for _, t := range p.threads {
		t.ran = machine.ThreadRan(t.schedstat)
	}
	if attr, err := unix.SchedGetAttr(0, 0); err == nil {
		attr.Runtime = uint64(shortSlice)
		_ = unix.SchedSetAttr(0, attr, 0) // without it, there are fewer samples
	}
	return p, nil
}

func (p *process) close() {
	for _, t := range p.threads {
		t.close()
	}
	p.tasks.Close()
	p.memory.Close()
}

func (t *thread) close() {
	unix.Close(t.stat)
	unix.Close(t.schedstat)
}

func (p *process) ended() bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, p.child, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return info.Signo != 0 || errors.Is(err, unix.ECHILD)
}

// rest does without Go's timers, which are too coarse.
func (p *process) rest(d time.Duration) {
	if p.frozen {
		d = frozenRest
	}
	pause := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&pause, nil) // a signal only makes it shorter
}

// list is called for every look, as a game may start a thread for each job.
func (p *process) list() {
	_, _ = p.tasks.Seek(0, io.SeekStart)
	names, _ := p.tasks.Readdirnames(0) // none once the game has ended
	for _, name := range names {
		if p.threads[name] == nil {
			id, _ := strconv.Atoi(name)
			p.threads[name] = &thread{id: id, stat: p.open(name + "/stat"), schedstat: p.open(name + "/schedstat")}
		}
		p.threads[name].listed = true
	}
	for name, t := range p.threads {
		if !t.listed {
			t.close()
			delete(p.threads, name)
		}
		t.listed = false
	}
}

func (p *process) open(name string) int {
	fd, _ := unix.Openat(int(p.tasks.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return fd
}

func (p *process) state(t *thread) byte {
	n, _ := unix.Pread(t.stat, p.text[:], 0)
	return ThreadState(p.text[:max(0, n)])
}

// ThreadState returns the letter that follows the name in the text of proc_pid_stat(5), or 0.
func ThreadState(text []byte) byte {
	if i := bytes.LastIndexByte(text, ')'); i >= 0 && i+2 < len(text) {
		return text[i+2]
	}
	return 0
}

// look samples the threads that run. One that sleeps is left alone, since some system
// calls fail when they are interrupted.
func (p *process) look(visit func(*Sample)) {
	p.list()
	p.frozen = false
	for _, t := range p.threads {
		switch state := p.state(t); {
		case state == 'T':
			p.frozen = true
			return
		case state != 'R':
		case p.request.Signal:
			_ = unix.Tgkill(p.pid, t.id, unix.SIGPROF) // fails only if it has ended
		default:
			p.sample(t, visit)
		}
	}
}

// sample stands for the thread's processor time since its last one. So neither a late
// look nor a wait for a core adds to a function's time.
func (p *process) sample(t *thread, visit func(*Sample)) {
	var s Sample
	_ = suspend(p.child, t.id, func(at registers) { // fails if the thread has ended, or has a debugger
		s.Moment = Moment{Thread: uint32(t.id), When: clock.Shared(), Time: p.request.Period, PC: at.pc, SP: at.sp, FP: at.fp}
		// A thread that was just woken may wait there long for a core, but has not spent
		// its time where it slept. That time goes to its next sample.
		if p.leavesWait(at) {
			return
		}
		if ran := machine.ThreadRan(t.schedstat); ran > 0 {
			s.Time, t.ran = ran-t.ran, ran
		}
		if at.pc < p.request.SkipFrom || at.pc >= p.request.SkipTo {
			n, _ := p.memory.ReadAt(p.stack, int64(at.sp)) // as far as the stack goes
			s.Stack = p.stack[:n]
		}
	})
	if len(s.Stack) > 0 && s.Time > 0 {
		visit(&s)
	}
}

// waitingCalls are the system calls in which a game's threads usually sleep.
var waitingCalls = append([]uint64{
	unix.SYS_FUTEX, unix.SYS_SCHED_YIELD, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_PPOLL, unix.SYS_PSELECT6, unix.SYS_EPOLL_PWAIT,
}, olderWaitingCalls[runtime.GOARCH]...)

// olderWaitingCalls are poll, select and epoll_wait, which newer processors lack.
var olderWaitingCalls = map[string][]uint64{"amd64": {7, 23, 232}}

func (p *process) leavesWait(at registers) bool {
	if !slices.Contains(waitingCalls, at.call) {
		return false
	}
	if runtime.GOARCH != "arm64" {
		return true
	}
	const svc = "\x01\x00\x00\xd4"
	var last [len(svc)]byte
	_, _ = p.memory.ReadAt(last[:], int64(at.pc)-int64(len(last))) // what cannot be read is no call
	return string(last[:]) == svc
}
