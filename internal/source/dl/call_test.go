//go:build (linux || darwin) && (amd64 || arm64)

package dl

import (
	"testing"

	"github.com/ebitengine/purego"
)

//go:noinline
func deepen(n int) int {
	var room [256]byte
	if n == 0 {
		return 0
	}
	room[n%len(room)] = 1
	return deepen(n-1) + int(room[n%len(room)])
}

func TestCallPassesSixArgumentsWhileTheStackMoves(t *testing.T) {
	fn := purego.NewCallback(func(a, b, c, d, e, f uintptr) uintptr {
		return uintptr(deepen(1000))<<32 | a<<20 | b<<16 | c<<12 | d<<8 | e<<4 | f
	})
	if got, want := Call(fn, 1, 2, 3, 4, 5, 6), uintptr(1000<<32|0x123456); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestCallAndCallbackAllocateNothing(t *testing.T) {
	for _, which := range []string{"first", "later"} {
		var got uintptr
		fn := Callback(func(arg uintptr) { got = arg })
		if n := testing.AllocsPerRun(100, func() { Call(fn, 7) }); n != 0 || got != 7 {
			t.Errorf("the %s callback made %v allocations, and its argument was %d", which, n, got)
		}
	}
}
