//go:build !linux && !windows

package clock

import "time"

var origin = time.Now()

func read() time.Duration { return time.Since(origin) }
