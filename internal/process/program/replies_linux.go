package program

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/rbbench/rbbench/internal/machine"
)

// repliesFrom reads a pipe without waking Go's monitor thread, which would then take a
// core from the game early in each tick.
func repliesFrom(pipe *os.File, over *atomic.Bool) io.Reader {
	return machine.BusyReader(pipe, over.Load)
}
