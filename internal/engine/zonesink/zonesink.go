// Package zonesink carries zones that are already over from a library to whoever
// drives it. A [game.Frame] takes only zones that begin and end as it is told of
// them, and a library has its own written down until the call returns.
package zonesink

import (
	"sync"

	"github.com/rbbench/rbbench/game"
)

// Zone is a timing that is over.
type Zone struct {
	ID         int32
	Thread     int   // where it began; the system's id only for a Sink that needs threads
	Start, End int64 // on scheduler.Now's clock
}

// Sink takes the zones of one frame, during the step or task that has the frame.
type Sink interface {
	// ZoneID numbers a name, which it may keep.
	ZoneID(name string) int32
	AddZone(Zone)
	// NeedsThreads asks for the system's ids of threads, which cost more.
	NeedsThreads() bool
}

var sinks sync.Map // of Sink, by *game.Frame

// Attach gives f a sink, before any game sees f.
func Attach(f *game.Frame, s Sink) { sinks.Store(f, s) }

// Detach lets go of a frame that is no longer used.
func Detach(f *game.Frame) { sinks.Delete(f) }

// Of returns f's sink. That of a frame with none attached drops its zones.
func Of(f *game.Frame) Sink {
	if s, found := sinks.Load(f); found {
		return s.(Sink)
	}
	return discard{}
}

type discard struct{}

func (discard) ZoneID(string) int32 { return 0 }
func (discard) AddZone(Zone)        {}
func (discard) NeedsThreads() bool  { return false }
