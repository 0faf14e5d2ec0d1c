package server

import (
	"os"

	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/process/conform"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// conform checks a program's implementation of its protocol.
func (s *server) conform(l protocol.Launch, reply *protocol.Reply) (err error) {
	reply.Conformance, err = conform.Run(func() (_ conform.Subject, g link.Greeting, err error) {
		own := l // each process has pipes of its own
		if own.Folder, err = os.MkdirTemp(l.Folder, ""); err != nil {
			return nil, g, err
		}
		if _, err := s.launch(own); err != nil {
			return nil, g, err
		}
		return s.program, s.program.Greeting, nil
	}, func() { l.Quiet = true }) // so that the output ends with that of the first failure
	return err
}
