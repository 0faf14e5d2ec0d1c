//go:build amd64 || arm64

package dl

// liftStackGuard is the address of a C function, in assembly, that tells Go's
// runtime that the calling thread's stack has no lower end.
var liftStackGuard uintptr

// AllowCallbacksOnFibers lets C code on the calling thread call back into Go from
// a stack of its own. The goroutine must be locked to the thread.
//
// A callback runs a little of Go's runtime on the stack that it came from. The
// runtime takes a stack below the thread's own for an overflow, and ends the
// process. This turns that check off. A true overflow still hits the guard page.
func AllowCallbacksOnFibers() { Call(liftStackGuard) }
