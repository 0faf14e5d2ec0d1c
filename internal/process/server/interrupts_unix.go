//go:build unix

package server

import (
	"os"
	"os/signal"
	"syscall"
)

// ignoreInterrupts leaves it to the parent to decide on Ctrl-C, which reaches the
// whole foreground group. A process that waits its turn is stopped, and is hung up
// on if the shell that started rbbench ends.
func ignoreInterrupts() { signal.Ignore(os.Interrupt, syscall.SIGHUP) }
