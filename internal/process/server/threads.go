package server

import (
	"runtime"
	"sync"
)

// threadsInTransit allows for threads that hold no processor and are not idle
// either, such as those that a busy machine has not yet let go to sleep.
const threadsInTransit = 8

// stockThreads leaves the runtime with idle threads. Counting allocations stops
// and starts the world, which wakes threads; if the runtime had to make one then,
// what it allocates for that would be counted as the game's.
var stockThreads = sync.OnceFunc(func() {
	var held, released sync.WaitGroup
	count := runtime.GOMAXPROCS(0) + threadsInTransit
	held.Add(count)
	for range count {
		released.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			held.Done()
			held.Wait()
		})
	}
	released.Wait()
})
