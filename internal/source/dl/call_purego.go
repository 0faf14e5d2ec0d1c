//go:build (darwin && (amd64 || arm64)) || (linux && arm64)

package dl

import (
	"sync"

	"github.com/ebitengine/purego"
)

// SyscallN makes its arguments escape, so they are lent from a pool.
var arguments = sync.Pool{New: func() any { return new([maxArgs]uintptr) }}

func call(fn uintptr, args []uintptr) uintptr {
	lent := arguments.Get().(*[maxArgs]uintptr)
	result, _, _ := purego.SyscallN(fn, lent[:copy(lent[:], args)]...)
	arguments.Put(lent)
	return result
}

// Callback returns a C function void(void *) that calls fn, and allocates
// nothing. A process can make about 2,000.
func Callback(fn func(arg uintptr)) uintptr { return purego.NewCallback(fn) }
