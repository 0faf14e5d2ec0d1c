package harness

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Inputs returns the job's true inputs.
func (j *Job) Inputs() plan.Inputs { return j.inputs }

func (j *Job) subject() verify.Subject {
	return verify.Subject{
		Child: j.childOptions(), Inputs: j.inputs, Guesses: j.guesses, Frames: j.plans.Ticks, Plans: j.plans, Depth: j.options.Rollback,
		Recording: j.recording, Skip: j.options.Skip, Scratch: j.scratch, Stage: j.env.Observer.Stage,
	}
}

// Verify makes every check of determinism, and times nothing. It leaves the
// straight run and any desync's files in dir. As in Run, a crash or the end of
// ctx is not an error.
func (j *Job) Verify(ctx context.Context, dir string) (*result.Result, error) {
	res := j.res
	j.dir, res.Verification = dir, &result.Verification{Checks: []result.VerifyCheck{}}
	return res, j.conduct(ctx, func() error {
		if err := j.rehearse(ctx, false); err != nil {
			return err
		}
		res.Network, res.NetPauses = nil, 0 // those describe a timed run
		report, err := verify.Run(ctx, j.subject())
		if l := report.Layout; l != nil {
			res.Tasks, res.Parts, res.Abilities = l.Tasks, l.Parts, l.Abilities
		}
		if res.Ticks = len(report.Sums); res.Ticks > 0 {
			res.FinalChecksum = hex(report.Sums[res.Ticks-1])
		}
		res.Verification.Checks = append(res.Verification.Checks, report.Checks...)
		made := slices.DeleteFunc(report.Checks, func(c result.VerifyCheck) bool { return c.Verdict == "" })
		res.Verdict, res.Reason = result.Pass, fmt.Sprintf("%s match a straight run in %s", wording.Count(res.Ticks, "frame"), wording.Count(len(made), "check"))
		if len(made) == 0 {
			res.Verdict, res.Reason = result.Inconclusive, "every check was skipped"
		}
		if keepErr := j.keep(report); keepErr != nil {
			return keepErr
		}
		return err
	})
}

// Differs makes one check without locating, and returns the first frame that
// differs. A crash of the game is a *child.Crash.
func (j *Job) Differs(ctx context.Context, check string) (frame int, differs bool, err error) {
	err = j.withScratch(func() (err error) {
		if err = j.rehearse(ctx, false); err == nil {
			frame, differs, err = verify.Differs(ctx, j.subject(), check)
		}
		return err
	})
	return frame, differs, err
}

// verify compares the measured run with one that never rolled back.
func (r *run) verify(ctx context.Context) error {
	if r.options.NoVerify {
		r.notice("the run was not checked against a straight run (--no-verify), so resimulated frames may have done other work")
		return nil
	}
	final, _ := strconv.ParseUint(r.res.FinalChecksum, 16, 64) // as hex wrote it
	report, err := verify.Measured(ctx, r.subject(), r.res.Series, final)
	if keepErr := r.keep(report); keepErr != nil {
		return keepErr
	}
	return err
}

// keep takes a report into the result and its folder.
func (j *Job) keep(report *verify.Report) error {
	for _, text := range report.Warnings {
		j.notice("%s", text)
	}
	if err := j.writeStraight(report.Sums); err != nil || report.Desync == nil {
		return err
	}
	d := report.Desync
	j.res.Desync, j.res.Verdict = d, result.Fail
	j.res.Reason = fmt.Sprintf("desync at frame %d: %s", d.Frame, diagnoses[d.Diagnosis])
	return j.writeExhibit(d, report)
}

var diagnoses = map[result.Diagnosis]string{
	result.UnsavedState:      "some state is not saved or restored",
	result.Nondeterminism:    "the game is not deterministic",
	result.MissingDependency: "a dependency is missing",
	result.RenderOnlyState:   "gameplay reads render-only state",
	result.DifferentBuild:    "the state differs from the recording's",
	result.Undiagnosed:       "the state differed from a straight run's",
}
