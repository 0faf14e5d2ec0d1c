package tracer

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	ntdll            = windows.NewLazySystemDLL("ntdll.dll")
	win32u           = windows.NewLazySystemDLL("win32u.dll")
	suspendThread    = kernel32.NewProc("SuspendThread")
	getThreadContext = kernel32.NewProc("GetThreadContext")
)

type registers struct{ pc, sp, fp uint64 }

// context is winnt.h's CONTEXT for x86-64.
type context struct {
	_        [0x30]byte
	flags    uint32
	_        [0x98 - 0x34]byte
	rsp, rbp uint64
	_        [0xf8 - 0xa8]byte
	rip      uint64
	_        [0x4d0 - 0x100]byte
}

// suspend stops a thread for the time of a call, unless it has ended.
func suspend(thread windows.Handle, stopped func(registers)) {
	const (
		controlAndInteger = 0x100003 // CONTEXT_CONTROL | CONTEXT_INTEGER
		alignment         = 16
		failed            = ^uint32(0)
	)
	room := new([unsafe.Sizeof(context{}) + alignment]byte)
	c := (*context)(unsafe.Pointer(&room[-uintptr(unsafe.Pointer(room))%alignment]))
	c.flags = controlAndInteger
	if count, _, _ := suspendThread.Call(uintptr(thread)); uint32(count) == failed {
		return
	}
	// SuspendThread only asks. This waits until the thread has stopped.
	if ok, _, _ := getThreadContext.Call(uintptr(thread), uintptr(unsafe.Pointer(c))); uint32(ok) != 0 {
		stopped(registers{c.rip, c.rsp, c.rbp})
	}
	_, _ = windows.ResumeThread(thread) // fails only if it has ended
}

// blockingCalls are the system calls in which a thread waits, by the start of their
// stubs. Windows has its DLLs at the same address in every process.
var blockingCalls = sync.OnceValue(func() map[uint64]State {
	calls := map[uint64]State{}
	for state, names := range map[State][]string{
		Parked: {
			"NtWaitForSingleObject", "NtWaitForMultipleObjects", "NtSignalAndWaitForSingleObject", "NtWaitForAlertByThreadId",
			"NtWaitForKeyedEvent", "NtReleaseKeyedEvent", "NtWaitForWorkViaWorkerFactory", "NtRemoveIoCompletion", "NtRemoveIoCompletionEx",
			"NtUserGetMessage", "NtUserWaitMessage", "NtUserMsgWaitForMultipleObjectsEx",
		},
		Sleeping: {
			"NtDelayExecution", "NtReadFile", "NtWriteFile", "NtFlushBuffersFile", "NtFlushBuffersFileEx", "NtLockFile",
			"NtDeviceIoControlFile", "NtFsControlFile", "NtAlpcSendWaitReceivePort",
		},
	} {
		for _, name := range names {
			for _, library := range []*windows.LazyDLL{ntdll, win32u} {
				if call := library.NewProc(name); call.Find() == nil {
					calls[uint64(call.Addr())] = state
				}
			}
		}
	}
	return calls
})

// stateAt tells from a thread's next instruction whether it waits.
func stateAt(pc uint64) State {
	const stubBytes = 32
	for start, state := range blockingCalls() {
		if pc-start < stubBytes {
			return state
		}
	}
	return Running
}
