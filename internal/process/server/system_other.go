//go:build !linux

package server

import (
	"io"
	"os"
)

// requestsFrom returns the stream of the parent's requests, and ends this
// process when the parent ends, even if the game never returns.
func requestsFrom(pipe *os.File) io.Reader {
	r, w := io.Pipe()
	go func() {
		_, _ = io.Copy(w, pipe) // whatever ends it, the parent is gone
		os.Exit(0)
	}()
	return r
}

func moveToCore(int) {}

func onCore(int, int, func()) {}
