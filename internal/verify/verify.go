// Package verify finds and locates desyncs.
//
// Every check runs the game in another way, and compares the state after each
// pass with that of a straight run on one thread. A check changes one thing,
// so which of them fail says what is wrong.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

// subject is a game and a match to play.
type subject struct {
	job.Match
	settings settings.Run
	game     process.Options
	frames   int      // of the match, to be checked
	skip     []string // checks
	saving   plan.Saving
	observer job.Observer
	output   io.Writer // for what the straight run prints; may be nil
}

func subjectOf(j job.Job) subject {
	return subject{j.Match, j.Settings, j.Process(), j.Match.Plans.Ticks, j.Settings.Skip, j.Settings.Saving, j.Notes, nil}
}

// Report is what was found. With an error, it is what was found until then.
type Report struct {
	Layout *timing.Layout
	// Sums has the straight run's checksum after each frame.
	Sums     []uint64
	Checks   []result.VerifyCheck
	Warnings []string
	Desync   *result.Desync
	// Exhibit belongs to Desync.
	Exhibit Exhibit
}

type verifier struct {
	subject
	Report
	rules     ignore.Rules
	straight  trial
	handoffs  []trial          // from states of the straight run
	footprint engine.Footprint // of the straight run
}

func newVerifier(s subject) (v *verifier, err error) {
	v = &verifier{subject: s, straight: trial{check: settings.CheckRepeat, plans: plan.Straight(s.Inputs, s.frames)}}
	v.rules, err = ignore.Parse(s.game.Game.Ignore)
	return v, err
}

// Run makes every check, and locates the first desync. It leaves the straight
// run and any desync's files in dir. A crash of the game is a *process.Crash.
func Run(ctx context.Context, j job.Job, dir string) (*Report, error) {
	s, output := subjectOf(j), j.KeepOutput(dir)
	s.output = output
	report, err := checkAll(ctx, s)
	if len(report.Sums) < s.frames {
		output.Close(err)
	} else {
		output.Close(nil) // any failure is of another process
	}
	return report, cmp.Or(report.save(j, dir), err)
}

func checkAll(ctx context.Context, s subject) (*Report, error) {
	v, err := newVerifier(s)
	if err == nil {
		err = v.runStraight(ctx, v.straight, true)
	}
	if err == nil {
		err = v.warn(ctx)
	}
	if err == nil {
		err = v.fillReport(ctx)
	}
	return &v.Report, err
}

// Differs makes one check, and returns the first frame that differs in it.
func Differs(ctx context.Context, j job.Job, check string) (frame int, differs bool, err error) {
	v, err := newVerifier(subjectOf(j))
	if err == nil {
		err = v.runStraight(ctx, v.straight, check == settings.CheckFresh)
	}
	if err != nil {
		return 0, false, err
	}
	v.skip = slices.DeleteFunc(slices.Clone(settings.Checks), func(name string) bool { return name == check })
	outcomes, err := v.makeChecks(ctx)
	if err != nil {
		return 0, false, err
	}
	if o := outcomes[check]; o.first != nil {
		return o.first.frame, true, nil
	}
	return 0, false, outcomes[check].crash
}

// Measured checks the figures of a timed run against a straight run, by their
// checksums. It locates a desync, and leaves files, as Run does.
func Measured(ctx context.Context, j job.Job, figures *result.Result, dir string) (*Report, error) {
	j.Settings.Skip = nil // every check helps to locate a desync, and so to reproduce it
	report, err := checkMeasured(ctx, subjectOf(j), figures.Series, figures.FinalChecksum)
	return report, cmp.Or(report.save(j, dir), err)
}

func checkMeasured(ctx context.Context, s subject, ticks []result.Tick, final string) (*Report, error) {
	v, err := newVerifier(s)
	if err != nil {
		return &v.Report, err
	}
	parallel := v.straight
	parallel.workers = s.game.Game.Workers
	if err := v.runStraight(ctx, parallel, false); err != nil {
		return &v.Report, err
	}
	tick, line := 0, newLineage(s.Plans, s.Inputs)
	for ; tick < len(ticks); tick++ {
		line.next()
		if line.mustMatch(tick) && ticks[tick].Checksum != v.Sums[tick] {
			break
		}
	}
	if tick == len(ticks) && final == v.final() {
		if m := v.againstRecording(); m != nil {
			v.Warnings = append(v.Warnings, fmt.Sprintf("the recording's checksums differ from this build's from frame %d on", m.frame))
		}
		return &v.Report, v.warn(ctx)
	}
	tick = min(tick, s.frames-1)
	s.frames, s.Recording = tick+1, nil
	located, err := checkAll(ctx, s)
	v.Desync, v.Exhibit = located.Desync, located.Exhibit
	if v.Desync == nil {
		v.Desync = &result.Desync{Frame: tick, Tick: tick, Diagnosis: result.Undiagnosed,
			Evidence: "the state differed from a straight run's by this frame, but did not again in any check: suspect a rare race, and try soak"}
		if err != nil {
			v.Desync.Evidence = "the state differed from a straight run's by this frame, and the checks that locate it could not finish"
		}
		v.Exhibit = v.exhibitOf(s.Plans, s.Plans.Ticks)
	}
	v.Desync.StraightChecksum = v.final()
	if process.Crashed(err) || process.LacksMemory(err) {
		v.Warnings, err = append(v.Warnings, "while the desync was being located, "+err.Error()), nil
	}
	return &v.Report, err
}

func (v *verifier) final() string { return job.Hex(v.Sums[len(v.Sums)-1]) }

// runStraight makes the run that all others are compared with, and if asked
// keeps some of its states for fresh instances.
func (v *verifier) runStraight(ctx context.Context, t trial, keepStates bool) error {
	v.observer.Stage("making a straight run", v.frames)
	t.output = v.output
	p, _, err := v.start(ctx, t)
	if err != nil {
		return err
	}
	defer p.Discard()
	v.Layout, v.footprint = p.Layout, p.Footprint
	var stops []int
	if keepStates && !v.has("slots") && !slices.Contains(v.skip, settings.CheckFresh) {
		stops = []int{v.frames / 16, v.frames / 4, v.frames / 2, v.frames * 3 / 4}
	}
	const longBatch = 256
	for len(v.Sums) < v.frames {
		to := min(len(v.Sums)+longBatch, v.frames)
		var probe *engine.Probe
		if i := slices.IndexFunc(stops, func(stop int) bool { return stop > len(v.Sums) && stop <= to }); i >= 0 {
			to, probe = stops[i], &engine.Probe{State: true}
			if err := v.admitHandoffs(len(stops) - i); err != nil {
				return err
			}
		}
		reply, err := p.Trace(ctx, t.trace(to, probe))
		if err != nil {
			return err
		}
		v.Sums, v.footprint = append(v.Sums, reply.Sums...), reply.Footprint
		if probe != nil {
			v.handoffs = append(v.handoffs, trial{check: settings.CheckFresh, plans: t.plans, from: to, parts: reply.Inspection.Parts})
		}
		v.observer.Advance(to)
	}
	return nil
}

func (v *verifier) has(ability string) bool { return slices.Contains(v.Layout.Abilities, ability) }

// warn says so if the match could not have shown a desync.
func (v *verifier) warn(ctx context.Context) error {
	const tooShort = 30 // frames, to expect anything of
	if v.frames < tooShort {
		return nil
	}
	if slices.Min(v.Sums) == slices.Max(v.Sums) {
		v.Warnings = append(v.Warnings, "the state never changes, so this run proves nothing: check that the game has started, and that Save or Checksum covers what Step changes")
		return nil
	}
	if v.Inputs.Players*v.Inputs.Size == 0 {
		return nil
	}
	if v.Inputs.Idle(v.frames) {
		v.Warnings = append(v.Warnings, "no player ever presses anything, so this run proves little: use other inputs")
		return nil
	}
	other := plan.NewInputs(v.frames, v.Inputs.Players, v.Inputs.Size)
	idle := verifier{subject: v.subject, Report: v.Report}
	idle.Inputs = other
	m, err := idle.compare(ctx, trial{plans: plan.Straight(other, v.frames)}, v.frames)
	if process.Crashed(err) {
		return nil // then the inputs matter
	} else if m == nil && err == nil {
		v.Warnings = append(v.Warnings, "the state is the same with no input at all, so this run proves little: check that the game reads its inputs, and has left its menus")
	}
	return err
}
