package dl

import (
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
)

// purego.SyscallN draws on a sync.Pool, which allocates after each collection
// and on each new thread, and that would count against the game. So this calls
// as cgo does, with the arguments on the goroutine's stack.

type callFrame struct {
	fn     uintptr
	args   [maxArgs]uintptr
	result uintptr
}

// trampoline is the address of the assembly that unpacks a callFrame.
var trampoline uintptr

//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn uintptr, arg unsafe.Pointer) int32

func call(fn uintptr, args []uintptr) uintptr {
	frame := callFrame{fn: fn}
	copy(frame.args[:], args)
	cgocall(trampoline, unsafe.Pointer(&frame))
	return frame.result
}

var (
	// entrance is the address of the assembly that calls receiver from C.
	entrance uintptr
	receiver = receive //nolint:unused // the assembly reads it
	first    atomic.Pointer[func(arg uintptr)]
)

func receive(arg uintptr) { (*first.Load())(arg) } //nolint:unused // called from C

// Callback returns a C function void(void *) that calls fn, and allocates
// nothing. A process can make about 2,000. The first is the fastest: it goes
// round purego's reflection, and a lock that all threads would share.
func Callback(fn func(arg uintptr)) uintptr {
	if first.CompareAndSwap(nil, &fn) {
		return entrance
	}
	return purego.NewCallback(fn)
}
