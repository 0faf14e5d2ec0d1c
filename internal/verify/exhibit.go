package verify

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// Exhibit is what it takes to study a desync later.
type Exhibit struct {
	// Expected and Actual are the two states, if they were captured.
	Expected, Actual *engine.Inspection
	// Passes lead to the desync. If RolledBack is set they do so with their own
	// rollbacks; otherwise they are just the true inputs.
	Passes     iter.Seq[replay.Pass]
	RolledBack bool
}

func (v *verifier) exhibit(m *mismatch) Exhibit {
	if m.check != settings.CheckRollback && m.check != settings.CheckMispredict {
		return Exhibit{Passes: job.TruePasses(v.Inputs, v.frames)}
	}
	last := m.tick
	if v.saving.Strategy != plan.SaveAll {
		// The command then forces its depth, and must reach that to pass once the fault is fixed.
		last = max(last, min(v.leastFrames(), m.plans.Ticks)-1)
	}
	return v.exhibitOf(m.plans, last)
}

// exhibitOf has the passes of some plans, up to those of the tick last.
func (v *verifier) exhibitOf(plans *plan.List, last int) Exhibit {
	return Exhibit{RolledBack: true, Passes: func(yield func(replay.Pass) bool) {
		used, frames := plan.NewInputs(plans.Ticks, v.Inputs.Players, v.Inputs.Size), 0
		for c := plans.Cursor(); c.Tick <= last; {
			p := c.Next()
			for _, pass := range p.Passes {
				copy(used.Frame(pass.Frame), pass.Inputs)
				frames = max(frames, pass.Frame+1)
				if !yield(replay.Pass{Frame: pass.Frame, Inputs: pass.Inputs, Confirmed: p.ConfirmTo - 1, HasConfirmed: true}) {
					return
				}
			}
		}
		// A frame's last row must hold its true inputs.
		wrong := false
		for frame := range frames {
			wrong = wrong || !bytes.Equal(used.Frame(frame), v.Inputs.Frame(frame))
			if wrong && !yield(replay.Pass{Frame: frame, Inputs: v.Inputs.Frame(frame)}) {
				return
			}
		}
	}}
}

// save gives the report's warnings, and writes its files into dir.
func (r *Report) save(j job.Job, dir string) error {
	for _, text := range r.Warnings {
		j.Notes.Notice(text)
	}
	if err := writeStraight(j.Match, dir, r.Sums); err != nil || r.Desync == nil {
		return err
	}
	r.Desync.Frame += j.Match.Start.Origin()
	return r.writeExhibit(j, dir)
}

// writeRecording stores passes at path, after those of any lead-in. It writes nothing
// for a game whose inputs no recording can hold.
func writeRecording(m job.Match, path string, o replay.WriterOptions, passes iter.Seq[replay.Pass]) (written bool, err error) {
	o.Players, o.InputSize, o.FirstFrame = m.Inputs.Players, m.Inputs.Size, m.FirstFrame+m.Start.Frame
	if replay.NewWriter(new(bytes.Buffer), o).Flush() != nil {
		return false, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return false, err
	}
	w := replay.NewWriter(file, o)
	for pass := range job.AfterLeadIn(m.Start, passes) {
		if err = w.Write(pass); err != nil {
			break
		}
	}
	return true, errors.Join(err, w.Flush(), file.Close())
}

// writeStraight stores the straight run, for other builds to be compared with.
func writeStraight(m job.Match, dir string, sums []uint64) error {
	if len(sums) == 0 {
		return nil
	}
	_, err := writeRecording(m, filepath.Join(dir, store.StraightFile), replay.WriterOptions{Checksum: true}, func(yield func(replay.Pass) bool) {
		for frame, sum := range sums {
			if !yield(replay.Pass{Frame: frame, Inputs: m.Inputs.Frame(frame), Checksum: sum, HasChecksum: true}) {
				return
			}
		}
	})
	return err
}

var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// writeStates stores a desync's two states, and names them in it.
func (r *Report) writeStates(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, store.DesyncDir), 0o777); err != nil {
		return err
	}
	d, x := r.Desync, r.Exhibit
	var errs []error
	write := func(name string, data []byte) {
		d.States = append(d.States, path.Join(store.DesyncDir, name))
		errs = append(errs, os.WriteFile(filepath.Join(dir, store.DesyncDir, name), data, 0o666))
	}
	for i, state := range []*engine.Inspection{x.Expected, x.Actual} {
		if state == nil {
			continue
		}
		side := [...]string{"expected", "actual"}[i]
		if len(state.Dump) > 0 {
			write(side+".txt", state.Dump)
		}
		for n, data := range state.Parts {
			write(fmt.Sprintf("%s-%d-%.40s.bin", side, n, unsafeInName.ReplaceAllString(r.Layout.Parts[n].Name, "_")), data)
		}
	}
	return errors.Join(errs...)
}

// writeExhibit stores a desync's states and recording, and names them in it.
func (r *Report) writeExhibit(j job.Job, dir string) error {
	if err := r.writeStates(dir); err != nil {
		return err
	}
	d, x := r.Desync, r.Exhibit
	// A client leaves harmless mispredictions uncorrected, which no recording can
	// say. Its network makes the same passes again of what the players pressed.
	if pressed := j.Match.Pressed; pressed != nil && d.Check != settings.CheckMispredict {
		x.Passes, x.RolledBack = job.TruePasses(*pressed, j.Match.Ticks), false
	}
	name, passes, o := path.Join(store.DesyncDir, "inputs.csv"), x.Passes, replay.WriterOptions{Confirmed: x.RolledBack}
	if d.Check == settings.CheckRecording {
		passes, o.Checksum = recordedPasses(j.Match), true
	}
	written, err := writeRecording(j.Match, filepath.Join(dir, name), o, passes)
	if written {
		d.Recording = name
	}
	d.Reproduce = arguments(j, d, written, x.RolledBack)
	return err
}

// recordedPasses yields the true inputs with the recording's own checksums.
func recordedPasses(m job.Match) iter.Seq[replay.Pass] {
	last := make([]replay.Pass, m.Plans.Ticks)
	for _, pass := range m.Recording.Passes {
		if pass.Frame < len(last) {
			pass.Inputs = m.Inputs.Frame(pass.Frame)
			last[pass.Frame] = pass
		}
	}
	return slices.Values(last)
}

// arguments find a desync again. recording says that they are to be given one,
// and rolledBack that it holds the rollbacks that led to the desync.
func arguments(j job.Job, d *result.Desync, recording, rolledBack bool) []string {
	s := j.Portable()
	if recording {
		// A recording's rollbacks need every pass saved. Another strategy is kept,
		// unless the network would now bring other rollbacks about.
		net := j.Settings.Net
		s.Recorded = rolledBack && (s.Save == string(plan.SaveAll) || net != nil && (net.Mode == result.NetClient || net.Feedback))
		s = job.WithOwnRecording(s)
		s.Ticks = 0
	}
	if s.Recorded {
		s.Net, s.Save, s.Speculative = "", string(plan.SaveAll), nil
	}
	if d.Check == "" { // only the timed run showed it
		s.Budget, s.Pause = 0, settings.PauseOff
		return command.Gate(s, nil)
	}
	skip := slices.Clone(j.Settings.Skip)
	switch skipped := slices.Contains(skip, settings.CheckRollback); {
	case skipped && rolledBack && s.Recorded: // that check is what replays the recording
		skip = slices.DeleteFunc(skip, func(check string) bool { return check == settings.CheckRollback })
	case !skipped && rolledBack && !s.Recorded && d.Check == settings.CheckMispredict: // it passed, on a longer match
		skip = append(skip, settings.CheckRollback)
	}
	return command.Verify(s, skip)
}
