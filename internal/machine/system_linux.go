package machine

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ownThreads is the folder of this process's threads.
const ownThreads = "/proc/self/task"

// threads follows /proc/PID/task/*/schedstat, whose first two fields are the
// nanoseconds that a thread has run and has waited on a run queue.
type threads struct {
	dir     string // empty for this process's
	known   map[string]bool
	list    []thread
	count   int
	elapsed int64
	buffer  schedstat
}

type thread struct {
	fd          int
	ran, waited int64
	ranInAll    int64
}

// delay sums the new waiting of the threads that do real work. The runtime's
// monitor thread also waits whenever all cores are busy, but holds up nothing.
// longest is the longest of any thread's.
func (t *threads) delay(count int, elapsed int64) (delay, longest int64) {
	if count != t.count {
		t.count = count
		t.discover()
	}
	t.elapsed += elapsed
	for i := range t.list {
		th := &t.list[i]
		ran, waited := t.buffer.read(th.fd)
		if ran < th.ran {
			continue // the thread has ended
		}
		th.ranInAll += ran - th.ran
		// A running thread's time is brought up to date only every few
		// milliseconds, hence the second test.
		if ran-th.ran > max(interval, elapsed/20) || th.ranInAll > t.elapsed/10 {
			delay += waited - th.waited
		}
		longest = max(longest, waited-th.waited)
		th.ran, th.waited = ran, waited
	}
	return delay, longest
}

func (t *threads) discover() {
	if t.known == nil {
		t.dir, t.known = ownThreads, map[string]bool{}
	}
	first := t.elapsed == 0
	entries, _ := os.ReadDir(t.dir) // without /proc there is no evidence
	for _, entry := range entries {
		if t.known[entry.Name()] {
			continue
		}
		fd, err := openSchedstat(t.dir, entry.Name())
		if err != nil {
			continue
		}
		t.known[entry.Name()] = true
		th := thread{fd: fd}
		if first {
			th.ran, th.waited = t.buffer.read(fd)
		}
		t.list = append(t.list, th)
	}
}

// schedstat is room for the text of that file.
type schedstat [96]byte

func (s *schedstat) read(fd int) (ran, waited int64) {
	ran, rest := leadingNumber(readRaw(fd, s[:]))
	waited, _ = leadingNumber(rest)
	return ran, waited
}

// ThreadRan reads the processor time in a thread's open schedstat file. It is exact for a
// thread that does not run, and 0 if the kernel keeps no count.
func ThreadRan(fd int) time.Duration {
	var buffer schedstat
	ran, _ := buffer.read(fd)
	return time.Duration(ran)
}

// readRaw returns the start of one of the kernel's files, or nothing. It does not tell Go's
// runtime of its system call, which never blocks, so that the caller stays on its thread.
func readRaw(fd int, buffer []byte) []byte {
	n, _, errno := unix.RawSyscall6(unix.SYS_PREAD64, uintptr(fd), uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0, 0)
	if errno != 0 {
		return nil
	}
	return buffer[:n]
}

// leadingNumber parses the digits that text starts with, and drops the byte after them.
func leadingNumber(text []byte) (number int64, rest []byte) {
	for i, c := range text {
		if c < '0' || c > '9' {
			return number, text[i+1:]
		}
		number = number*10 + int64(c-'0')
	}
	return number, nil
}

// RunQueueKnown reports whether this system tells run-queue delay.
func RunQueueKnown() bool {
	stat, err := os.ReadFile("/proc/self/schedstat")
	// A kernel that keeps no count prints zeros.
	return err == nil && string(bytes.TrimSpace(stat)) != "0 0 0"
}

// Steal returns the time since boot for which the hypervisor kept a core from
// this machine, averaged over the cores.
func Steal() time.Duration {
	stat, _ := os.ReadFile("/proc/stat")
	line, _, _ := strings.Cut(string(stat), "\n")
	fields, cores := strings.Fields(line), strings.Count(string(stat), "\ncpu")
	if len(fields) < 9 || cores == 0 {
		return 0
	}
	hundredths, _ := strconv.ParseInt(fields[8], 10, 64)
	return time.Duration(hundredths) * 10 * time.Millisecond / time.Duration(cores)
}

// CPUTime returns the processor time that this process has used.
func CPUTime() time.Duration { return readClock(unix.CLOCK_PROCESS_CPUTIME_ID) }

// CPUTimeOf returns the processor time that another process has used, or 0 if it has
// ended. The clock's number is the kernel's MAKE_PROCESS_CPUCLOCK(pid, CPUCLOCK_SCHED).
func CPUTimeOf(pid int) time.Duration {
	const scheduled = 2
	return readClock(^int32(pid)<<3 | scheduled)
}

// readClock returns 0 for a clock that does not exist. Like readRaw, it keeps the caller on its thread.
func readClock(clock int32) time.Duration {
	var ts unix.Timespec
	_, _, _ = unix.RawSyscall(unix.SYS_CLOCK_GETTIME, uintptr(clock), uintptr(unsafe.Pointer(&ts)), 0)
	return time.Duration(ts.Nano())
}

// KernelUse returns how many page faults this process has had, and its processor
// time inside the kernel.
func KernelUse() (faults int64, kernel time.Duration) {
	var use unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &use)                             // cannot fail with these arguments
	return int64(use.Minflt + use.Majflt), time.Duration(use.Stime.Nano()) //nolint:unconvert // they are 32 bits on some processors
}

// KernelHidden reports whether perf_event_open samples this process's threads only
// outside the kernel.
func KernelHidden() bool {
	return !maySample(0) && maySample(unix.PerfBitExcludeKernel|unix.PerfBitExcludeHv)
}

func maySample(excluding uint64) bool {
	attr := unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Bits: unix.PerfBitDisabled | excluding}
	attr.Size = uint32(unsafe.Sizeof(attr))
	fd, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err == nil {
		unix.Close(fd)
	}
	return err == nil
}
