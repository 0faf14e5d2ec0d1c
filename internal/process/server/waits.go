package server

import (
	"runtime"
	"runtime/metrics"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// noteWaits has the ticks record each call's wait for a core. The function that it
// returns ends that, and tells the reply what else of the game's ran meanwhile.
func (s *server) noteWaits(reply *protocol.Reply) (end func()) {
	if s.program != nil {
		return s.program.noteWaits(reply)
	}
	s.engine.NoteWaits(true)
	used, started := machine.UnfollowedTime(), goroutinesStarted()
	return func() {
		s.engine.NoteWaits(false)
		reply.OtherThreads = machine.UnfollowedTime() - used
		kept := runtime.NumGoroutine() - s.goroutines - (s.engine.Workers() - 1)
		// The collector starts a goroutine for each processor, once.
		reply.Goroutines = kept > 0 || goroutinesStarted()-started > runtime.GOMAXPROCS(0)
	}
}

func goroutinesStarted() int {
	samples := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64())
}
