//go:build amd64 || arm64

package dl

// switchStack is the address of the assembly that CallOn goes through.
var switchStack uintptr

// CallOn is [Call] on the stack that ends at top, which must be a multiple of 16. The
// function starts with zeros in the registers that it may save, so that nothing of the caller's
// reaches its stack. It is only for Linux.
func CallOn(top, fn, a, b, c, d uintptr) uintptr { return Call(switchStack, a, b, c, d, fn, top) }
