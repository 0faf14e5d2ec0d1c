package job

import (
	"fmt"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// noteMadeUp says where made-up play may not be what the game takes.
func noteMadeUp(s settings.Run, described *controls.Layout, notes *Notes) {
	switch w := s.Workload; {
	case BotPlays(s) || w.Players*w.InputSize == 0 || source.IsModel(s.Source): // which takes any bytes
	case described == nil && w.InputSize != game.PadSize:
		notes.Noticef("%s does not describe its input of %s, so it gets %s: describe the input in the game, or with [[control]] tables or --control",
			w.Name, wording.Count(w.InputSize, "byte"), padBytes(w.InputSize))
	case described != nil && described.HasMenu() && s.LeadIn == 0 && s.State == "":
		notes.Noticef("%s has controls for its menus, which are only worked in a lead-in: add one, as in --lead-in 300", w.Name)
	}
}

// padBytes words what plan.Seeded makes of the pad for another size.
func padBytes(size int) string {
	switch {
	case size == 1:
		return "a gamepad's buttons folded into one byte, some of whose bits are hardly ever set"
	case size < game.PadSize:
		return fmt.Sprintf("a gamepad's %d bytes, cut to %d", game.PadSize, size)
	}
	return fmt.Sprintf("a gamepad's %d bytes and then zeros", game.PadSize)
}

// noteIllegal says if inputs hold values that the description rules out. from is where they
// come from, and first its number for their first frame.
func noteIllegal(from string, in plan.Inputs, first int, notes *Notes) {
	if in.Controls == nil {
		return
	}
	count, example := 0, ""
	for frame := range in.Frames() {
		for player := range in.Players {
			for _, f := range in.Controls.Fields {
				v := f.Get(in.Player(frame, player))
				if f.Allows(v) {
					continue
				}
				if count++; count == 1 {
					example = fmt.Sprintf("in frame %d, %q of p%d is %s, not %s", first+frame, f.Name, player+1, f.Text(v), f.Bounds())
				}
			}
		}
	}
	if count > 0 {
		notes.Noticef("%s has %s outside the description of the input, which the game gets unchanged (%s): correct the one or the other",
			from, wording.Count(count, "value"), example)
	}
}

// mostNamedPlayers is how many players' inputs a finding keeps.
const mostNamedPlayers = 8

// InputsAt words the true inputs of a frame, by the game's number for it.
func (m Match) InputsAt(frame int) []result.Input {
	at := frame - m.Start.Origin()
	named := m.Inputs.Named(at, at+1, mostNamedPlayers)
	for i := range named {
		named[i].Frame = frame
	}
	return named
}

// InputsAt is Match.InputsAt for a match of which only the plans are left.
func (m Measured) InputsAt(frame int) []result.Input {
	plans := m.Process.Plans
	last := plans.LastInputs(frame - m.Process.From.Origin())
	var described []game.Control
	for _, text := range m.Figures.Settings.Controls {
		if c, err := controls.Parse(text); err == nil {
			described = append(described, c)
		}
	}
	in := plan.NewInputs(1, plans.Players, plans.InputSize).StartingWith(last)
	in.Controls, _ = controls.New(described, plans.InputSize) // without them, inputs are shown as bytes
	return Match{Inputs: in, Start: plan.Start{Frame: frame}}.InputsAt(frame)
}
