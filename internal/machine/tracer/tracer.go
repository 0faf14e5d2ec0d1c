// Package tracer samples a game process from its parent, which needs no privilege:
// the parent suspends a thread, reads its registers and stack, and resumes it.
//
// The game's process asks for samples and makes sense of them, as it knows its own
// libraries and tasks. It cannot take them itself: Linux lets no process trace its
// own threads, and on Windows it could suspend one that holds a lock of Go's runtime.
// A game that is its own program is sampled by the same parent, on the same request.
package tracer

import (
	"encoding/binary"
	"fmt"
	"time"
)

// variable tells the game's process of the link. A build of another release may
// be the game, so any change to the structs below needs a new name here.
const variable = "RBBENCH_TRACER_1"

// linkFormat is its value: the parent's id, and the game's two ends of the pipes.
const linkFormat = "%d %d %d"

// Variable returns the entry for the game's environment. It takes the numbers that
// [Tracer.Pipes] have in the game's process.
func Variable(parent int, requests, batches uintptr) string {
	return variable + "=" + fmt.Sprintf(linkFormat, parent, requests, batches)
}

// Request says how to sample. The zero value ends the sampling.
type Request struct {
	Period time.Duration // the mean time between looks at the threads
	// Batch is the least time between two batches of samples.
	Batch time.Duration
	// A thread that runs code from SkipFrom up to SkipTo gives no sample.
	SkipFrom, SkipTo uint64
	StackBytes       uint32
	// Waits asks for threads that do not run too. Only Windows gives them.
	Waits bool
	// Signal has each running thread sent SIGPROF in place of a sample, for Go's
	// own profiler. Only Linux does that.
	Signal bool
}

// naming is a request with no Period, which names the process that the next request is
// about: a program that the game's process has started. Older builds never send one.
func naming(program int) Request { return Request{SkipFrom: uint64(program)} }

// named is the inverse of naming, and 0 for any other request.
func (r Request) named() (program int) {
	if r.Period != 0 {
		return 0
	}
	return int(r.SkipFrom)
}

// State is what a thread was doing.
type State uint32

// The states.
const (
	Running  State = iota
	Sleeping       // or in I/O
	Parked         // until another thread wakes it
)

// Sample is a thread at one moment.
type Sample struct {
	Moment
	Stack []byte // from SP up
}

// Moment is the part of a sample that has a fixed size.
type Moment struct {
	Thread     uint32
	State      State
	When       time.Duration // by clock.Shared
	Time       time.Duration // that the sample stands for
	PC, SP, FP uint64
	StackBytes uint32
}

// batch goes before each run of samples. The first of a profile is empty.
type batch struct {
	Until time.Duration // all samples from before this time have been sent
	Bytes uint32
	Errno uint32 // why there will be no samples, or 0
	Last  bool
}

var order = binary.LittleEndian
