package native

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/memory"
)

const maxState = 1 << 30

// nothing stands in for an empty buffer, since memcpy and Rust refuse NULL.
var nothing byte

func addressOf(b []byte) uintptr {
	if len(b) == 0 {
		return uintptr(unsafe.Pointer(&nothing))
	}
	return uintptr(unsafe.Pointer(&b[0]))
}

// bytesOf views count values, from first on.
func bytesOf[T any](first *T, count int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), count*int(unsafe.Sizeof(*first)))
}

// saver lets the game write straight into dst, with spare bytes of room beyond
// the size that it returns. A save has no error to return, so a failure
// panics, which the engine reports as the game's fault.
func saver(name string, fn, context uintptr, spare int, on *memory.Stack) func(dst []byte) []byte {
	return func(dst []byte) []byte {
		for again := false; ; again = true {
			room := dst[len(dst):cap(dst)]
			size := call(on, fn, context, addressOf(room), uintptr(len(room)), 0)
			switch {
			case size == failed:
				panic(name + " returned RBBENCH_FAILED")
			case size > maxState:
				panic(fmt.Sprintf("%s returned %d: want the size in bytes, at most 1 GiB", name, size))
			case int(size)+spare <= len(room):
				return dst[:len(dst)+int(size)]
			case again:
				panic(fmt.Sprintf("%s got the room it asked for, then asked for %d bytes: return the same size for the same state", name, size))
			}
			dst = slices.Grow(dst, int(size)+spare)
		}
	}
}

func loader(fn, context uintptr) func(src []byte) error {
	return func(src []byte) error {
		err := failure(dl.Call(fn, context, addressOf(src), uintptr(len(src))))
		runtime.KeepAlive(src) // the message may point into it
		return err
	}
}
