package engine

import (
	"bytes"
	"errors"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
)

const mib = 1 << 20

// withFree starts a game in a process that always has so many bytes free.
func withFree(t *testing.T, spec game.Spec, window int, free int64) (*Engine, *Shortage) {
	t.Helper()
	g, err := game.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(g, Options{Workers: 1, Window: window, FreeMemory: func() machine.Memory { return machine.Memory{Free: free, Limit: "here"} }})
	shortage, short := errors.AsType[*Shortage](err)
	if err == nil {
		t.Cleanup(e.Close)
	} else if !short {
		t.Fatal(err)
	}
	return e, shortage
}

// sized is a game whose state has size(frames simulated) bytes.
func sized(size func(frames int) int) game.Spec {
	frames := 0
	return game.Spec{
		Step: func(f *game.Frame) { frames = f.Number() + 1 },
		Save: func(dst []byte) []byte { return append(dst, make([]byte, size(frames))...) }, Load: loadNothing,
	}
}

func TestSnapshotsAreRefusedOnlyIfTheyCannotFit(t *testing.T) {
	const state, window = 4 * mib, 6
	want := Footprint{State: state, Slot: state + state/4 + pageSize, Slots: window}
	spec := sized(func(int) int { return state })
	// The first save's buffer is given back.
	if e, s := withFree(t, spec, window, want.Bytes()-state); s != nil || e.Footprint() != want {
		t.Errorf("an exact fit: %v", s)
	}
	if _, s := withFree(t, spec, window, want.Bytes()-state-mib); s == nil || s.Footprint != want || s.Room.Free >= want.Bytes() {
		t.Errorf("got %v, want a shortage of %+v", s, want)
	}
}

func TestAStateThatOutgrowsMemoryIsRefused(t *testing.T) {
	plans := plan.Forced(plan.NewInputs(10, 0, 0), 10, 4)
	e, s := withFree(t, sized(func(frames int) int { return map[int]int{7: 4 * mib, 8: 16 * mib}[frames] }), plans.Window, 40*mib)
	for c := plans.Cursor(); s == nil && c.Tick < plans.Ticks; {
		_, err := e.Run(c.Next())
		s, _ = errors.AsType[*Shortage](err)
		// Frame 6 makes the state 4 MiB, which fits, and frame 7 makes it 16.
		if (s != nil) != (c.Tick == 8) {
			t.Fatalf("after %d ticks: %v", c.Tick, err)
		}
	}
	if s == nil || s.State != 16*mib {
		t.Errorf("got %v", s)
	}
}

func TestSlotsAreJudgedByWhatEachOneAdds(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells what a save adds")
	}
	const size, window = 32 * mib, 100
	for name, fits := range map[string]bool{"a copy in each slot": false, "one pool for all": true} {
		slots := map[int][]byte{}
		spec := game.Spec{
			Step: func(*game.Frame) {}, Checksum: func() uint64 { return 0 }, LoadSlot: func(int) error { return nil },
			SaveSlot: func(slot int) {
				if slot == 0 || !fits {
					slots[slot] = bytes.Repeat([]byte{1}, size)
				}
			},
		}
		debug.FreeOSMemory()
		if _, s := withFree(t, spec, window, size*window/4); (s == nil) != fits {
			t.Errorf("%s: got %v", name, s)
		}
	}
}
