package dl

import "unsafe"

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
