// Package run takes a job through the stages of a run, assembles the result
// from what they return, and decides its verdict.
package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/compare"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/result"
)

// Base is the build that a gate compares with.
type Base struct {
	Name string // as the user gave it
	source.Build
}

// outcome holds what each stage returned. A stage that was not reached leaves
// its field empty.
type outcome struct {
	job         job.Job
	measured    job.Measured
	desync      *result.Desync
	budgets     budget.Judgement
	worstCase   *result.Forced
	competition *result.Competition
	findings    diagnose.Findings
	slowTick    *analysis.SlowTick // of a clip, once it has been looked for
	snapshots   *result.SnapshotAdvice
	comparison  *result.Comparison
}

// Measure carries out a job, and leaves its plans, timings and profiles in dir.
// base may be nil. A crash, a hang, a desync or the end of ctx is not an error:
// the result says so, and holds what was measured until then.
func Measure(ctx context.Context, j job.Job, base *Base, dir string) (*result.Result, error) {
	defer keepHeapTight(j.Settings.Ticks)()
	scratch, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	o, stopped := stages(ctx, j, base, dir, scratch.Path)
	res := o.assemble()
	res.GameOutput = job.KeptOutput(dir)
	if err := conclude(ctx, res, o.budgets, stopped); err != nil {
		return res, err
	}
	FailIfInconclusive(res, j.Settings.FailInconclusive)
	return res, keepTimings(o.measured, res, j.Settings.Brief)
}

// withCitedTicks lists among the incidents the ticks that the failed budgets and new
// spikes point to, so that their spans are kept too.
func withCitedTicks(res result.Result) *result.Result {
	res.Incidents = slices.Clone(res.Incidents)
	for _, c := range res.Checks {
		if c.Evidence != nil {
			res.Incidents = append(res.Incidents, result.Incident{Tick: c.Evidence.Tick})
		}
	}
	if res.Comparison != nil {
		for _, s := range res.Comparison.Spikes {
			res.Incidents = append(res.Incidents, result.Incident{Tick: s.Tick})
		}
	}
	return &res
}

// stages is the flow of a run. It stops at an error or a desync.
func stages(ctx context.Context, planned job.Job, base *Base, dir, scratch string) (o outcome, err error) {
	o.job, err = rehearse(ctx, planned, true)
	j, s := o.job, planned.Settings
	if err = cmp.Or(storeGame(j, dir), err); err != nil {
		return o, err
	}
	if base != nil {
		if err := builds(j, base, dir).CheckBase(ctx); err != nil {
			return o, base.Explain(err)
		}
	}
	c, err := measureAndCheck(ctx, j, base != nil, dir)
	j, o.measured, o.desync = c.job, c.measured, c.desync
	if err != nil || c.desynced() {
		return o, err
	}
	o.measured.Process.Game.BriefWarmUp = briefWarmUpWillDo(s, o.measured.Figures)
	slow := j.Match.SlowTick()
	if slow == nil { // a clip is short, and its spike gets whole replays
		if o.measured, err = confirmShortly(ctx, o.measured, s.Budgets, scratch); err != nil {
			return o, err
		}
	}
	if o.measured, o.budgets, err = confirm(ctx, o.measured, s.Budgets, scratch); err != nil {
		return o, err
	}
	o.announceVerdict(base != nil)
	if o.measured, err = confirmClip(ctx, o.measured, slow, scratch); err != nil {
		return o, err
	}
	profile := diagnose.Options{Incidents: s.Incidents, Slowest: base == nil, Live: c.live, Clip: slow, Brief: s.Brief}
	var unprofiled result.Gap
	if s.Pause == settings.PauseOff {
		profile.Incidents, unprofiled = 0, result.GapPauseOff
	}
	if o.findings, err = diagnose.Run(ctx, o.measured, profile); err != nil {
		return o, err
	}
	o.slowTick = slow
	// These play the match again, so the culprit does not wait for them.
	if o.worstCase, err = j.WorstCase(ctx); err != nil {
		return o, err
	}
	if o.competition, err = compete(ctx, o.measured, s.Compete); err != nil {
		return o, err
	}
	if s.Brief {
		return o, ctx.Err()
	}
	o.budgets.Checks = diagnose.Budgets(ctx, o.measured, diagnose.Judged{Checks: o.budgets.Checks, Incidents: o.findings.Incidents, Unprofiled: unprofiled})
	if o.snapshots, err = c.survey.advise(ctx, j, o.measured.Figures); err != nil {
		return o, err
	}
	if base == nil {
		return o, ctx.Err()
	}
	o.comparison, err = builds(j, base, dir).Compare(ctx)
	return o, err
}

// announceVerdict tells the verdict, unless a comparison is yet to decide it.
func (o outcome) announceVerdict(comparing bool) {
	a := o.job.Notes.Announcer
	if a == nil {
		return
	}
	res := o.assemble()
	res.Verdict, res.Reason = decide(res, o.budgets, false)
	if !comparing || res.Verdict == result.Fail {
		FailIfInconclusive(res, o.job.Settings.FailInconclusive)
		a.Verdict(res.Verdict, res.Reason)
	}
}

// assemble makes a result of all but the verdict.
func (o outcome) assemble() *result.Result {
	var res result.Result
	if o.measured.Figures != nil {
		res = *o.measured.Figures
	} else {
		res = *o.job.Describe()
	}
	if m := o.job.Match; m.Network != nil {
		network := *m.Network
		if o.measured.Figures != nil {
			network.Depths, network.Forced = m.Depths(res.Ticks), o.worstCase
		}
		res.Network, res.NetPauses = &network, m.NetPauses
	}
	res.Desync, res.Checks, res.Competition, res.Comparison = o.desync, o.budgets.Checks, o.competition, o.comparison
	res.Incidents, res.Slowest, res.Trends = o.findings.Incidents, o.findings.Slowest, o.findings.Trends
	res.AllocationSites, res.SnapshotAdvice = diagnose.AllocationSites(res.Checks), o.snapshots
	res.Clip, res.Notices = o.clip(), o.job.Notes.Notices
	nameInputs(&res, o.job.Match)
	return &res
}

// nameInputs adds what the players did in each frame that is to blame.
func nameInputs(res *result.Result, m job.Match) {
	for i := range res.Incidents {
		if in := &res.Incidents[i]; in.Frame != nil && in.Cause != result.CauseMachine {
			in.Inputs = m.InputsAt(*in.Frame)
		}
	}
	if res.Desynced() {
		res.Desync.Inputs = m.InputsAt(res.Desync.Frame)
	}
}

func rehearse(ctx context.Context, j job.Job, timed bool) (job.Job, error) {
	j, err := j.Rehearse(ctx, timed)
	if err == nil {
		j.NoteNetwork(timed)
	}
	return j, err
}

// storeGame writes into dir what it takes to reach any tick again.
func storeGame(j job.Job, dir string) error {
	return errors.Join(j.Settings.Source.Store(dir), j.StoreStart(dir), os.WriteFile(filepath.Join(dir, store.PlansFile), j.Match.Plans.Packed(), 0o666))
}

func builds(j job.Job, base *Base, dir string) compare.Builds {
	if base.Notice != "" {
		j.Notes.Notice(base.Notice)
	}
	s, other := j.Settings, j.Process()
	other.Executable, other.Game.Source = base.Executable, base.Source.Name()
	other.Game.Program = source.ProgramOf(base.Source)
	return compare.Builds{
		Base: other, Head: j.Process(), Name: base.Name, Threshold: s.Threshold, MaxTime: s.MaxTime, Quota: j.Quota(),
		Profile: s.Pause != settings.PauseOff, Profiles: store.Profiles{Dir: dir, Folder: store.ProfilesDir}, Notes: j.Notes,
	}
}

// Verify makes every check of determinism, and times nothing. It leaves the
// straight run and any desync's files in dir. As in Measure, a crash or the end
// of ctx is not an error.
func Verify(ctx context.Context, j job.Job, dir string) (*result.Result, error) {
	res, _, err := verifyJob(ctx, j, dir)
	return res, err
}

// verifyJob also returns the rules that leave out any inert bytes, after the user's own.
func verifyJob(ctx context.Context, j job.Job, dir string) (_ *result.Result, ignore []string, _ error) {
	j.Settings.Warm = false
	res, report := j.Describe(), new(verify.Report)
	j, stopped := rehearse(ctx, j, false)
	if err := errors.Join(j.Settings.Source.Store(dir), j.StoreStart(dir)); err != nil {
		return nil, nil, err
	}
	if stopped == nil {
		report, stopped = verify.Run(ctx, j, dir)
	}
	if l := report.Layout; l != nil {
		res.Tasks, res.Parts, res.Abilities = l.Tasks, l.Parts, l.Abilities
	}
	res.Ticks, res.Desync, res.Notices = len(report.Sums), report.Desync, j.Notes.Notices
	res.GameOutput = job.KeptOutput(dir)
	if res.Desynced() && report.Ignore != nil { // it lay behind inert bytes
		res.Settings.Ignore = report.Ignore
	}
	if res.Ticks > 0 {
		res.FinalChecksum = job.Hex(report.Sums[res.Ticks-1])
	}
	nameInputs(res, j.Match)
	res.Verification = &result.Verification{Checks: append([]result.VerifyCheck{}, report.Checks...)}
	return res, report.Ignore, conclude(ctx, res, budget.Judgement{}, stopped)
}
