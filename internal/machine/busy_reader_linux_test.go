package machine

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

// A collection has to stop the reader. If it cannot, this test hangs.
func TestABusyReaderLetsTheCollectorRun(t *testing.T) {
	empty, open, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer empty.Close()
	defer open.Close()
	var over atomic.Bool
	time.AfterFunc(20*time.Millisecond, func() {
		runtime.GC()
		over.Store(true)
	})
	if _, err := BusyReader(empty, over.Load).Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the end of the pipe", err)
	}
}
