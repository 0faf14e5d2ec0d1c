package scheduler

import "github.com/rbbench/rbbench/internal/machine/clock"

var clockOrigin = clock.Shared()

func readClock() int64 { return int64(clock.Shared() - clockOrigin) }
