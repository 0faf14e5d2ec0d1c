package server

import (
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/tracing"
	"github.com/rbbench/rbbench/internal/source/dl"
)

func (s *server) trace(t *protocol.Trace, reply *protocol.Reply) error {
	g := s.traced()
	if s.native && s.program == nil {
		g.FillStack = dl.FillStack
	}
	if t.Survey != nil {
		if err := s.beginSurvey(t.Survey); err != nil {
			return err
		}
	}
	if s.surveyor != nil {
		g.Played = s.surveyor.Played
	}
	return g.Trace(t, reply)
}

func (s *server) skipTo(a *protocol.SkipTo, reply *protocol.Reply) error {
	return s.traced().SkipTo(a, reply)
}

// traced hands the game over. No tick can be rewound after that.
func (s *server) traced() tracing.Game {
	s.marked = -1
	return tracing.Game{Engine: s.engine, Cursor: s.cursor, Ticks: s.plans.Ticks, Position: s.recorder.Position()}
}
