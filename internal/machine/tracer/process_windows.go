package tracer

import (
	"math/rand/v2"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/rbbench/rbbench/internal/machine/clock"
)

const (
	// listPeriod is how long a new thread may go unsampled.
	listPeriod = 5 * time.Millisecond
	// longestLook bounds what a sample stands for, if the tracer itself was held up.
	longestLook = 100 * time.Millisecond
	// Most threads do nothing, and would take up most of each look. One that has waited at
	// idleLooks in a row is left out of all but one in idleOdds, which counts for as many.
	idleLooks, idleOdds = 8, 8
	// timeCritical is THREAD_PRIORITY_TIME_CRITICAL, which anybody may ask for. With it
	// the tracer gets a busy core at once, and not when the game happens to yield.
	timeCritical = 15

	threadAccess = windows.THREAD_SUSPEND_RESUME | windows.THREAD_GET_CONTEXT | windows.THREAD_QUERY_LIMITED_INFORMATION
)

var (
	getThreadID       = kernel32.NewProc("GetThreadId")
	setThreadPriority = kernel32.NewProc("SetThreadPriority")
	// Toolhelp, the documented way, copies the list of every thread of the system.
	getNextThread = ntdll.NewProc("NtGetNextThread")
)

// process is a game that is being sampled.
type process struct {
	handle  windows.Handle
	request Request
	threads map[uint32]*thread
	listed  time.Duration
	stack   []byte
}

type thread struct {
	handle   windows.Handle
	resumed  time.Duration
	waited   int    // at so many looks in a row
	stackEnd uint64 // as it was last found
}

func watch(_, pid int, r Request) (*process, error) {
	if runtime.GOARCH != "amd64" || r.Signal || getNextThread.Find() != nil {
		return nil, windows.ERROR_NOT_SUPPORTED
	}
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return nil, err
	}
	p := &process{handle: handle, request: r, stack: make([]byte, r.StackBytes), listed: clock.Shared()}
	if p.list(); len(p.threads) == 0 {
		p.close()
		return nil, windows.ERROR_ACCESS_DENIED
	}
	_, _, _ = setThreadPriority.Call(uintptr(windows.CurrentThread()), timeCritical) // without it, there are fewer samples
	return p, nil
}

func (p *process) close() {
	for _, t := range p.threads {
		_ = windows.CloseHandle(t.handle) // fails only for a bad handle
	}
	_ = windows.CloseHandle(p.handle)
}

func (p *process) ended() bool {
	event, _ := windows.WaitForSingleObject(p.handle, 0)
	return event != uint32(windows.WAIT_TIMEOUT)
}

func (*process) rest(d time.Duration) { time.Sleep(d) }

func (p *process) list() {
	old, now := p.threads, clock.Shared()
	p.threads = map[uint32]*thread{}
	for last := windows.Handle(0); ; {
		var next windows.Handle
		if status, _, _ := getNextThread.Call(uintptr(p.handle), uintptr(last), threadAccess, 0, 0, uintptr(unsafe.Pointer(&next))); status != 0 {
			break
		}
		id, _, _ := getThreadID.Call(uintptr(next))
		// On average, a new one began halfway between the two listings.
		t := thread{resumed: (p.listed + now) / 2}
		if known := old[uint32(id)]; known != nil {
			t = *known
		}
		t.handle, last = next, next
		p.threads[uint32(id)] = &t
	}
	for _, t := range old {
		_ = windows.CloseHandle(t.handle) // fails only for a bad handle
	}
	p.listed = now
}

// look suspends threads that wait too, as only the registers say whether one runs. Each
// sample stands for the time since the last look.
func (p *process) look(visit func(*Sample)) {
	if clock.Shared()-p.listed > listPeriod {
		p.list()
	}
	for id, t := range p.threads {
		odds := time.Duration(1)
		if t.waited >= idleLooks && !p.request.Waits {
			odds = idleOdds
		}
		if rand.N(odds) != 0 {
			t.resumed = clock.Shared()
			continue
		}
		var s Sample
		suspend(t.handle, func(at registers) {
			now := clock.Shared()
			s.Moment = Moment{Thread: id, State: stateAt(at.pc), When: now, Time: odds * min(now-t.resumed, longestLook), PC: at.pc, SP: at.sp, FP: at.fp}
			if (at.pc < p.request.SkipFrom || at.pc >= p.request.SkipTo) && (s.State == Running || p.request.Waits) {
				s.Stack = p.readStack(t, at.sp)
			}
		})
		t.resumed = clock.Shared()
		if t.waited++; s.State == Running {
			t.waited = 0
		}
		if len(s.Stack) > 0 {
			visit(&s)
		}
	}
}

// readStack reads up to the stack's end, since a read that goes beyond it gives nothing.
func (p *process) readStack(t *thread, sp uint64) []byte {
	stack := p.stack
	if sp < t.stackEnd {
		stack = stack[:min(uint64(len(stack)), t.stackEnd-sp)]
	}
	if p.read(stack, sp) {
		return stack
	}
	page := uint64(os.Getpagesize())
	for t.stackEnd = sp; t.stackEnd-sp < uint64(len(stack)); {
		next := min(t.stackEnd/page*page+page, sp+uint64(len(stack)))
		if !p.read(stack[t.stackEnd-sp:next-sp], t.stackEnd) {
			break
		}
		t.stackEnd = next
	}
	return stack[:t.stackEnd-sp]
}

func (p *process) read(buffer []byte, address uint64) bool {
	return windows.ReadProcessMemory(p.handle, uintptr(address), &buffer[0], uintptr(len(buffer)), nil) == nil
}
