package scheduler

import (
	"syscall"
	"time"
	"unsafe"
)

// timerOvershoot is how late time.Sleep may return, in nanoseconds. On Linux the
// Go runtime waits in whole milliseconds.
const timerOvershoot = 1_300_000

// sleepExactly sleeps on the kernel's own timer. It keeps other goroutines off the
// thread, so it is for short waits only; the collector's signal does end the call.
// After a call that is not raw, the runtime's monitor thread would interrupt the
// run that follows every 20 µs.
func sleepExactly(until int64) {
	for left := until - Now(); left > 0; left = until - Now() {
		wait := syscall.NsecToTimespec(left)
		_, _, errno := syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&wait)), 0, 0)
		if errno != 0 && errno != syscall.EINTR {
			time.Sleep(time.Duration(left))
		}
	}
}
