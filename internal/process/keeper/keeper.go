// Package keeper starts a game process so that it, and every process that it
// starts in turn, ends when rbbench says so or dies.
//
// Windows has job objects for that. Elsewhere a small copy of this program, the
// keeper, stands between rbbench and the game, and outlives both.
// Whichever is the game's parent also samples it on request, through package tracer.
package keeper

import "os"

// Command is a program to start.
type Command struct {
	Path string
	// Args follow the program's name, and the numbers of Pipes follow them.
	Args   []string
	Pipes  []*os.File
	Output *os.File // its standard output and error
}

// Exit is how a process ended.
type Exit struct {
	Text string // as in "exit status 2" or "signal: killed"
	// WindowsCode is the exit code there, which may be that of an exception.
	WindowsCode uint32
	// Signalled says that a signal or its console ended it, and Killed that this was SIGKILL.
	Signalled, Killed bool
	PeakMemory        int64 // in bytes, or 0 if unknown
}
