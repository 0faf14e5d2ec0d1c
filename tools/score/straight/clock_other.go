//go:build !unix

package straight

import "time"

var started = time.Now()

// threadTime is the wall clock here, so the machine must be quiet.
func threadTime() time.Duration { return monotonicTime() }

func monotonicTime() time.Duration { return time.Since(started) }
