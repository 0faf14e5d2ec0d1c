// Package native makes a game of a shared library: one written against
// include/rbbench.h, or a libretro core.
package native

import (
	"fmt"
	"regexp"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/internal/source/memory"
)

var libraryName = regexp.MustCompile(`(?i)\.(so(\.\d+)*|dylib|dll)$`)

// IsLibrary reports whether source is named like a shared library.
func IsLibrary(source string) bool { return libraryName.MatchString(source) }

// Open loads a library, which runs its code, so only a game's process calls
// it. The goroutine that does so and drives the game must be locked to its thread.
func Open(path string) (game.Workload, error) {
	lib, err := dl.Open(path)
	if err != nil {
		return game.Workload{}, err
	}
	return workloadOf(lib, path, nil)
}

// workloadOf describes a loaded library. m is nil for a game that saves itself.
func workloadOf(lib *dl.Library, path string, m *memory.Memory) (game.Workload, error) {
	entry := lib.Symbol(entrySymbol)
	if entry == 0 {
		if libretro.Recognise(lib) {
			return libretro.Workload(lib, path)
		}
		return game.Workload{}, fmt.Errorf(`%s: exports no %s and is no libretro core: define it after including rbbench.h, `+
			`which gives it extern "C" and default visibility (in Rust, #[no_mangle] pub extern "C")`, path, entrySymbol)
	}
	dl.AllowCallbacksOnFibers() // for a library from before rbbench.h had a log
	w, err := describe(dl.Call(entry), path, m)
	if err != nil {
		return game.Workload{}, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}
