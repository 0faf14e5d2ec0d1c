package server

import (
	"errors"

	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

func (s *server) explore(packed *protocol.Packed, reply *protocol.Reply) error {
	if len(packed.Parts) != 1 {
		return errors.New("a batch of trials has one part")
	}
	batch, err := explore.Unpack[explore.Batch](packed.Parts[0])
	if err == nil && s.explorer == nil {
		s.explorer, err = explore.New(s.engine, s.recorder.Position(), s.plans.Players*s.plans.InputSize)
	}
	if err != nil {
		return err
	}
	report, err := s.explorer.Explore(batch)
	if err != nil {
		return err
	}
	if report.Resident = machine.Resident(); s.program != nil && s.program.pid() != 0 {
		report.Resident += machine.ResidentOf(s.program.pid())
	}
	data, err := explore.Pack(report)
	reply.Explored = &protocol.Packed{Parts: [][]byte{data}}
	return err
}
