// Package soak plays many different matches for a given time, and keeps each
// distinct desync, crash and spike once, shrunk. A soak makes its matches up at
// random. A hunt is a soak that has them from a search: see hunt.go.
package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// MaxShards is the most processes that can share a soak.
const MaxShards = 1024

// Options describe a soak. Of the run's, Seed is the first seed, Rollback the
// deepest rollback, and Ticks 0 for lengths that vary.
type Options struct {
	settings.Run
	Time          time.Duration
	Shard, Shards int // from 1
	// Binding names the budgets whose breach fails the soak.
	Binding []string
}

// Soak is a soak that is ready to start.
type Soak struct {
	env       job.Env // for the jobs, which are too many to follow
	workloads source.Catalog
	notes     *job.Notes
	options   Options
	recording *plan.Inputs
	controls  *controls.Layout // or nil
	// start comes before every match, unless the game decides each one's lead-in.
	start plan.Start
	res   *result.Soak
	shard *result.Shard
	// dir receives the failures, and scratch the matches under way.
	dir, scratch      string
	started, deadline time.Time
	hunt              *Hunt // or nil
	// warnings are those that every verified match drew, such as that it proves nothing.
	warnings []string
	tickCost time.Duration // of all that is done with a match, by the latest one
	// unmeasured says why a budget had no figure in some match.
	unmeasured string
	notedInert bool
	unstarted  int // matches that crashed before their first tick
}

// Prepare checks everything that can be checked without starting the game.
func Prepare(env job.Env, workloads source.Catalog, o Options) (*Soak, error) {
	if o.Recorded {
		return nil, errors.New("a soak chooses its own rollbacks: give --rollback a number, or use verify for the recorded ones")
	}
	s := &Soak{env: env, workloads: workloads, notes: &job.Notes{Observer: env.Observer}}
	s.env.Observer, s.env.Output = job.Quiet, io.Discard
	j, err := job.New(s.env, o.Run, nil)
	if err != nil {
		return nil, err
	}
	about := j.Describe()
	s.res = &result.Soak{Format: result.SoakFormat, Workload: about.Workload, Scenario: o.Scenario, Failures: []result.Failure{}, Shards: []result.Shard{{
		Index: o.Shard, Count: o.Shards, Styles: map[string]int{}, Depths: map[int]int{},
		Settings: about.Settings, Build: about.Build, Machine: about.Machine,
	}}}
	s.shard = &s.res.Shards[0]
	s.shard.Settings.Ticks = o.Ticks
	for _, text := range j.Notes.Notices {
		s.notes.Notice(text)
	}
	if o.Inputs != "" && j.Match.Inputs.Frames() > 0 { // a game without inputs has none
		s.recording = new(j.Match.Inputs)
	}
	o.Budgets = slices.DeleteFunc(slices.Clone(o.Budgets), func(b budget.Budget) bool {
		// A percentile means another thing in a short match, and a zone may not occur in one.
		unfit := !strings.HasSuffix(b.Name(), ".max") || strings.HasPrefix(b.Quantity, "zone.")
		if unfit {
			s.notes.Noticef("a soak leaves the budget %s to gate", b.Name())
		}
		return unfit
	})
	if o.NoVerify && len(o.Budgets) == 0 {
		return nil, errors.New("with --no-verify and no budget a soak has nothing to look for: leave out one of them")
	}
	s.shard.Budgeted = o.NoVerify || slices.ContainsFunc(o.Budgets, func(b budget.Budget) bool { return slices.Contains(o.Binding, b.Name()) })
	if s.start = j.Match.Start; s.start.State != nil {
		o.State = s.start.State.File // which may have been the recording
	}
	o.Inputs, o.Compete = "", nil
	s.options, s.controls = o, j.Match.Inputs.Controls
	return s, nil
}

// Run plays until the time is up, and leaves the failures' folders in dir. The
// end of ctx is not an error: the result says so, and holds what was found.
func (s *Soak) Run(ctx context.Context, dir string) (*result.Soak, error) {
	return s.run(ctx, dir, func() error { return s.playMatches(ctx) })
}

// run makes a result of what some work finds.
func (s *Soak) run(ctx context.Context, dir string, work func() error) (*result.Soak, error) {
	s.started = time.Now()
	s.shard.Started, s.deadline = s.started.UTC().Truncate(time.Second), s.started.Add(s.options.Time)
	// In the stage, which the next run clears away if this one is killed.
	s.dir, s.scratch = dir, filepath.Join(dir, "scratch")
	if err := os.Mkdir(s.scratch, 0o777); err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	s.shard.Elapsed, s.shard.Interrupted = int64(s.elapsed()), ctx.Err() != nil
	for _, text := range s.warnings {
		s.notes.Notices = append(s.notes.Notices, "in every match: "+text) // for the summary alone
	}
	s.res.Notices = s.notes.Notices
	conclude(s.res, s.unmeasured)
	return s.res, os.RemoveAll(s.scratch)
}

func (s *Soak) elapsed() time.Duration { return time.Since(s.started) }

func (s *Soak) playMatches(ctx context.Context) error {
	timed, cancel := context.WithDeadline(ctx, s.deadline)
	defer cancel()
	for round := 0; timed.Err() == nil; round++ {
		m, err := s.match(timed, round)
		if err == nil {
			err = s.play(timed, m)
		}
		if err != nil && timed.Err() == nil {
			return err
		}
		if err := errors.Join(os.RemoveAll(s.scratch), os.Mkdir(s.scratch, 0o777)); err != nil {
			return err
		}
		if round == 2 && s.unstarted > round {
			what := "set-up"
			if s.start.LeadIn != nil {
				what += " and lead-in"
			}
			s.notes.Noticef("the game never got through its %s, so the soak ended early", what)
			break
		}
	}
	return nil
}

// play verifies one match, times it if it is sound, and deals with what it shows.
func (s *Soak) play(ctx context.Context, m match) error {
	s.notes.Stage(fmt.Sprintf("match %d: seed %d, %s inputs, %s, rollback %d; %s left", s.shard.Matches+1, m.seed, m.style,
		wording.Count(m.frames, "tick"), m.depth, time.Until(s.deadline).Round(time.Second)), 0)
	start := time.Now()
	var (
		last    *attempt
		counted bool
	)
	for _, timed := range []bool{false, true} {
		if timed && len(s.options.Budgets) == 0 || !timed && s.options.NoVerify {
			continue
		}
		var err error
		if last, err = s.attempt(ctx, m, timed); err != nil || last.res.Interrupted && !last.broken() {
			return err
		}
		if !counted {
			s.count(last)
			counted = true
		}
		if last.broken() {
			break
		}
		s.noteInert(last.res.Desync)
		switch {
		case run.Disconnected(last.res) && last.res.Verdict == result.Inconclusive:
			s.notes.Notice("the network disconnected in some matches, and only what came before was checked")
		case timed && last.res.Verdict == result.Inconclusive:
			s.shard.Undecided++
			s.unmeasured = cmp.Or(s.unmeasured, whyUnmeasured(last.res.Checks, last.res.ClockStep > 0))
		case timed:
			s.shard.Timed++
			s.shard.Slowest = max(s.shard.Slowest, slowestOf(last.res))
		case skippedAll(last.res.Verification) && len(s.options.Budgets) == 0:
			return errors.New("with every check skipped and no budget a soak has nothing to look for: shorten --skip")
		}
	}
	if err := s.profile(ctx, last); err != nil {
		return err
	}
	if last.res.Crash == nil {
		s.tickCost = time.Since(start) / time.Duration(m.frames)
	} else if last.res.Crash.Tick < 0 {
		s.unstarted++
	}
	return s.record(ctx, last)
}

// noteInert tells of the first match's inert bytes. Each match words its evidence anew.
func (s *Soak) noteInert(d *result.Desync) {
	if d == nil || s.notedInert {
		return
	}
	text := "some saved bytes differ but do not affect play, which fails no match: " + d.Evidence
	if len(d.Cure) > 0 {
		text += "; to leave them out, add " + command.Words(d.Cure)
	}
	s.notedInert = true
	s.notes.Notice(text)
}

func (s *Soak) count(a *attempt) {
	if s.shard.Matches == 0 && !a.timed {
		s.warnings = slices.Clone(a.res.Notices)
	}
	s.warnings = slices.DeleteFunc(s.warnings, func(text string) bool { return !slices.Contains(a.res.Notices, text) })
	s.shard.Matches++
	s.shard.Ticks += a.frames
	if run.Disconnected(a.res) {
		s.shard.Ticks -= a.frames - a.res.Ticks
		s.shard.Disconnected++
	}
	s.shard.Styles[a.style]++
	s.shard.Depths[a.res.Settings.Rollback]++
}

// slowestOf returns the longest time that three ticks in a row all took. A slow frame is in a
// whole window of them, and most noise in one.
func slowestOf(res *result.Result) (slowest int64) {
	times, row := leastTimes(res), min(3, res.Settings.Rollback+1)
	for end := row; end <= len(times); end++ {
		slowest = max(slowest, slices.Min(times[end-row:end]))
	}
	return slowest
}
