package job

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// DefaultTicks is the length of a run on seeded inputs.
const DefaultTicks = 600

// Match is what is played: the inputs, and what each tick does with them.
type Match struct {
	// Start comes before the match. All else here counts frames from its end.
	Start  plan.Start
	Inputs plan.Inputs
	// Pressed is set for a client, whose Inputs are those that the server applied.
	Pressed *plan.Inputs
	// Guesses are other inputs that the game accepts, to mispredict with.
	Guesses    plan.Inputs
	Recording  *replay.Recording // where Inputs came from, or nil
	FirstFrame int               // the recording's number for the game's frame 0
	Ticks      int               // Plans has fewer if the network disconnects
	Depth      int               // of the deepest rollback, or the network's window
	Plans      *plan.List
	// draft is set while the game has yet to decide the inputs, and played once it has. Both
	// include the lead-in. given, if set, are the inputs after that in any case.
	draft, played, given *plan.Inputs

	// These describe the network, if there is one.
	Network   *result.Network
	NetPauses int
	Columns   []result.Column
	forced    *result.Forced // its worst case, if the plans were made from that
}

// readInputs returns a match that has its inputs and its length, and no plans yet.
func readInputs(s settings.Run, given *plan.Inputs, notes *Notes) (m Match, err error) {
	w := s.Workload
	m = Match{Ticks: cmp.Or(s.Ticks, DefaultTicks), Depth: s.Rollback}
	if IsFolder(s.Inputs) {
		return m, fmt.Errorf("%s is a folder, and only run and gate take a folder of clips: name one recording", s.Inputs)
	}
	if s.Inputs != "" {
		if m.Recording, err = replay.Open(s.Inputs); err != nil {
			return m, err
		}
		if err := checkClipFits(s, m.Recording); err != nil {
			return m, err
		}
		if s.Recorded {
			m.Recording = endingInNewFrame(m.Recording, notes)
		}
	}
	if m, err = m.withState(s, notes); err != nil {
		return m, err
	}
	described, err := controls.New(w.Controls, w.InputSize)
	if err != nil {
		return m, err
	}
	if r := m.Recording; r != nil {
		left := r.Frames() - s.LeadIn
		if left < 1 {
			return m, fmt.Errorf("%s has %s, so --lead-in %d leaves none to measure: lower it, or use a longer recording", s.Inputs, wording.Count(r.Frames(), "frame"), s.LeadIn)
		}
		m.Ticks = min(cmp.Or(s.Ticks, left), left)
		noteMisfits(s, r, notes)
	}
	if err := cmp.Or(checkSize(w, m.Ticks, m.Depth), checkLeadIn(w, s.LeadIn)); err != nil {
		return m, err
	}
	// In one piece, so that a frame has the same inputs whatever the lead-in.
	frames := s.LeadIn + m.Ticks
	if r := m.Recording; r != nil {
		shape := plan.Inputs{Players: w.Players, Size: w.InputSize, Controls: described}
		m.Inputs, m.Guesses = shape.Recorded(r, frames), shape.Recorded(r, r.Frames())
		noteIllegal(filepath.Base(s.Inputs), m.Inputs, r.FirstFrame, notes)
	} else {
		m.Inputs = plan.MadeUp(described, controls.Play{Seed: s.Seed, Rate: s.Rate, LeadIn: s.LeadIn}, frames, w.Players, w.InputSize)
		m.Guesses = plan.MadeUp(described, controls.Play{Seed: ^s.Seed, Rate: s.Rate}, DefaultTicks, w.Players, w.InputSize)
		if BotPlays(s) && (given == nil || s.LeadIn > 0) || s.LeadIn > 0 && w.Players > 0 && described != nil && described.HasMenu() {
			m.draft = new(m.Inputs)
		}
		noteMadeUp(s, described, notes)
	}
	m = m.withLeadIn(s.LeadIn)
	if given != nil {
		m.Inputs, m.given = *given, given
	}
	return m, nil
}

// noteMisfits says where a recording is not what the run and the game take.
func noteMisfits(s settings.Run, r *replay.Recording, notes *Notes) {
	name, w := filepath.Base(s.Inputs), s.Workload
	for _, text := range r.Notices {
		notes.Notice(text)
	}
	if left := r.Frames() - s.LeadIn; s.Ticks > left && s.LeadIn > 0 {
		notes.Noticef("%s has %s after the lead-in, so the run stops there and not at --ticks %d", name, wording.Count(left, "frame"), s.Ticks)
	} else if s.Ticks > left {
		notes.Noticef("%s has %s, so the run stops there and not at --ticks %d", name, wording.Count(r.Frames(), "frame"), s.Ticks)
	}
	if r.Players != w.Players {
		notes.Noticef("%s has %s and %s takes %d: %s", name, wording.Count(r.Players, "player"), w.Name, w.Players, fitted(r.Players, w.Players, w))
	}
	if r.InputSize != w.InputSize {
		notes.Noticef("%s has inputs of %s and %s takes %d: %s", name, wording.Count(r.InputSize, "byte"), w.Name, w.InputSize, fitted(r.InputSize, w.InputSize, w))
	}
}

// planned returns m with its plans, as far as they can be made without the game.
func (m Match) planned(s settings.Run, notes *Notes) (Match, error) {
	switch {
	case s.Net != nil && s.Recorded:
		return m, errors.New("--net and --rollback recorded both say when to roll back: leave one out")
	case s.Net != nil:
		return m.overNetwork(s, notes)
	case !s.Recorded:
		m.Plans = plan.ForcedWith(m.Inputs, m.Ticks, m.Depth, s.Saving)
		return m, nil
	case m.Recording == nil:
		return m, errors.New("--rollback recorded needs a recording: name one with --inputs")
	case s.Saving.Strategy != plan.SaveAll:
		return m, fmt.Errorf("--rollback recorded needs --save all, as a recording may go back to any frame: leave out --save %s", s.Saving.Strategy)
	}
	replayed, err := plan.Recorded(m.Recording, m.Inputs, m.Ticks)
	if err != nil {
		return m, fmt.Errorf("%s: %w", s.Inputs, err)
	}
	m.Plans, m.Depth, m.Network = replayed.List, replayed.Deepest, &result.Network{Mode: result.NetRecorded}
	if name := filepath.Base(s.Inputs); m.Recording.Clip != nil {
		return m, nil // it is played for what happened in it, whatever that was
	} else if replayed.Deepest == 0 {
		notes.Noticef("%s has no rollbacks, so none is measured: force some with --rollback N", name)
	} else if replayed.Folded > 0 {
		notes.Noticef("%s has %s with no new frame before the next rollback or the end, which a tick cannot hold: each is joined to what follows it",
			name, wording.Count(replayed.Folded, "rollback"))
	}
	return m, nil
}

func fitted(have, want int, w game.Workload) string {
	if have > want {
		return "the rest are cut"
	} else if len(w.Controls) > 0 {
		return "the other controls are left alone"
	}
	return "the rest are zero-filled"
}

func checkLeadIn(w game.Workload, frames int) error {
	if checkSize(w, frames, 0) != nil {
		return fmt.Errorf("the inputs of a lead-in of %d frames are over the limit of %s: lower --lead-in, or start from --state", frames, wording.Bytes(plan.MaxBytes))
	}
	return nil
}

func checkSize(w game.Workload, ticks, depth int) error {
	const perPass = 5 // bytes beside the inputs
	if size := int64(ticks) * int64(depth+1) * int64(w.Players*w.InputSize+perPass); size > plan.MaxBytes {
		return fmt.Errorf("%d ticks at depth %d need %s of plans, and the limit is %s: lower --ticks or --rollback",
			ticks, depth, wording.Bytes(size), wording.Bytes(plan.MaxBytes))
	}
	return nil
}
