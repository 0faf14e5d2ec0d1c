package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/survey"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

const (
	// Snapshots are worth playing the match again from smallSnapshot bytes if they take
	// smallPercent of the tick, and from largeSnapshot bytes if they take largePercent.
	smallSnapshot, smallPercent = 4 << 10, 3
	largeSnapshot, largePercent = 256 << 10, 1

	// The survey may play for a share of the timed ticks' sum, read states for a share of
	// it, and time its trial for another. A short run gets the least times.
	playingShare, leastPlaying = 20, 3 * time.Second
	lookingShare, leastLooking = 50, 300 * time.Millisecond
	timingShare, leastTiming   = 100, 100 * time.Millisecond
)

// adviseOnSnapshots finds what the game need not save. comparing says that this is a gate
// with a base. A survey that fails is a notice, and the only error is the end of ctx.
func adviseOnSnapshots(ctx context.Context, j job.Job, m job.Measured, comparing bool) (*result.SnapshotAdvice, error) {
	res := m.Figures
	// A soak and a bisection ask for times alone, of many runs.
	timesAlone := j.Settings.Pause == settings.PauseOff && j.Settings.NoVerify
	if comparing || timesAlone || !worthSurveying(res) {
		return nil, nil
	}
	size, window := int(res.SnapshotBytes.Max), j.Match.Plans.Window
	if !machine.FreeMemory().Holds(int64(size) * int64(survey.Copies(size, window)+engine.OtherCopies)) {
		j.Notes.Notice("there is no snapshot advice, for lack of memory to compare the states")
		return nil, nil
	}
	costs, fields := analysis.NewSnapshotCosts(res, j.Match.Plans), snapshotFields(j, res.Parts)
	timed := time.Duration(res.Tick.Mean) * time.Duration(res.Ticks)
	request := protocol.Survey{
		Playing: max(leastPlaying, timed/playingShare), Looking: max(leastLooking, timed/lookingShare), Timing: max(leastTiming, timed/timingShare),
		Workers: costs.Workers, Window: window, Undone: costs.Undone, Typical: int(res.SnapshotBytes.P50), Save: time.Duration(costs.Step.Save),
		Fields: make([][]result.Stretch, len(fields)),
	}
	for part := range fields {
		for _, f := range fields[part] {
			request.Fields[part] = append(request.Fields[part], f.Stretch)
		}
	}
	found, err := surveyMatch(ctx, j, res.Ticks, request)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		j.Notes.Noticef("there is no snapshot advice, as playing the match again failed: %v", err)
		return nil, nil
	}
	return analysis.AdviseOnSnapshots(res.Parts, costs, found, fields), nil
}

// worthSurveying is false too for a game of slots, which has no bytes, and for a coarse
// clock, which cannot time one save.
func worthSurveying(res *result.Result) bool {
	spent := res.Save.Mean + res.Restore.Mean*int64(res.Rollbacks)/int64(max(1, res.Ticks))
	reaches := func(size, percent int64) bool {
		return res.SnapshotBytes.Max >= size && 100*spent >= percent*res.Tick.Mean
	}
	return !slices.Contains(res.Abilities, "slots") && res.ClockStep == 0 && (reaches(smallSnapshot, smallPercent) || reaches(largeSnapshot, largePercent))
}

// surveyMatch plays the match's true inputs in a fresh process.
func surveyMatch(ctx context.Context, j job.Job, frames int, request protocol.Survey) (found *protocol.Surveyed, err error) {
	o := j.Process()
	o.Plans, o.Game.Ignore = plan.Straight(j.Match.Inputs, min(frames, j.Match.Ticks)), nil
	j.Notes.Stage("surveying the snapshots", o.Plans.Ticks)
	err = o.With(ctx, func(p *process.Session) error {
		reply, err := p.Do(ctx, protocol.Request{Survey: &request})
		if err != nil {
			return err
		}
		if found = reply.Surveyed; found == nil || len(found.Parts) != len(request.Fields) {
			return errors.New("the game has other parts than before")
		}
		return nil
	})
	return found, err
}
