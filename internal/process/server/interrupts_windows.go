package server

import (
	"os"
	"os/signal"
)

// ignoreInterrupts leaves it to the parent to decide on Ctrl-C and Ctrl-Break, which
// reach every process of the console. signal.Ignore would pass them on to Windows,
// which ends the process.
func ignoreInterrupts() { signal.Notify(make(chan os.Signal, 1), os.Interrupt) }
