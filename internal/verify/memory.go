package verify

import (
	"fmt"
	"runtime"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
)

// admitHandoffs refuses the fresh check if this process cannot hold so many more
// of the straight run's snapshots.
func (v *verifier) admitHandoffs(count int) error {
	need, free := engine.Footprint{State: v.footprint.State, Slot: v.footprint.State, Slots: int64(count)}, machine.FreeMemory()
	if free.Holds(need.Bytes()) {
		return nil
	}
	shortage := engine.Shortage{Footprint: need, Room: free}
	return &process.NoMemory{Cause: shortage.Error(), Cure: fmt.Sprintf("leave out the check that holds them with --skip %s, or give the run more memory", settings.CheckFresh)}
}

// sideBySide returns how many of the trials may run at once: one for each core,
// as far as memory and a CPU quota allow.
func (v *verifier) sideBySide(trials []trial, free machine.Memory) int {
	slots := 0
	for _, t := range trials {
		slots = max(slots, t.plans.Window)
	}
	each, width := int64(slots+engine.OtherCopies)*v.footprint.Slot, cgroup.CPUQuota().Threads(runtime.NumCPU())
	for width > 1 && !free.Holds(int64(width)*each) {
		width--
	}
	return width
}
