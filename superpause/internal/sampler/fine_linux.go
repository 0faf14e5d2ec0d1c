package sampler

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// watchPeriod is how long a new thread may go unsampled.
const watchPeriod = 20 * time.Millisecond

// sampleFaster has each of this process's threads sent a SIGPROF for every period
// that it runs. The runtime takes those as samples like its own, with labels and
// inlined calls; but they come from a high-resolution timer, which the kernel's tick
// does not cap. It returns nil if nothing will send them.
//
// The kernel sends them if perf_event_open is allowed. Without privileges it leaves out
// its own time, such as page faults. The parent's signals show that, so they are the
// next choice, unless so many are wanted that they would slow the game.
func sampleFaster(period time.Duration) (stop func()) {
	const outsideKernel = unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv
	if stop = signalFromKernel(period, 0); stop == nil && period <= 2*densePeriod {
		stop = signalFromKernel(period, outsideKernel)
	}
	if stop == nil {
		stop = signalFromParent(period)
	}
	if stop == nil {
		stop = signalFromKernel(period, outsideKernel)
	}
	return stop
}

func signalFromKernel(period time.Duration, excluding uint64) (stop func()) {
	attr := unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Sample: uint64(period), Wakeup: 1, Bits: excluding}
	attr.Size = uint32(unsafe.Sizeof(attr))
	events := map[int]int{} // by thread
	if addThreads(events, &attr); len(events) == 0 {
		return nil
	}
	// The runtime starts threads at any time, and moves goroutines to them.
	done := make(chan struct{})
	go func() {
		for {
			select {
			case done <- struct{}{}:
				return
			case <-time.After(watchPeriod):
				addThreads(events, &attr)
			}
		}
	}()
	return func() {
		<-done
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

func addThreads(events map[int]int, attr *unix.PerfEventAttr) {
	for _, tid := range threadIDs(self) {
		if _, known := events[tid]; known {
			continue
		}
		if fd, err := signalThread(tid, attr); err == nil {
			events[tid] = fd
		}
	}
}

func signalThread(tid int, attr *unix.PerfEventAttr) (int, error) {
	fd, err := unix.PerfEventOpen(attr, tid, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return 0, err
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
