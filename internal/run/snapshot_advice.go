package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine"
	surveying "github.com/rbbench/rbbench/internal/engine/survey"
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

	// A match that is quickToPlay gets a process of its own, which may read every frame. A
	// longer one is surveyed during the straight run.
	quickToPlay = 250 * time.Millisecond
)

// survey is a look at how the bytes of the snapshots change.
type survey struct {
	request protocol.Survey
	costs   analysis.SnapshotCosts
	fields  [][]analysis.NamedField
	playing time.Duration // the match once, with no rollback
	// One of these is set once the straight run has made it.
	found *protocol.Surveyed
	err   error
}

// planSurvey returns nil if none is wanted. comparing says that this is a gate with a base.
func planSurvey(j job.Job, res *result.Result, comparing bool) *survey {
	// A soak and a bisection ask for times alone, of many runs.
	timesAlone := j.Settings.Pause == settings.PauseOff && j.Settings.NoVerify
	if comparing || timesAlone || j.Settings.Brief || !worthSurveying(res) {
		return nil
	}
	size, window := int(res.SnapshotBytes.Max), j.Match.Plans.Window
	if !machine.FreeMemory().Holds(int64(size) * int64(surveying.Copies(size, window)+engine.OtherCopies)) {
		j.Notes.Notice("there is no snapshot advice, for lack of memory to compare the states")
		return nil
	}
	s := &survey{costs: analysis.NewSnapshotCosts(res, j.Match.Plans), fields: snapshotFields(j, res.Parts), playing: time.Duration(res.Render.Mean) * time.Duration(res.Ticks)}
	timed := time.Duration(res.Tick.Mean) * time.Duration(res.Ticks)
	s.request = protocol.Survey{
		Playing: max(leastPlaying, timed/playingShare), Looking: max(leastLooking, timed/lookingShare), Timing: max(leastTiming, timed/timingShare),
		Workers: s.costs.Workers, Window: window, Undone: s.costs.Undone, Typical: int(res.SnapshotBytes.P50), Save: time.Duration(s.costs.Step.Save),
		Fields: make([][]result.Stretch, len(s.fields)),
	}
	for part := range s.fields {
		for _, f := range s.fields[part] {
			s.request.Fields[part] = append(s.request.Fields[part], f.Stretch)
		}
	}
	return s
}

// asGuest returns the request for the straight run to carry, or nil if there is to be none.
func (s *survey) asGuest() *protocol.Survey {
	if s == nil || s.playing < quickToPlay {
		return nil
	}
	guest := s.request
	guest.Guest = true
	return &guest
}

// advise finds what the game need not save. A survey that fails is a notice, and the only
// error is the end of ctx.
func (s *survey) advise(ctx context.Context, j job.Job, res *result.Result) (*result.SnapshotAdvice, error) {
	if s == nil {
		return nil, nil
	}
	found, err := s.found, s.err
	if found == nil && err == nil {
		found, err = surveyMatch(ctx, j, res.Ticks, s.request)
	}
	if err == nil && (found == nil || len(found.Parts) != len(s.fields)) {
		err = errors.New("the game has other parts than before")
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		j.Notes.Noticef("there is no snapshot advice, as playing the match again failed: %v", err)
		return nil, nil
	}
	return analysis.AdviseOnSnapshots(res.Parts, s.costs, found, s.fields), nil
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
		if err == nil {
			found = reply.Surveyed
		}
		return err
	})
	return found, err
}
