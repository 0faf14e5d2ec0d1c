package child

import (
	"cmp"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// printByLine has a library's C runtime flush standard output at each newline.
// Into a pipe it would hold the text back, and lose it when the process ends.
func printByLine(library string) {
	const byLine = 1 // _IOLBF, on Linux and macOS
	lib, err := dl.Open(library)
	if err != nil {
		return // whoever needs the library says why
	}
	stdout, setvbuf := cmp.Or(lib.Symbol("stdout"), lib.Symbol("__stdoutp")), lib.Symbol("setvbuf")
	if stdout != 0 && setvbuf != 0 {
		dl.Call(setvbuf, *(*uintptr)(dl.Pointer(stdout)), 0, byLine, 0)
	}
}
