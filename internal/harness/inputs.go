package harness

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/units"
	"github.com/rbbench/rbbench/replay"
)

// readInputs settles the run's inputs and its length.
func (j *Job) readInputs(w game.Workload) error {
	o, s := j.options, &j.res.Settings
	if o.Inputs == "" {
		s.Ticks = cmp.Or(o.Ticks, DefaultTicks)
		if err := checkSize(w, s.Ticks, o.Rollback); err != nil {
			return err
		}
		j.inputs = plan.Seeded(o.Seed, s.Ticks, w.Players, w.InputSize, o.Rate)
		return nil
	}
	recording, err := replay.Open(o.Inputs)
	if err != nil {
		return err
	}
	frames := recording.Inputs()
	s.Inputs, s.FirstFrame, s.Ticks = filepath.Base(o.Inputs), recording.FirstFrame, cmp.Or(o.Ticks, len(frames))
	for _, text := range recording.Notices {
		j.notice("%s", text)
	}
	if s.Ticks > len(frames) {
		j.notice("%s has %s, so the run stops there and not at --ticks %d", s.Inputs, units.Count(len(frames), "frame"), s.Ticks)
		s.Ticks = len(frames)
	}
	if recording.Players != w.Players {
		j.notice("%s has %s and %s takes %d: %s", s.Inputs, units.Count(recording.Players, "player"), w.Name, w.Players,
			fitted(recording.Players, w.Players))
	}
	if recording.InputSize != w.InputSize {
		j.notice("%s has inputs of %s and %s takes %d: %s", s.Inputs, units.Count(recording.InputSize, "byte"), w.Name, w.InputSize,
			fitted(recording.InputSize, w.InputSize))
	}
	if err := checkSize(w, s.Ticks, o.Rollback); err != nil {
		return err
	}
	j.inputs = plan.NewInputs(s.Ticks, w.Players, w.InputSize)
	for frame, recorded := range frames[:s.Ticks] {
		for player := range min(recording.Players, w.Players) {
			copy(j.inputs.Player(frame, player), recorded[player*recording.InputSize:][:recording.InputSize])
		}
	}
	return nil
}

func fitted(have, want int) string {
	if have > want {
		return "the rest are cut"
	}
	return "the rest are zero-filled"
}

func checkSize(w game.Workload, ticks, depth int) error {
	const perPass = 5 // bytes beside the inputs
	if size := int64(ticks) * int64(depth+1) * int64(w.Players*w.InputSize+perPass); size > plan.MaxBytes {
		return fmt.Errorf("%d ticks at depth %d need %s of plans, and the limit is %s: lower --ticks or --rollback",
			ticks, depth, units.Bytes(size), units.Bytes(plan.MaxBytes))
	}
	return nil
}
