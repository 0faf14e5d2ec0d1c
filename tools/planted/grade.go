package planted

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// WriteInputs writes the recording that the games are played with.
func WriteInputs(to io.Writer) error {
	w := replay.NewWriter(to, replay.WriterOptions{Players: 1, InputSize: game.PadSize})
	for frame := range Ticks {
		pad := game.Pad{Buttons: []game.Buttons{0, game.L, game.R | game.Y}[frame/10%3]}
		if frame == superFrame {
			pad.Buttons = super
		}
		input := pad.Bytes()
		if err := w.Write(replay.Pass{Frame: frame, Inputs: input[:]}); err != nil {
			return err
		}
	}
	return w.Flush()
}

// Grade says how a result differs from the right one: an answer that is
// missing, or an incident that blames the game for something else.
func (g Game) Grade(res *result.Result) error {
	var wrong []error
	missing := slices.Clone(g.Want)
	for _, in := range res.Incidents {
		got := Answer{NoFrame, in.Cause, in.Function[strings.LastIndex(in.Function, ".")+1:]}
		if in.Frame != nil {
			got.Frame = *in.Frame
		}
		if i := slices.Index(missing, got); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if in.Cause != result.CauseMachine {
			wrong = append(wrong, fmt.Errorf("unexpected %v (%s)", got, in.Evidence))
		}
	}
	for _, answer := range missing {
		wrong = append(wrong, fmt.Errorf("missing %v", answer))
	}
	if grows := slices.ContainsFunc(res.Trends, func(t result.Trend) bool { return t.Metric == "tick_ns" }); grows != g.Trend {
		wrong = append(wrong, fmt.Errorf("trends are %v", res.Trends))
	}
	return errors.Join(wrong...)
}
