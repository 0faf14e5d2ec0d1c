//go:build !amd64 && !arm64

package native

// No library can be loaded here.

func readCounter() uint64 { return 0 }

var counterForC, stackPointerForC uintptr
