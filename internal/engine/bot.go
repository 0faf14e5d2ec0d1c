package engine

import (
	"bytes"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/link"
)

// AskBot has a bot change t.Input, given the live state. bot is nil for a program,
// which has its own. If it fails, the position still says that the bot was asked.
func (e *Engine) AskBot(bot func(game.Turn), t game.Turn) (err error) {
	defer e.catch(&err)
	t.Frame += e.origin
	e.position.Beat++
	e.position.Asked, e.position.Frame = flight.AskedBot, int64(t.Frame)
	if e.remote == nil {
		bot(t)
	} else if err := e.remote.askBot(t); err != nil {
		return err
	}
	e.position.Asked = 0
	return nil
}

func (r *remote) askBot(t game.Turn) error {
	answers, err := r.ask(link.Turn(t))
	if err != nil {
		return err
	}
	input := bytes.Join(answers[0].Bytes(), nil)
	if len(input) != len(t.Input) {
		return link.Violationf("its bot gave an input of %d bytes: want %d", len(input), len(t.Input))
	}
	copy(t.Input, input)
	return nil
}
