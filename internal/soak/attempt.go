package soak

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// attempt is one match, verified or timed, with its files in a folder of its own.
type attempt struct {
	match
	timed bool
	res   *result.Result
	dir   string
	// portable is its settings, for the command that makes it again.
	portable result.Settings
	shortcut plan.Start // or zero
}

func (a *attempt) broken() bool { return a.res.Crash != nil || a.res.Desynced() }

// desync is nil for inert bytes, which are no failure.
func (a *attempt) desync() *result.Desync {
	if !a.res.Desynced() {
		return nil
	}
	return a.res.Desync
}

// unrecorded reports whether the game has inputs, and no recording holds them: they are
// too many, or its bot failed.
func (a *attempt) unrecorded() bool { return a.res.Settings.Inputs == "" && a.inputs.Frames() > 0 }

// jobOf plays a match from a recording that it writes into dir, just as the
// command that reproduces a failure will.
func (s *Soak) jobOf(m match, timed bool, dir string) (job.Job, error) {
	o := s.options.Run
	o.Seed, o.Rollback, o.Ticks, o.Pause = m.seed, m.depth, m.frames, settings.PauseOff
	o.NoVerify = timed
	if !timed {
		o.Budgets = nil
	}
	if m.asCommand {
		return job.New(s.env, o, nil)
	}
	var text bytes.Buffer
	w := replay.NewWriter(&text, replay.WriterOptions{Players: m.inputs.Players, InputSize: m.inputs.Size, FirstFrame: m.start.Frame})
	if w.Flush() != nil { // no recording can hold this game's inputs
		return job.New(s.env, o, &m.inputs)
	}
	for pass := range job.AfterLeadIn(m.start, job.TruePasses(m.inputs, m.frames)) {
		if err := w.Write(pass); err != nil {
			return job.Job{}, err
		}
	}
	o.Inputs, o.LeadIn, o.Ticks = filepath.Join(dir, "inputs.csv"), o.LeadIn+m.untimed(), m.frames-m.untimed()
	if err := errors.Join(w.Flush(), os.WriteFile(o.Inputs, text.Bytes(), 0o666)); err != nil {
		return job.Job{}, err
	}
	return job.New(s.env, o, nil)
}

func (s *Soak) attempt(ctx context.Context, m match, timed bool) (_ *attempt, err error) {
	if timed && s.options.TimeStraight {
		m.depth = 0
	}
	a := &attempt{match: m, timed: timed}
	if a.dir, err = os.MkdirTemp(s.scratch, ""); err != nil {
		return nil, err
	}
	j, err := s.jobOf(m, timed, a.dir)
	if err != nil {
		return nil, err
	}
	a.portable = j.Portable()
	if !timed {
		a.res, err = run.Verify(ctx, j, a.dir)
		return a, err
	}
	j.Shortcut = shortcut(ctx, j, m)
	a.shortcut = j.Shortcut
	if a.res, err = run.Measure(ctx, j, nil, a.dir); err == nil && !a.shortcut.IsZero() && (a.broken() || hasLoneSpike(a.res)) {
		m.pace = 0 // so it takes the whole way
		return s.attempt(ctx, m, timed)
	} else if err == nil {
		a.joinIncidents()
	}
	return a, err
}

// spikes returns the game's own incidents, if replays confirmed the breach.
func (a *attempt) spikes() (list []*result.Incident) {
	if !slices.ContainsFunc(a.res.Checks, func(c result.Check) bool { return c.Name == settings.LongestTick && c.Verdict == result.Fail }) {
		return nil
	}
	for i := range a.res.Incidents {
		if in := &a.res.Incidents[i]; in.Cause != result.CauseMachine {
			list = append(list, in)
		}
	}
	return list
}

func (s *Soak) reopen(ctx context.Context, a *attempt) (job.Measured, error) {
	m, err := run.Stored{Dir: a.dir, Result: a.res, Env: s.env, Workloads: s.workloads, Timeout: s.options.Timeout}.Reopen(ctx)
	m.Process.From = cmp.Or(a.shortcut, m.Process.From)
	return m, err
}

// profile names the function of each spike, which is what tells spikes apart.
// Most matches have none, and so spend no time on profiles.
func (s *Soak) profile(ctx context.Context, a *attempt) error {
	spikes := a.spikes()
	if len(spikes) == 0 || s.options.Pause == settings.PauseOff {
		return nil
	}
	stored, err := s.reopen(ctx, a)
	if err != nil {
		return err
	}
	for _, in := range spikes[:min(len(spikes), s.options.Incidents)] {
		f := s.ofSpike(in, a.res.Settings).Failure
		if spread(f) && slices.ContainsFunc(s.res.Failures, func(known result.Failure) bool { return same(known, f) }) {
			continue // no function would tell it from the known one
		}
		// A spike stands without its profile.
		if profiled, err := diagnose.Pause(ctx, stored, in.Tick); err == nil && profiled.Cause != result.CauseMachine {
			profiled.Inputs = in.Inputs
			*in = *profiled
		}
	}
	a.res.Notices = append(a.res.Notices, stored.Notes.Notices...)
	return nil
}
