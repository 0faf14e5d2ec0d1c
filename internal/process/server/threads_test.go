package server

import (
	"runtime"
	"runtime/pprof"
	"testing"
)

func TestThreadsAreMadeBeforeAllocationsAreCounted(t *testing.T) {
	stockThreads()
	if made, want := pprof.Lookup("threadcreate").Count(), runtime.GOMAXPROCS(0)+threadsInTransit; made < want {
		t.Errorf("%d threads, want %d or more", made, want)
	}
}
