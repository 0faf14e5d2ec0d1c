package server

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// botStream keeps the bot's random numbers apart from every made-up player's.
const botStream = 1 << 32

// playBot runs straight plans with the inputs that the bot makes of theirs. Each frame's
// are logged before it is simulated, so that they outlast a crash in it.
func (s *server) playBot(b *protocol.Bot) error {
	if s.bot == nil && s.program == nil {
		return errors.New("the game has no bot")
	}
	s.engine.Wake()
	random, size := rand.New(rand.NewPCG(b.Seed, botStream)), s.plans.InputSize
	for s.cursor.Tick < s.plans.Ticks {
		s.recorder.Position().Tick = int64(s.cursor.Tick)
		p := *s.cursor.Next()
		p.Passes = slices.Clone(p.Passes)
		pass := &p.Passes[0]
		pass.Inputs = slices.Clone(pass.Inputs) // the plans are read-only
		for player := range s.plans.Players {
			turn := game.Turn{Frame: pass.Frame, Player: player, Random: random.Uint64(), Input: slices.Clip(pass.Inputs[player*size:][:size])}
			if err := s.engine.AskBot(s.bot, turn); err != nil {
				return err
			}
		}
		if err := s.recorder.Log(pass.Inputs); err != nil {
			return err
		}
		if _, err := s.engine.Run(&p); err != nil {
			return err
		}
	}
	return nil
}
