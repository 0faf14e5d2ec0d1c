//go:build !linux

package scheduler

import "time"

// Outside Linux there is only time.Sleep. The lead makes up for its lateness.
const timerOvershoot = 0

func sleepExactly(until int64) { time.Sleep(time.Duration(until - Now())) }
