package main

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

// writeInputs writes the recording that the games are played with.
func writeInputs(to io.Writer) error {
	w := replay.NewWriter(to, replay.WriterOptions{Players: 1, InputSize: game.PadSize})
	for frame := range matchTicks {
		pad := game.Pad{Buttons: []game.Buttons{0, game.L, game.R | game.Y}[frame/10%3]}
		if frame == superFrame {
			pad.Buttons = superButtons
		}
		input := pad.Bytes()
		if err := w.Write(replay.Pass{Frame: frame, Inputs: input[:]}); err != nil {
			return err
		}
	}
	return w.Flush()
}

// grade says how a result differs from the right one: an answer that is
// missing, or an incident that blames the game for something else.
func (g plantedGame) grade(res *result.Result) error {
	var wrong []error
	missing := slices.Clone(g.Want)
	for _, in := range res.Incidents {
		got := answer{noFrame, in.Cause, in.Function[strings.LastIndex(in.Function, ".")+1:]}
		if in.Frame != nil {
			got.Frame = *in.Frame
		}
		if i := slices.Index(missing, got); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if in.Cause != result.CauseMachine {
			wrong = append(wrong, fmt.Errorf("unexpected %v (%s)", got, in.Evidence))
		}
	}
	for _, want := range missing {
		wrong = append(wrong, fmt.Errorf("missing %v", want))
	}
	if grows := slices.ContainsFunc(res.Trends, func(t result.Trend) bool { return t.Metric == "tick_ns" }); grows != g.Trend {
		wrong = append(wrong, fmt.Errorf("trends are %v", res.Trends))
	}
	return errors.Join(wrong...)
}
