package sampler

import (
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// finePeriod is in nanoseconds, and prime so that nothing locks to it.
const finePeriod = 499_979

// hasten has the kernel send each of this process's threads a SIGPROF for
// every finePeriod that it runs. The runtime takes those as samples like its
// own, with labels and inlined calls; but they come from a high-resolution
// timer, which the kernel's tick does not cap. It returns nil where
// perf_event_open is not allowed.
func hasten() (stop func()) {
	var events []int
	stop = func() {
		for _, fd := range events {
			unix.Close(fd)
		}
	}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, entry := range threads {
		tid, _ := strconv.Atoi(entry.Name())
		fd, err := signalEvery(tid)
		if err != nil { // sampling some threads faster than others would mislead
			stop()
			return nil
		}
		events = append(events, fd)
	}
	return stop
}

func signalEvery(tid int) (int, error) {
	attr := unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Sample: finePeriod, Wakeup: 1}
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
