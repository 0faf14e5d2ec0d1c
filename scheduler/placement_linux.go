package scheduler

import (
	"math/bits"
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// A cpuMask is the kernel's cpu_set_t.
type cpuMask [1024 / bits.UintSize]uintptr

// A placement spreads waking workers over the CPUs. Linux often wakes a thread
// on the CPU of its waker, above all in a virtual machine, and then takes
// milliseconds to part the two while another CPU idles.
//
// It is best effort: if a system call fails, the thread stays where it is.
type placement struct {
	taken [len(cpuMask{})]atomic.Uintptr
}

// begin marks the calling thread's CPU as the only one taken.
func (p *placement) begin() {
	for i := range p.taken {
		p.taken[i].Store(0)
	}
	p.occupy()
}

// occupy marks the calling thread's CPU and reports whether it was free.
func (p *placement) occupy() bool {
	var cpu uint32
	_, _, errno := syscall.RawSyscall(sysGetcpu, uintptr(unsafe.Pointer(&cpu)), 0, 0)
	word, bit := int(cpu/bits.UintSize), uintptr(1)<<(cpu%bits.UintSize)
	return errno != 0 || word >= len(p.taken) || p.taken[word].Or(bit)&bit == 0
}

// moveToFreeCPU moves the calling thread to a free CPU if its own is taken. Narrowing
// its affinity makes the kernel move it at once; it is then put back as it was.
func (p *placement) moveToFreeCPU() {
	if p.occupy() {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, free cpuMask
	if !affinity(syscall.SYS_SCHED_GETAFFINITY, &allowed) {
		return
	}
	for i := range free {
		free[i] = allowed[i] &^ p.taken[i].Load()
	}
	if affinity(syscall.SYS_SCHED_SETAFFINITY, &free) { // refused if empty
		affinity(syscall.SYS_SCHED_SETAFFINITY, &allowed)
		p.occupy()
	}
}

// affinity gets or sets the calling thread's mask and reports success.
func affinity(trap uintptr, mask *cpuMask) bool {
	_, _, errno := syscall.RawSyscall(trap, 0, unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)))
	return errno == 0
}

// yieldCPU lets any thread that waits for this CPU have it.
func yieldCPU() {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) // cannot fail on Linux
}
