package sampler

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// watchPeriod is how long a new thread may go unsampled.
const watchPeriod = 20 * time.Millisecond

// sampleFaster has the kernel send each of this process's threads a SIGPROF for
// every period that it runs. The runtime takes those as samples like its
// own, with labels and inlined calls; but they come from a high-resolution
// timer, which the kernel's tick does not cap. Where perf_event_open is not
// allowed, the parent sends them. It returns nil if neither will.
func sampleFaster(period uint64) (stop func()) {
	events := map[int]int{} // by thread
	addThreads(events, period)
	if len(events) == 0 {
		return signalFromParent(time.Duration(period))
	}
	// The runtime starts threads at any time, and moves goroutines to them.
	stopWatching := repeat(func() {
		time.Sleep(watchPeriod)
		addThreads(events, period)
	})
	return func() {
		stopWatching()
		for _, fd := range events {
			unix.Close(fd)
		}
	}
}

func signalFromParent(period time.Duration) (stop func()) {
	session, err := tracer.Start(tracer.Request{Period: period, Batch: pollPeriod, Signal: true})
	if err != nil {
		return nil
	}
	return func() { session.Stop(nil) }
}

func addThreads(events map[int]int, period uint64) {
	for _, tid := range threadIDs(self) {
		if _, known := events[tid]; known {
			continue
		}
		if fd, err := signalEvery(tid, period); err == nil {
			events[tid] = fd
		}
	}
}

func signalEvery(tid int, period uint64) (int, error) {
	attr := unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Sample: period, Wakeup: 1}
	attr.Size = uint32(unsafe.Sizeof(attr))
	fd, err := unix.PerfEventOpen(&attr, tid, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil { // without privileges, only time outside the kernel is allowed
		attr.Bits = unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv
		if fd, err = unix.PerfEventOpen(&attr, tid, -1, -1, unix.PERF_FLAG_FD_CLOEXEC); err != nil {
			return 0, err
		}
	}
	const ownerThread = 0 // F_OWNER_TID
	owner := struct{ kind, id int32 }{ownerThread, int32(tid)}
	if _, _, errno := unix.Syscall(unix.SYS_FCNTL, uintptr(fd), unix.F_SETOWN_EX, uintptr(unsafe.Pointer(&owner))); errno != 0 {
		err = errno
	} else if _, err = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGPROF)); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC)
	}
	if err != nil {
		unix.Close(fd)
	}
	return fd, err
}
