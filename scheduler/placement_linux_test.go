package scheduler

import (
	"runtime"
	"syscall"
	"testing"
)

func TestMovingLeavesAffinityAsItWas(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after cpuMask
	if !affinity(syscall.SYS_SCHED_GETAFFINITY, &before) {
		t.Skip("affinity is not available")
	}
	var p placement
	p.begin()
	for range runtime.NumCPU() + 1 { // the last finds every CPU taken
		p.moveToFreeCPU()
		if !affinity(syscall.SYS_SCHED_GETAFFINITY, &after) || after != before {
			t.Fatalf("affinity went from %x to %x", before, after)
		}
	}
}
