package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/result"
)

// mostMeasures bounds the timed runs of a game in which more and more inert bytes turn up.
const mostMeasures = 4

// checked is a timed run that has been compared with one that never rolled back.
type checked struct {
	job      job.Job // with rules for any inert bytes
	measured job.Measured
	live     diagnose.Live
	desync   *result.Desync
	survey   *survey // nil if none is wanted
}

func (c checked) desynced() bool { return (&result.Result{Desync: c.desync}).Desynced() }

// measureAndCheck measures again without any bytes that prove inert, since it is by the
// checksums that a replay or a loop shows that it did the same work.
func measureAndCheck(ctx context.Context, j job.Job, comparing bool, dir string) (c checked, err error) {
	c.job = j
	for measures := 1; measures <= mostMeasures; measures++ {
		if c.measured, c.live, err = measure(ctx, c.job, dir); err != nil {
			return c, err
		}
		// A budget on a zone that the game lacks shows only now.
		judged, err := judge(c.measured.Figures, j.Settings.Budgets)
		if err != nil {
			return c, err
		}
		c.survey = planSurvey(c.job, c.measured.Figures, comparing)
		if j.Settings.NoVerify {
			j.Notes.Notice("the run was not checked against a straight run (--no-verify), so resimulated frames may have done other work")
			return c, nil
		}
		errands := verify.Errands{Checkpoints: checkpointFrames(c.measured, judged, c.job.Settings), Survey: c.survey.asGuest()}
		report, err := verify.Measured(ctx, c.job, c.measured.Figures, errands, dir)
		if len(errands.Checkpoints) > 0 {
			c.measured.Checkpoints = report.Fetched.Checkpoints
		}
		if errands.Survey != nil {
			c.survey.found, c.survey.err = report.Fetched.Surveyed, report.Fetched.SurveyError
		}
		if d := report.Desync; err == nil && d != nil && d.Diagnosis == result.Undiagnosed && c.desync != nil && measures < mostMeasures {
			continue // most likely one more uninitialised byte, which seldom differs
		}
		c.desync = cmp.Or(report.Desync, c.desync)
		if err != nil || report.Desync == nil || c.desynced() {
			return c, err
		}
		// Only verify has checks to skip.
		if i := slices.Index(c.desync.Cure, "--skip"); i >= 0 {
			c.desync.Cure = c.desync.Cure[:i]
		}
		j.Notes.Notice("some saved bytes differ from run to run but do not affect play (inert-bytes), so the run is measured again without them")
		c.job.Settings.Ignore = report.Ignore
	}
	return c, nil
}
