package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// conclude gives a result its verdict. stopped is the error that ended the
// stages, if any. A crash or an interrupt goes into the result, and any other
// is returned.
func conclude(ctx context.Context, res *result.Result, budgets budget.Judgement, stopped error) error {
	if crash := process.CrashIn(stopped); crash != nil {
		res.Crash = &crash.Crash
	} else if stopped != nil && ctx.Err() != nil {
		res.Interrupted = true
	} else if stopped != nil {
		return stopped
	}
	res.Verdict, res.Reason = decide(res, budgets, false)
	return nil
}

// decide is the one place where a result's verdict is chosen. stale says that
// the result was left in place by a later run that did not finish.
func decide(res *result.Result, budgets budget.Judgement, stale bool) (result.Verdict, string) {
	verdict, reason := budgets.Verdict, budgets.Reason
	if res.Verification != nil {
		verdict, reason = verified(res)
	}
	// The comparison's verdict stands unless the budgets' is worse.
	if c := res.Comparison; c != nil && (c.Verdict == result.Fail || verdict == result.Pass) {
		verdict, reason = c.Verdict, c.Reason
	}
	switch {
	case stale:
		return result.Inconclusive, "the last run of this scenario did not finish, so what is stored may be of an earlier build"
	case res.Crash != nil:
		return result.Fail, (&process.Crash{Crash: *res.Crash}).Error()
	case res.Desync != nil && res.Desync.Peers != nil:
		return result.Fail, fmt.Sprintf("desync at frame %d: the two peers' states differ", res.Desync.Frame)
	case res.Desynced() || res.Desync != nil && res.Verification != nil:
		return result.Fail, fmt.Sprintf("desync at frame %d: %s", res.Desync.Frame, diagnoses[res.Desync.Diagnosis])
	case res.Interrupted && verdict != result.Fail:
		return result.Inconclusive, "interrupted after " + wording.Count(res.Ticks, "tick")
	case Disconnected(res) && verdict != result.Fail: // part of a match must not pass for the whole
		return result.Inconclusive, job.Disconnection(res.Ticks, res.Settings.Ticks)
	}
	return verdict, reason
}

// FailIfInconclusive carries out --inconclusive fail. It changes the result's own
// verdict, so that the exit code, junit.xml and the summaries all agree.
func FailIfInconclusive(res *result.Result, asked bool) {
	if asked && res.Verdict == result.Inconclusive {
		res.Verdict, res.Reason = result.Fail, "inconclusive, which this gate counts as a failure: "+res.Reason
	}
}

// verified is the verdict on a verification that found nothing.
func verified(res *result.Result) (result.Verdict, string) {
	made := slices.DeleteFunc(slices.Clone(res.Verification.Checks), func(c result.VerifyCheck) bool { return c.Verdict == "" })
	if len(made) == 0 {
		return result.Inconclusive, "every check was skipped"
	}
	if i := slices.IndexFunc(made, func(c result.VerifyCheck) bool { return c.Verdict == result.Inconclusive }); i >= 0 {
		return result.Inconclusive, made[i].Reason
	}
	return result.Pass, fmt.Sprintf("%s match a straight run in %s", wording.Count(res.Ticks, "frame"), wording.Count(len(made), "check"))
}

// Disconnected reports whether a result's network ended its match early.
func Disconnected(res *result.Result) bool {
	return res.Settings.Net != "" && res.Ticks < res.Settings.Ticks && !res.Interrupted && res.Crash == nil && !res.Desynced()
}

var diagnoses = map[result.Diagnosis]string{
	result.UnsavedState:         "some state is not saved or restored",
	result.Nondeterminism:       "the game is not deterministic",
	result.MissingDependency:    "a dependency is missing",
	result.RenderOnlyState:      "gameplay reads render-only state",
	result.SaveChangesState:     "saving changes the state",
	result.ChecksumChangesState: "taking a checksum changes the state",
	result.WrongSnapshot:        "a load gave another frame's snapshot",
	result.InertBytes:           "saved bytes differ, though they do not affect play",
	result.EffectsDiffer:        "the effects differ from a straight run's",
	result.DifferentBuild:       "the state differs from the recording's",
	result.Undiagnosed:          "the state differed from a straight run's",
}
