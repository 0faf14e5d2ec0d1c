package scheduler

import (
	"testing"
	"time"
)

func TestNowAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(100, func() { Now() }); n != 0 {
		t.Errorf("Now allocates %v times", n)
	}
}

func TestNowCountsNanoseconds(t *testing.T) {
	const sleep, coarsestStep = 40 * time.Millisecond, 16 * time.Millisecond
	before, start := time.Now(), Now()
	time.Sleep(sleep)
	counted, passed := time.Duration(Now()-start), time.Since(before)
	if counted < sleep-coarsestStep || counted > passed+coarsestStep {
		t.Errorf("Now counted %v in a sleep of %v, which took %v", counted, sleep, passed)
	}
}

func BenchmarkNow(b *testing.B) {
	for b.Loop() {
		Now()
	}
}
