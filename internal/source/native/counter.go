//go:build amd64 || arm64

package native

// readCounter reads the processor's time counter.
func readCounter() uint64

// counterForC is the address of the same as a C function. It is a few instructions
// that know nothing of Go's runtime, so it runs on any stack and thread.
var counterForC uintptr

// stackPointerForC is the address of a C function that returns the stack pointer.
var stackPointerForC uintptr
