//go:build !windows

package scheduler

import "time"

var clockOrigin = time.Now()

func readClock() int64 { return int64(time.Since(clockOrigin)) }
