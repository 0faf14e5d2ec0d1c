//go:build unix && (amd64 || arm64)

package dl

// stackFillSize is how far down FillStack reaches. A save's own frames lie well within it.
const stackFillSize = 32 << 10

// fillStack is the address of a C function, in assembly, of a byte and a count.
var fillStack uintptr

// FillStack sets the unused part of this thread's C stack, where the next call's
// uninitialised variables will lie.
func FillStack(value byte) { Call(fillStack, uintptr(value), stackFillSize) }
