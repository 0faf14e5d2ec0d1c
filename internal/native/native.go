// Package native makes a game of a shared library: one written against
// include/rbbench.h, or a libretro core.
package native

import (
	"fmt"
	"regexp"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/native/dl"
)

var libraryName = regexp.MustCompile(`(?i)\.(so(\.\d+)*|dylib|dll)$`)

// IsLibrary reports whether source is named like a shared library.
func IsLibrary(source string) bool { return libraryName.MatchString(source) }

// Open loads a library, which runs its code, so only a game's process calls
// it. The goroutine that does so and drives the game must be locked to its thread.
func Open(path string) (game.Workload, error) {
	if _, err := dl.Open(path); err != nil {
		return game.Workload{}, err
	}
	return game.Workload{}, fmt.Errorf("%s: exports no rbbench_entry", path)
}
