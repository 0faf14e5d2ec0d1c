package server

import (
	"github.com/rbbench/rbbench/internal/engine/survey"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

func (s *server) survey(r *protocol.Survey, reply *protocol.Reply) (err error) {
	if s.surveyor == nil {
		if err := s.beginSurvey(r); err != nil {
			return err
		}
	}
	s.engine.Wake()
	reply.Surveyed, err = s.surveyor.Finish()
	return err
}

func (s *server) beginSurvey(r *protocol.Survey) (err error) {
	s.surveyor, err = survey.Begin(survey.Game{
		Engine: s.engine,
		Frames: s.plans.Ticks - s.cursor.Tick,
		Advance: func() error {
			if err := s.next(false); err != nil {
				return err
			}
			_, err := s.engine.Run(s.plan)
			return err
		},
		Beat: func() { s.recorder.Position().Beat++ },
	}, *r)
	return err
}
