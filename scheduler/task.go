// Package scheduler runs a graph of tasks on a pool of persistent workers.
//
// It is built for graphs that are compiled once and run thousands of times a
// second: a run allocates nothing, the caller takes part in it, and idle
// workers spin for a while before they park.
package scheduler

import "fmt"

// A Task is one node of a graph. It is known by its index in the slice given
// to [Compile].
type Task struct {
	// Name is unique within the graph.
	Name string
	// After names the tasks that must finish before this one starts.
	After []string
	// Exclusive names the resources that the task holds, over all its chunks.
	// Tasks that share one run in a fixed order: the depth-first post-order
	// reached by visiting tasks as declared, each task's After list first.
	Exclusive []string
	// Priority decides between ready tasks: the highest starts first.
	Priority int
	// Chunks splits the task into that many calls of Run, which may be
	// parallel. With 0 or 1 there is one call.
	Chunks int
	// Run does the work. No two calls of a run overlap on one worker, so
	// worker can index scratch memory.
	Run func(worker, chunk int)
}

// An Edge says that task From finishes before task To starts.
type Edge struct {
	From, To int
	// Exclusive is the resource that adds the edge, or "" for a declared
	// dependency.
	Exclusive string
}

// A Span records one call of a task's Run.
type Span struct {
	Task          int32
	Chunk, Worker int16
	Start, End    int64 // nanoseconds on the clock of [Now]
}

// Now returns monotonic nanoseconds since the process started. On Windows it
// reads QueryPerformanceCounter, since the clock of package time moves there in
// steps of 0.5 to 15.6 ms.
func Now() int64 { return readClock() }

// A PanicError reports a task that panicked or called [runtime.Goexit].
type PanicError struct {
	Task  string
	Value string // the panic's value, as fmt prints it
	Stack []byte // of the task's goroutine, where it failed
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("task %q panicked: %s", e.Task, e.Value)
}
