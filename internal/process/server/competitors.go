package server

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// competitorMemory is what each competing thread works on. It is larger than a
// core's own caches, as a render thread's data is.
const competitorMemory = 4 << 20

// competitors are threads that work beside the game, as an engine's render and
// audio threads do.
type competitors struct {
	memory [][]uint64
	// pace is how many words a thread gets through in a nanosecond, undisturbed.
	// It does that much work whatever it has to wait for.
	pace float64
}

func (c *competitors) prepare(threads int) {
	for len(c.memory) < threads {
		c.memory = append(c.memory, make([]uint64, competitorMemory/8))
		// Each gets a thread of its own, for the system to schedule.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
		for range 5 {
			start := scheduler.Now()
			churn(c.memory[len(c.memory)-1], competitorMemory/8)
			c.pace = max(c.pace, competitorMemory/8/float64(max(scheduler.Now()-start, 1)))
		}
	}
}

func churn(memory []uint64, words int) {
	var x uint64
	for i := range words {
		word := &memory[i%(competitorMemory/8)]
		x = (x^*word)*0x9e3779b97f4a7c15 + 1
		*word = x
	}
}

// start runs the threads, each once a period, until stop is called.
func (c *competitors) start(threads []result.Competitor, period time.Duration) (stop func()) {
	c.prepare(len(threads))
	var group sync.WaitGroup
	done := make(chan struct{})
	for i, thread := range threads {
		group.Go(func() {
			for next := time.Now().Add(rand.N(period)); ; next = next.Add(period) {
				select {
				case <-done:
					return
				case <-time.After(time.Until(next)):
					churn(c.memory[i], int(float64(min(thread.Work, int64(period)))*c.pace))
				}
			}
		})
	}
	return func() {
		close(done)
		group.Wait()
	}
}
