package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/textfile"
	"github.com/rbbench/rbbench/internal/textfile/clipfile"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// slippiFirstFrame is where every Slippi match begins, with the countdown.
const slippiFirstFrame = -123

// withState returns m with the state that it starts from, if any. Its recording, which
// may be nil, then begins at that state's frame.
func (m Match) withState(s settings.Run, notes *Notes) (Match, error) {
	r := m.Recording
	switch {
	case s.State != "":
		noteForgottenInputs(s, notes)
		return m.withStateFile(s)
	case r == nil:
		return m, nil
	case r.Clip != nil:
		m.Start = plan.Start{Frame: r.FirstFrame, State: plan.StateOf(s.Inputs, r.Clip.Snapshots[0].Parts)}
		return m, checkState(m.Start.State)
	}
	if m.FirstFrame = r.FirstFrame; startsMidMatch(r) {
		notes.Noticef("%s starts mid-match, at frame %d, but the game starts afresh, and plays that as frame 0: give the state before frame %[2]d with --state FILE",
			filepath.Base(s.Inputs), r.FirstFrame)
	}
	return m, nil
}

// noteForgottenInputs says if a state is about to lose the frame number that save-state kept beside it.
func noteForgottenInputs(s settings.Run, notes *Notes) {
	if s.Inputs != "" {
		return
	}
	if beside, err := replay.Open(s.State + SavedInputsSuffix); err == nil && beside.FirstFrame != 0 {
		notes.Noticef("%s has no frame number, so the game is told that it is at frame 0: to go on from frame %d, give %[1]s%[3]s with --inputs",
			filepath.Base(s.State), beside.FirstFrame, SavedInputsSuffix)
	}
}

// startsMidMatch allows for a log that counts from 1, and for the CSV copy of a Slippi file.
func startsMidMatch(r *replay.Recording) bool {
	return r.FirstFrame != slippiFirstFrame && (r.Format == "slippi" || r.FirstFrame != 0 && r.FirstFrame != 1)
}

// withStateFile reads --state, which is a game's own bytes or a clip.
func (m Match) withStateFile(s settings.Run) (Match, error) {
	data, err := textfile.ReadRaw(s.State, plan.MaxStateBytes)
	if err != nil {
		return m, fmt.Errorf("--state: %w", err)
	}
	r := m.Recording
	if !clipfile.Holds(bytes.NewReader(data)) {
		if m.Start.State = (&plan.State{File: s.State, Bytes: data}); r != nil {
			m.Start.Frame = r.FirstFrame
		}
		return m, checkState(m.Start.State)
	}
	clip, err := replay.Open(s.State)
	if err == nil && clip.Clip == nil {
		err = fmt.Errorf("%s: is no clip, though it starts like one", s.State)
	}
	if err != nil {
		return m, fmt.Errorf("--state: %w", err)
	}
	// The first snapshot that the recording has the inputs for.
	at := slices.IndexFunc(clip.Clip.Snapshots, func(snapshot replay.Snapshot) bool {
		frame := clip.FirstFrame + snapshot.Frame
		return r == nil || r.FirstFrame <= frame && frame < r.FirstFrame+r.Frames()
	})
	if at < 0 {
		return m, fmt.Errorf("%s has the state before frame %d, and %s has the inputs of frames %d to %d: name a recording that has that frame, or leave --inputs out",
			s.State, clip.FirstFrame, s.Inputs, r.FirstFrame, r.FirstFrame+r.Frames()-1)
	}
	snapshot := clip.Clip.Snapshots[at]
	m.Start = plan.Start{Frame: clip.FirstFrame + snapshot.Frame, State: plan.StateOf(s.State, snapshot.Parts)}
	if r != nil {
		m.Recording = recordingFrom(r, m.Start.Frame-r.FirstFrame)
	}
	return m, checkState(m.Start.State)
}

func checkState(s *plan.State) error {
	if len(s.Bytes) == 0 {
		return &process.BadState{File: s.File, Cause: "it is empty: want the bytes that the game's save gives"}
	}
	return nil
}

// withLeadIn makes a lead-in of the first frames of m's inputs, and of its recording.
func (m Match) withLeadIn(frames int) Match {
	if frames == 0 {
		return m
	}
	m.Start.LeadIn, m.Inputs = plan.Straight(m.Inputs, frames), m.Inputs.From(frames)
	if m.Recording != nil {
		m.Recording = recordingFrom(m.Recording, frames)
	}
	return m
}

// recordingFrom returns r without the frames before first. A rollback that went back
// further now ends there.
func recordingFrom(r *replay.Recording, first int) *replay.Recording {
	rest := *r
	rest.FirstFrame, rest.Passes = r.FirstFrame+first, nil
	keptBefore := make([]int, len(r.Passes)+1) // by pass
	for i, pass := range r.Passes {
		if pass.Frame >= first {
			pass.Frame, pass.Confirmed = pass.Frame-first, max(-1, pass.Confirmed-first)
			rest.Passes = append(rest.Passes, pass)
		}
		keptBefore[i+1] = len(rest.Passes)
	}
	if r.Clip == nil {
		return &rest
	}
	clip := *r.Clip
	rest.Clip, clip.Frame, clip.Snapshots, clip.Ticks, clip.PassTimes = &clip, clip.Frame-first, nil, nil, nil
	for _, s := range r.Clip.Snapshots {
		if s.Frame >= first {
			clip.Snapshots = append(clip.Snapshots, replay.Snapshot{Frame: s.Frame - first, Parts: s.Parts})
		}
	}
	for _, t := range r.Clip.Ticks {
		if from, to := keptBefore[t.From], keptBefore[t.To]; from < to {
			clip.Ticks = append(clip.Ticks, replay.Tick{From: from, To: to, Time: t.Time, Cut: t.Cut || to-from < t.To-t.From})
		}
	}
	for i, time := range r.Clip.PassTimes {
		if keptBefore[i] < keptBefore[i+1] {
			clip.PassTimes = append(clip.PassTimes, time)
		}
	}
	return &rest
}

// AfterLeadIn yields the passes of a recording that plays a start's lead-in, and then the
// given passes.
func AfterLeadIn(start plan.Start, passes iter.Seq[replay.Pass]) iter.Seq[replay.Pass] {
	return func(yield func(replay.Pass) bool) {
		leadIn := start.LeadInInputs()
		for frame, inputs := range leadIn {
			if !yield(replay.Pass{Frame: frame, Inputs: inputs, Confirmed: frame, HasConfirmed: true}) {
				return
			}
		}
		for pass := range passes {
			pass.Frame, pass.Confirmed = pass.Frame+len(leadIn), pass.Confirmed+len(leadIn)
			if !yield(pass) {
				return
			}
		}
	}
}

// TruePasses yields one pass for each of the first frames.
func TruePasses(in plan.Inputs, frames int) iter.Seq[replay.Pass] {
	return func(yield func(replay.Pass) bool) {
		for frame := 0; frame < frames && yield(replay.Pass{Frame: frame, Inputs: in.Frame(frame)}); frame++ {
			continue
		}
	}
}

// WithOwnRecording returns the settings for a command that is to be given another recording.
// A clip that was the recording stays, for its state.
func WithOwnRecording(s result.Settings) result.Settings {
	if s.State != "" && s.StatePath == "" {
		s.StatePath = s.InputsPath
	}
	s.InputsPath = ""
	return s
}

// recordStart adds the start to a result's settings.
func (j Job) recordStart(stored *result.Settings) {
	start := j.Match.Start
	stored.StartFrame, stored.LeadIn = start.Frame, start.LeadInFrames()
	if start.State != nil {
		stored.State, stored.StateHash = filepath.Base(start.State.File), Hex(xxh3.Hash(start.State.Bytes))
		stored.StatePath = filepath.ToSlash(j.Settings.State)
	}
}

// StoreStart writes into a result's folder what it takes to reach the first tick again.
func (j Job) StoreStart(dir string) error {
	var errs [2]error
	if state := j.Match.Start.State; state != nil {
		errs[0] = os.WriteFile(filepath.Join(dir, store.StateFile), state.Bytes, 0o666)
	}
	if leadIn := j.Match.Start.LeadIn; leadIn != nil {
		errs[1] = os.WriteFile(filepath.Join(dir, store.LeadInFile), leadIn.Bytes(), 0o666)
	}
	return errors.Join(errs[:]...)
}

// StoredStart reads what StoreStart wrote for a result with these settings.
func StoredStart(dir string, s result.Settings) (plan.Start, error) {
	const foreign = "%s is not of the same run as result.json: copy the whole folder again"
	start := plan.Start{Frame: s.StartFrame}
	if s.State != "" {
		path := filepath.Join(dir, store.StateFile)
		data, err := textfile.ReadRaw(path, plan.MaxStateBytes)
		if err != nil {
			return start, err
		}
		if start.State = (&plan.State{File: path, Bytes: data}); Hex(xxh3.Hash(data)) != s.StateHash {
			return start, fmt.Errorf(foreign, path)
		}
	}
	if s.LeadIn > 0 {
		path := filepath.Join(dir, store.LeadInFile)
		data, err := textfile.ReadRaw(path, plan.MaxBytes)
		if err != nil {
			return start, err
		}
		if start.LeadIn, err = plan.Parse(data); err != nil {
			return start, fmt.Errorf("%s: %w", path, err)
		}
		if l := start.LeadIn; l.Ticks != s.LeadIn || l.Players != s.Players || l.InputSize != s.InputSize || l.Deepest() > 0 {
			return start, fmt.Errorf(foreign, path)
		}
	}
	return start, nil
}

// TryState finds out before the match whether the game can load its state, and warns of a load
// that takes anything. Any other failure is left for the match, which reports it in full.
func (j Job) TryState(ctx context.Context) error {
	state := j.Match.Start.State
	if state == nil {
		return nil
	}
	o := j.onOneThread(plan.Straight(j.Match.Inputs, 1))
	o.From.LeadIn = nil
	err := o.With(ctx, func(p *process.Session) error {
		if sizes := p.StateSizes; sizes.Saved != sizes.Loaded && sizes.Saved > 0 {
			j.Notes.Noticef("the state in %s has %s, but once it is loaded the game saves %d: check that this build saved it, with the same parameters, and have the game's load refuse other sizes",
				filepath.Base(state.File), wording.Count(sizes.Loaded, "byte"), sizes.Saved)
		}
		return nil
	})
	if process.IsBadState(err) {
		return err
	}
	return ctx.Err()
}
