package machine

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestCollectionShowsOnce(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	p := NewProbe(0)
	for i, collect := range []bool{false, true, false, true, true, false} {
		if collect {
			runtime.GC()
		}
		if gc, delay := p.Read(int64(i+1) * interval); gc != collect || delay.RunQueue < 0 {
			t.Errorf("reading %d: gc %v, delay %+v", i, gc, delay)
		}
	}
}

func TestThrottlingCountsOnlyAsFarAsAThreadWaited(t *testing.T) {
	for name, c := range map[string]struct {
		runQueue, longest, ofGroup int64
		want                       Delay
	}{
		"a busy machine":            {30, 30, 0, Delay{30, 0}},
		"two cores at once":         {40, 40, 80, Delay{40, 40}},
		"another process":           {0, 0, 50, Delay{}},
		"a thread that seldom runs": {0, 50, 50, Delay{50, 50}},
	} {
		if got := withThrottling(c.runQueue, c.longest, c.ofGroup); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
