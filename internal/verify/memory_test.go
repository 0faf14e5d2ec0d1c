package verify

import (
	"runtime"
	"testing"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
)

func TestTrialsTakeTurnsWhenMemoryIsShort(t *testing.T) {
	v := &verifier{footprint: engine.Footprint{Slot: 10}}
	trials := []trial{{plans: &plan.List{Window: 2}}, {plans: &plan.List{Window: 10 - engine.OtherCopies}}}
	cores := cgroup.CPUQuota().Threads(runtime.NumCPU())
	for free, want := range map[int64]int{0: 1, 199: 1, 200: min(2, cores), 1 << 40: cores} {
		if got := v.sideBySide(trials, machine.Memory{Free: free, Limit: "here"}); got != want {
			t.Errorf("with %d bytes free, %d run at once, want %d", free, got, want)
		}
	}
}

func TestSnapshotsThatCannotBeHandedOverAreRefused(t *testing.T) {
	v := &verifier{footprint: engine.Footprint{State: 1 << 50}}
	if err := v.admitHandoffs(4); !process.LacksMemory(err) {
		t.Errorf("got %v", err)
	}
}
