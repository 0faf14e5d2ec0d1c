package harness

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// readInputs settles the run's inputs and its length.
func (j *Job) readInputs(w game.Workload) (err error) {
	o, s := j.options, &j.res.Settings
	s.Ticks = cmp.Or(o.Ticks, DefaultTicks)
	if o.Inputs != "" {
		if err := j.openRecording(w); err != nil {
			return err
		}
	}
	if err := checkSize(w, s.Ticks, o.Rollback); err != nil {
		return err
	}
	if r := j.recording; r != nil {
		j.inputs, j.guesses = plan.FromRecording(r, s.Ticks, w.Players, w.InputSize), plan.FromRecording(r, r.Frames(), w.Players, w.InputSize)
	} else {
		j.inputs, j.guesses = plan.Seeded(o.Seed, s.Ticks, w.Players, w.InputSize, o.Rate), plan.Seeded(^o.Seed, DefaultTicks, w.Players, w.InputSize, o.Rate)
	}
	if o.Given != nil {
		j.inputs, j.recording = *o.Given, nil
	}
	return nil
}

func (j *Job) openRecording(w game.Workload) (err error) {
	o, s := j.options, &j.res.Settings
	if j.recording, err = replay.Open(o.Inputs); err != nil {
		return err
	}
	recording, frames := j.recording, j.recording.Frames()
	s.Inputs, s.FirstFrame, s.Ticks = filepath.Base(o.Inputs), recording.FirstFrame, cmp.Or(o.Ticks, frames)
	for _, text := range recording.Notices {
		j.notice("%s", text)
	}
	if s.Ticks > frames && o.Given == nil {
		j.notice("%s has %s, so the run stops there and not at --ticks %d", s.Inputs, wording.Count(frames, "frame"), s.Ticks)
		s.Ticks = frames
	}
	if recording.Players != w.Players {
		j.notice("%s has %s and %s takes %d: %s", s.Inputs, wording.Count(recording.Players, "player"), w.Name, w.Players,
			fitted(recording.Players, w.Players))
	}
	if recording.InputSize != w.InputSize {
		j.notice("%s has inputs of %s and %s takes %d: %s", s.Inputs, wording.Count(recording.InputSize, "byte"), w.Name, w.InputSize,
			fitted(recording.InputSize, w.InputSize))
	}
	return nil
}

// makePlans settles what each tick does.
func (j *Job) makePlans() error {
	o, s := &j.options, &j.res.Settings
	switch {
	case o.Net != nil && o.Recorded:
		return errors.New("--net and --rollback recorded both say when to roll back: leave one out")
	case o.Net != nil:
		return j.planNetwork()
	case !o.Recorded:
		j.plans = plan.ForcedWith(j.inputs, s.Ticks, o.Rollback, o.Saving)
		return nil
	case j.recording == nil:
		return errors.New("--rollback recorded needs a recording: name one with --inputs")
	case o.Saving.Strategy != plan.SaveAll:
		return fmt.Errorf("--rollback recorded needs --save all, as a recording may go back to any frame: leave out --save %s", o.Saving.Strategy)
	}
	replayed, err := plan.Recorded(j.recording, j.inputs, s.Ticks)
	if err != nil {
		return fmt.Errorf("%s: %w", o.Inputs, err)
	}
	j.plans, o.Rollback, s.Rollback = replayed.List, replayed.Deepest, replayed.Deepest
	j.res.Network = &result.Network{Mode: result.NetRecorded}
	if replayed.Deepest == 0 {
		j.notice("%s has no rollbacks, so none is measured: force some with --rollback N", s.Inputs)
	} else if replayed.Folded > 0 {
		j.notice("%s has %s with no new frame before the next rollback or the end, which a tick cannot hold: each is joined to what follows it",
			s.Inputs, wording.Count(replayed.Folded, "rollback"))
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
			ticks, depth, wording.Bytes(size), wording.Bytes(plan.MaxBytes))
	}
	return nil
}
