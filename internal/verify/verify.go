// Package verify finds and locates desyncs.
//
// Every check runs the game in another way, and compares the state after each
// pass with that of a straight run on one thread. A check changes one thing,
// so which of them fail says what is wrong.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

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
	// suspected says that a timed run has differed already, and partial that frames ends there.
	suspected, partial bool
}

func subjectOf(j job.Job) subject {
	return subject{Match: j.Match, settings: j.Settings, game: j.Process(), frames: j.Match.Plans.Ticks, skip: j.Settings.Skip, saving: j.Settings.Saving, observer: j.Notes}
}

// numbered is the game's own number for one of the match's frames, or snapshots.
func (s subject) numbered(frame int) int { return s.Start.Origin() + frame }

// Report is what was found. With an error, it is what was found until then.
type Report struct {
	Layout *timing.Layout
	// Sums has the straight run's checksum after each frame.
	Sums     []uint64
	Checks   []result.VerifyCheck
	Warnings []string
	// Desync counts its frame from the first tick until the report is saved.
	Desync *result.Desync
	// Exhibit belongs to Desync.
	Exhibit Exhibit
	// Ignore, if inert bytes were found, is the rules that leave them out, after the user's own.
	Ignore  []string
	Fetched Fetched
}

type verifier struct {
	subject
	Report
	rules      ignore.Rules
	straight   trial
	handoffs   []trial          // from states of the straight run
	footprint  engine.Footprint // of the straight run
	hasEffects bool
	// straightWorkers is the straight run's, which is 0 but beside a timed run.
	straightWorkers int
	errands         Errands
	// quickLook, if set, was made beside the straight run.
	quickLook *forgetful
	// undumped, if set, is this verifier without its rules for fields. A trial then fails only
	// if it does there too.
	undumped *verifier
	// moving, if set, is inert bytes that no rule leaves out, so that any trial may differ in them.
	moving *inertBytes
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

// runChecks makes the straight run, and compares each check's trials with it.
func (v *verifier) runChecks(ctx context.Context) (outcomes, error) {
	if err := v.runStraight(ctx, v.straight); err != nil {
		return nil, err
	}
	if err := v.keepHandoffs(ctx); err != nil {
		return nil, err
	}
	return v.makeChecks(ctx)
}

// Differs makes one check, and returns the first frame that differs in it.
func Differs(ctx context.Context, j job.Job, check string) (frame int, differs bool, err error) {
	v, err := newVerifier(subjectOf(j))
	if err != nil {
		return 0, false, err
	}
	v.skip = allChecksBut(check)
	outcomes, err := v.runChecks(ctx)
	if err != nil {
		return 0, false, err
	}
	if o := outcomes[check]; o.first != nil {
		return o.first.frame, true, nil
	}
	return 0, false, outcomes[check].crash
}

func allChecksBut(kept ...string) []string {
	return slices.DeleteFunc(slices.Clone(settings.Checks), func(name string) bool { return slices.Contains(kept, name) })
}

// Measured checks the figures of a timed run against a straight run, by their
// checksums. It locates a desync, and leaves files, as Run does.
func Measured(ctx context.Context, j job.Job, figures *result.Result, errands Errands, dir string) (*Report, error) {
	j.Settings.Skip = nil // every check helps to locate a desync, and so to reproduce it
	report, err := checkMeasured(ctx, subjectOf(j), figures.Series, figures.FinalChecksum, errands)
	return report, cmp.Or(report.save(j, dir), err)
}

func checkMeasured(ctx context.Context, s subject, ticks []result.Tick, final string, errands Errands) (*Report, error) {
	v, err := newVerifier(s)
	if err != nil {
		return &v.Report, err
	}
	v.errands = errands
	// An emulator may save the second in which it started. If both runs share one, that would
	// show only in the replays that make the profile.
	if s.game.Game.Content != "" && len(s.game.Game.Ignore) == 0 {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	if err := v.runParallel(ctx); err != nil {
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
		if m := v.againstRecording(); m != nil && v.sharesChecksums() {
			v.Warnings = append(v.Warnings, fmt.Sprintf("the recording's checksums differ from this build's from frame %d on", v.numbered(m.frame)))
		}
		return &v.Report, v.warn(ctx)
	}
	tick, s.Recording = min(tick, s.frames-1), nil
	located, err := locateMeasured(ctx, s, tick)
	v.Desync, v.Exhibit, v.Ignore = located.Desync, located.Exhibit, located.Ignore
	if located.Ignore != nil {
		v.Warnings = located.Warnings
	}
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

// locateMeasured makes the checks up to the tick in which a timed run differed. If they find
// inert bytes, it takes the whole match through those that a timed run is like.
func locateMeasured(ctx context.Context, s subject, tick int) (*Report, error) {
	s.skip, s.suspected = []string{settings.CheckEffects}, true // it is the state that differed
	short := s
	short.frames, short.partial = tick+1, tick+1 < s.frames
	located, err := checkAll(ctx, short)
	if !errors.Is(err, errNeedsWholeMatch) {
		return located, err
	}
	s.skip = append(s.skip, settings.CheckMispredict, settings.CheckFresh, settings.CheckWorkers)
	return checkAll(ctx, s)
}

func (v *verifier) final() string { return job.Hex(v.Sums[len(v.Sums)-1]) }

// runStraight makes the run that all others are compared with.
func (v *verifier) runStraight(ctx context.Context, t trial) error {
	p, err := v.startStraight(ctx, t)
	if err != nil {
		return err
	}
	defer p.Discard()
	return v.playStraight(ctx, p, t)
}

// runParallel is runStraight on all workers, with the errands, and with the first look at
// whether the inputs matter beside it.
func (v *verifier) runParallel(ctx context.Context) error {
	t := v.straight
	t.workers, v.straightWorkers = v.game.Game.Workers, v.game.Game.Workers
	p, err := v.startStraight(ctx, t)
	if err != nil {
		return err
	}
	defer p.Discard()
	wait := v.lookBeside(ctx)
	err = v.playStraight(ctx, p, t)
	if wait(); err == nil && v.errands.Survey != nil {
		v.finishSurvey(ctx, p)
	}
	return err
}

func (v *verifier) startStraight(ctx context.Context, t trial) (*process.Session, error) {
	v.observer.Stage("making a straight run", v.frames)
	t.output = v.output
	p, _, err := v.start(ctx, t)
	if err == nil {
		v.Layout, v.footprint = p.Layout, p.Footprint
	}
	return p, err
}

func (v *verifier) playStraight(ctx context.Context, p *process.Session, t trial) error {
	for len(v.Sums) < v.frames {
		request := v.nextBatch(t)
		reply, err := p.Trace(ctx, request)
		if err != nil {
			return err
		}
		v.Sums, v.footprint, v.hasEffects = append(v.Sums, reply.Sums...), reply.Footprint, reply.HasEffects
		if request.Probe != nil {
			v.Fetched.Checkpoints = append(v.Fetched.Checkpoints, job.Checkpoint{Frame: request.To, Parts: reply.Inspection.Parts})
		}
		v.observer.Advance(request.To)
	}
	return nil
}

// keepHandoffs gets the states that the fresh check loads. They come from a run of their
// own, as saving them might disturb the straight run.
func (v *verifier) keepHandoffs(ctx context.Context) error {
	stops := slices.DeleteFunc([]int{v.frames / 16, v.frames / 4, v.frames / 2, v.frames * 3 / 4}, func(stop int) bool { return stop == 0 })
	if stops = slices.Compact(stops); len(stops) == 0 || v.has("slots") || slices.Contains(v.skip, settings.CheckFresh) {
		return nil
	}
	t := v.unobserved()
	p, _, err := v.start(ctx, t)
	if err != nil {
		return err
	}
	defer p.Discard()
	for i, stop := range stops {
		if err := v.admitHandoffs(len(stops) - i); err != nil {
			return err
		}
		reply, err := p.Trace(ctx, t.trace(stop, &engine.Probe{State: true, NoDump: true}))
		if err != nil {
			return err
		}
		v.handoffs = append(v.handoffs, trial{check: settings.CheckFresh, plans: t.plans, from: stop, parts: reply.Inspection.Parts})
	}
	return nil
}

func (v *verifier) has(ability string) bool { return slices.Contains(v.Layout.Abilities, ability) }
