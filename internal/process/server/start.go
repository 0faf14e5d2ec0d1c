package server

import (
	"fmt"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/scheduler"
)

// begin takes the game that was just opened to the start of its match.
func (s *server) begin(b *protocol.Begin, reply *protocol.Reply) (err error) {
	start := plan.Start{Frame: b.Frame}
	if b.State != "" {
		// A copy on write, since a game may take a snapshot for its own.
		data, err := mapFile(b.State, mmap.COPY)
		if err != nil {
			return refusal{err}
		}
		start.State = &plan.State{Bytes: data, Parts: b.Parts}
	}
	if b.LeadIn != "" {
		if start.LeadIn, err = mapPlans(b.LeadIn); err != nil {
			return refusal{err}
		}
	}
	var adapt func([][]byte)
	if s.copied != nil {
		adapt = s.copied.Import
	}
	s.engine.Wake()
	if reply.StateSizes, err = s.engine.Begin(start, adapt); err != nil {
		return err
	}
	if s.copied != nil && start.LeadIn != nil {
		s.checkLeadIn(start)
	}
	if s.program != nil {
		if err := s.warmUp(s.engine, b.WarmUp); err != nil {
			return err
		}
	}
	s.ready(reply)
	return nil
}

// checkLeadIn looks at a library's memory as between two timed ticks. That finds state outside
// the snapshots, and clears what the last frame left on the stacks.
func (s *server) checkLeadIn(start plan.Start) {
	position := s.recorder.Position()
	position.Stage, position.Frame = flight.LeadingIn, int64(start.Origin()-1)
	s.copied.Thorough(false)
	s.copied.Check()
	position.Stage = flight.InMatch
}

// ready ends the set-up.
func (s *server) ready(reply *protocol.Reply) {
	reply.Footprint = s.engine.Footprint()
	runtime.GC() // so that set-up's garbage is not collected in the first ticks
	s.probe = machine.NewProbe(scheduler.Now())
}

// mapFile keeps a file off the heap, where it would make the game's collections
// rarer than they really are.
func mapFile(path string, access int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := mmap.Map(file, access, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func mapPlans(path string) (*plan.List, error) {
	data, err := mapFile(path, mmap.RDONLY)
	if err != nil {
		return nil, err
	}
	return plan.Parse(data)
}
