package clock

import (
	"syscall"
	"time"
	"unsafe"
)

var (
	kernel32 = syscall.NewLazyDLL("kernel32.dll")
	// An address, since a call through a LazyProc allocates.
	performanceCounter = kernel32.NewProc("QueryPerformanceCounter").Addr()

	countsPerSecond = query(kernel32.NewProc("QueryPerformanceFrequency").Addr())
)

// query calls one of the counter's two functions. Neither can fail.
func query(function uintptr) (value int64) {
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&value)))
	return value
}

func read() time.Duration {
	// Whole seconds are converted apart, or the product would overflow in 15 minutes.
	counts := query(performanceCounter)
	return time.Duration(counts/countsPerSecond*int64(time.Second) + counts%countsPerSecond*int64(time.Second)/countsPerSecond)
}
