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
		if gc, delay := p.Read(int64(i+1) * interval); gc != collect || delay < 0 {
			t.Errorf("reading %d: gc %v, delay %d", i, gc, delay)
		}
	}
}
