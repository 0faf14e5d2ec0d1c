// Package verify finds and locates desyncs.
//
// Every check runs the game in another way, and compares the state after each
// pass with that of a straight run on one thread. A check changes one thing,
// so which of them fail says what is wrong.
package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// Subject is a game and a match to play.
type Subject struct {
	Child  child.Options
	Inputs plan.Inputs
	// Guesses are other inputs that the game accepts, to mispredict with.
	Guesses plan.Inputs
	Frames  int
	Plans   *plan.List // the rollbacks to check
	Depth   int        // of the deepest
	// Recording, if set, is where the inputs came from.
	Recording *replay.Recording
	Skip      []string // checks
	Scratch   string   // a folder for files that are not kept
	Stage     func(name string, ticks int)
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
	Subject
	Report
	rules    ignore.Rules
	straight trial
	handoffs []trial // from states of the straight run
}

func newVerifier(s Subject) (v *verifier, err error) {
	v = &verifier{Subject: s}
	if v.rules, err = ignore.Parse(s.Child.Game.Ignore); err == nil {
		v.straight, err = v.newTrial(Repeat, plan.Straight(s.Inputs, s.Frames))
	}
	return v, err
}

// Run makes every check, and locates the first desync. A crash of the game is a
// *child.Crash.
func Run(ctx context.Context, s Subject) (*Report, error) {
	v, err := newVerifier(s)
	if err == nil {
		err = v.runStraight(ctx, v.straight, true)
	}
	if err == nil {
		err = v.warn(ctx)
	}
	if err == nil {
		err = v.checkAll(ctx)
	}
	return &v.Report, err
}

// Differs makes one check, and returns the first frame that differs in it.
func Differs(ctx context.Context, s Subject, check string) (frame int, differs bool, err error) {
	v, err := newVerifier(s)
	if err == nil {
		err = v.runStraight(ctx, v.straight, check == Fresh)
	}
	if err != nil {
		return 0, false, err
	}
	v.Skip = slices.DeleteFunc(slices.Clone(Checks), func(name string) bool { return name == check })
	outcomes, err := v.makeChecks(ctx)
	if err != nil {
		return 0, false, err
	}
	if o := outcomes[check]; o.first != nil {
		return o.first.frame, true, nil
	}
	return 0, false, outcomes[check].crash
}

// Measured checks a timed run of s.Plans against a straight run, given its
// checksum after each tick and after settling. It locates a desync as Run does.
func Measured(ctx context.Context, s Subject, ticks []result.Tick, final uint64) (*Report, error) {
	v, err := newVerifier(s)
	if err != nil {
		return &v.Report, err
	}
	parallel := v.straight
	parallel.workers = s.Child.Game.Workers
	if err := v.runStraight(ctx, parallel, false); err != nil {
		return &v.Report, err
	}
	tick, line := 0, newLineage(s.Plans, s.Inputs)
	for ; tick < len(ticks); tick++ {
		if line.next(); line.mustMatch(tick) && ticks[tick].Checksum != v.Sums[tick] {
			break
		}
	}
	if tick == len(ticks) && final == v.Sums[s.Frames-1] {
		if m := v.againstRecording(); m != nil {
			v.Warnings = append(v.Warnings, fmt.Sprintf("the recording's checksums differ from this build's from frame %d on", m.frame))
		}
		return &v.Report, v.warn(ctx)
	}
	tick = min(tick, s.Frames-1)
	s.Frames, s.Recording, s.Skip = tick+1, nil, nil
	located, err := Run(ctx, s)
	if v.Desync, v.Exhibit = located.Desync, located.Exhibit; v.Desync == nil {
		v.Desync = &result.Desync{Frame: tick, Tick: tick, Diagnosis: result.Undiagnosed,
			Evidence: "the state differed from a straight run's by this frame, but did not again in any check: suspect a rare race, and try soak"}
		v.Exhibit = Exhibit{Passes: truePasses(s.Inputs, s.Plans.Ticks)}
	}
	v.Desync.StraightChecksum = v.final()
	if _, crashed := asCrash(err); crashed {
		v.Warnings, err = append(v.Warnings, "while the desync was being located, "+err.Error()), nil
	}
	return &v.Report, err
}

func (v *verifier) final() string { return fmt.Sprintf("%016x", v.Sums[len(v.Sums)-1]) }

// runStraight makes the run that all others are compared with, and if asked
// keeps some of its states for fresh instances.
func (v *verifier) runStraight(ctx context.Context, t trial, handOff bool) error {
	v.Stage("making a straight run", v.Frames)
	p, _, err := v.start(ctx, t)
	if err != nil {
		return err
	}
	defer discard(p)
	v.Layout = p.Layout
	var stops []int
	if handOff && !v.has("slots") && !slices.Contains(v.Skip, Fresh) {
		stops = []int{v.Frames / 16, v.Frames / 4, v.Frames / 2, v.Frames * 3 / 4}
	}
	const longBatch = 256
	for len(v.Sums) < v.Frames {
		to := min(len(v.Sums)+longBatch, v.Frames)
		var probe *engine.Probe
		if i := slices.IndexFunc(stops, func(stop int) bool { return stop > len(v.Sums) && stop <= to }); i >= 0 {
			to, probe = stops[i], &engine.Probe{State: true}
		}
		reply, err := p.Trace(ctx, t.trace(to, probe))
		if err != nil {
			return err
		}
		if v.Sums = append(v.Sums, reply.Sums...); probe != nil {
			v.handoffs = append(v.handoffs, trial{check: Fresh, plans: t.plans, path: t.path, from: to, parts: reply.Inspection.Parts})
		}
		if v.Child.Progress != nil {
			v.Child.Progress(to)
		}
	}
	return nil
}

func (v *verifier) has(ability string) bool { return slices.Contains(v.Layout.Abilities, ability) }

// warn says so if the match could not have shown a desync.
func (v *verifier) warn(ctx context.Context) error {
	const tooShort = 30 // frames, to expect anything of
	if v.Frames < tooShort {
		return nil
	}
	if slices.Min(v.Sums) == slices.Max(v.Sums) {
		v.Warnings = append(v.Warnings, "the state never changes, so this run proves nothing: check that the game has started, and that Save or Checksum covers what Step changes")
		return nil
	}
	if v.Inputs.Players*v.Inputs.Size == 0 {
		return nil
	}
	if v.Inputs.Idle(v.Frames) {
		v.Warnings = append(v.Warnings, "no player ever presses anything, so this run proves little: use other inputs")
		return nil
	}
	other := plan.NewInputs(v.Frames, v.Inputs.Players, v.Inputs.Size)
	t, err := v.newTrial("", plan.Straight(other, v.Frames))
	if err != nil {
		return err
	}
	idle := verifier{Subject: v.Subject, Report: v.Report}
	idle.Inputs = other
	m, err := idle.compare(ctx, t, v.Frames)
	if _, crashed := asCrash(err); crashed {
		return nil // then the inputs matter
	} else if m == nil && err == nil {
		v.Warnings = append(v.Warnings, "the state is the same with no input at all, so this run proves little: check that the game reads its inputs, and has left its menus")
	}
	return err
}
