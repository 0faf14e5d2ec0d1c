// Package clock reads the system's own monotonic clock.
package clock

import "time"

// Shared reads a clock that all of the computer's processes share, on Linux and
// Windows. It allocates nothing.
func Shared() time.Duration { return read() }
