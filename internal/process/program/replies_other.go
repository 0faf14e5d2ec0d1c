//go:build unix && !linux

package program

import (
	"io"
	"os"
	"sync/atomic"
)

func repliesFrom(pipe *os.File, _ *atomic.Bool) io.Reader { return pipe }
