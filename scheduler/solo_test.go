package scheduler

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

// Two tasks that wait for each other finish only if the solo is stopped.
func TestAStalledSoloIsShared(t *testing.T) {
	if min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) < 2 {
		t.Skip("a solo run needs a second core to watch it")
	}
	for _, spin := range []time.Duration{0, -1} {
		var met sync.WaitGroup
		meet := func(_, _ int) { met.Done(); met.Wait() }
		g := compile(t, []Task{
			{Name: "first", Run: nothing},
			{Name: "left", After: []string{"first"}, Run: meet},
			{Name: "right", After: []string{"first"}, Run: meet},
		})
		p := NewPool(Options{Workers: 2, Spin: spin})
		for range 20 {
			met.Add(2)
			g.record = soloRecord{tiny: true}
			run(t, p, g, nil)
			if g.record.due() {
				t.Fatal("the run after a stopped solo would be solo again")
			}
		}
		p.Close()
	}
}
