package tracer

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

type registers struct {
	pc, sp, fp uint64
	// call is the number of the system call that the thread is leaving. On arm64 it is
	// just a register, which holds that if the last instruction was such a call.
	call uint64
}

// layout says where the registers are in the kernel's user_regs_struct, in words.
var layout, knownProcessor = map[string]struct{ pc, sp, fp, call int }{
	"amd64": {pc: 16, sp: 19, fp: 4, call: 15},
	"arm64": {pc: 32, sp: 31, fp: 29, call: 8},
}[runtime.GOARCH]

// suspend stops one thread of a process for the time of a call. It is traced only
// for that long: so its signals never wait for the tracer, and a debugger can attach.
// The end of the process child is left for the caller to wait for.
func suspend(child, thread int, stopped func(registers)) error {
	if !knownProcessor {
		return unix.ENOSYS
	}
	if err := unix.PtraceSeize(thread); err != nil {
		return err
	}
	_ = unix.PtraceInterrupt(thread) // if the thread is ending, the wait says so
	var info unix.Siginfo
	// A tracer hears of stops without asking. WNOWAIT leaves the game's end to the caller.
	for errors.Is(unix.Waitid(unix.P_PID, thread, &info, unix.WEXITED|unix.WNOWAIT|unix.WALL, nil), unix.EINTR) {
		continue
	}
	err := ptrace(unix.PTRACE_GETSIGINFO, thread, 0, unsafe.Pointer(&info))
	if err == nil {
		if at, err := registersOf(thread); err == nil {
			stopped(at)
		}
		// A signal may have stopped the thread first, and must still reach it.
		var signal uintptr
		if info.Code>>8 != unix.PTRACE_EVENT_STOP {
			signal = uintptr(info.Signo)
		}
		if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(thread), 0, signal, 0, 0); errno != 0 {
			err = errno
		}
	}
	// A thread that ends while it is traced keeps its process from ending, until it is reaped.
	for err != nil && thread != child {
		if _, failed := unix.Wait4(thread, nil, unix.WALL, nil); !errors.Is(failed, unix.EINTR) {
			break
		}
	}
	return err
}

func registersOf(thread int) (registers, error) {
	const generalRegisters = 1 // NT_PRSTATUS
	var words [34]uint64       // as many as arm64 has
	room := unix.Iovec{Base: (*byte)(unsafe.Pointer(&words))}
	room.SetLen(int(unsafe.Sizeof(words)))
	err := ptrace(unix.PTRACE_GETREGSET, thread, generalRegisters, unsafe.Pointer(&room))
	return registers{words[layout.pc], words[layout.sp], words[layout.fp], words[layout.call]}, err
}

func ptrace(request uintptr, thread int, address uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, request, uintptr(thread), address, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
