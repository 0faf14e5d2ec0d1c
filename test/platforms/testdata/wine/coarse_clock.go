package scheduler

import "time"

var clockOrigin = time.Now()

// readClock is as coarse as package time's clock is on real Windows.
func readClock() int64 { return int64(time.Since(clockOrigin).Truncate(time.Millisecond)) }
