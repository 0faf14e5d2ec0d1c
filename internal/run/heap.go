package run

import "runtime/debug"

const (
	// From longRun ticks on, this process's heap is mostly the run's own figures. They hold no
	// pointers, so collecting after only tightGrowth percent of growth costs little time.
	longRun     = 20_000
	tightGrowth = 30
)

// keepHeapTight keeps Go from doubling a long run's memory with garbage, until undo is called.
// The game's processes are not affected.
func keepHeapTight(ticks int) (undo func()) {
	if ticks < longRun {
		return func() {}
	}
	before := debug.SetGCPercent(tightGrowth)
	return func() { debug.SetGCPercent(before) }
}
