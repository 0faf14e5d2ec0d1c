// Package sweep measures a game at several values of one setting, in processes
// that take turns, and says which values fit the budget.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// sweepBlock is how many ticks a variant runs before another's turn.
	sweepBlock = 16
	// A block's first tick meets cold caches, so each round's blocks start
	// blockShift ticks away from the last one's.
	blockShift = 7
	// Every variant runs fullRounds. One in doubt runs up to mostRounds.
	fullRounds = 2
	mostRounds = 5
)

// Sweep is a sweep that is ready to start.
type Sweep struct {
	key      string
	variants []*variant
	notes    *job.Notes
	output   *job.Output // of the first variant in the first round
	// clockStep is that of the game's clock, if it is coarse.
	clockStep int64
}

// stagesOnly keeps a variant's notices for the sweep to choose from.
type stagesOnly struct{ job.Observer }

func (stagesOnly) Notice(string) {}

// Prepare checks and plans a run for each value of a key.
func Prepare(env job.Env, key string, values []string, runs []settings.Run) (*Sweep, error) {
	s := &Sweep{key: key, notes: &job.Notes{Observer: env.Observer}}
	env.Observer = stagesOnly{env.Observer}
	for i, run := range runs {
		j, err := job.New(env, run, nil)
		if err != nil {
			return nil, err
		}
		if ticks := j.Match.Plans.Ticks; j.Match.Network == nil && ticks <= run.Rollback {
			return nil, fmt.Errorf("a run of %s never reaches depth %d: raise --ticks or lower --rollback", wording.Count(ticks, "tick"), run.Rollback)
		}
		v := &variant{job: j, Variant: result.Variant{Value: values[i], Settings: j.Stored()}}
		v.Settings.Pause = settings.PauseOff
		s.variants = append(s.variants, v)
		if slices.ContainsFunc(run.Budgets, func(b budget.Budget) bool { return b.Name() != settings.LongestTick }) {
			s.notes.Notice("a sweep judges the longest tick alone: use gate for the other budgets")
		}
		if len(run.Compete) > 0 {
			s.notes.Notice("a sweep runs no competing threads: use run for those")
		}
	}
	told := s.variants
	if key == "rollback" {
		slices.SortStableFunc(s.variants, func(a, b *variant) int { return cmp.Compare(a.Settings.Rollback, b.Settings.Rollback) })
	} else if badness := worsening[key]; badness != nil {
		slices.SortStableFunc(s.variants, func(a, b *variant) int { return cmp.Compare(badness(a.job.Settings.Net), badness(b.job.Settings.Net)) })
		told = told[len(told)-1:] // advice for the worst network, such as a window, serves them all
	}
	for _, v := range told {
		for _, text := range v.job.Notes.Notices {
			s.notes.Notice(text)
		}
	}
	for _, v := range s.variants {
		v.job.Notes = s.notes // whatever the game itself gives cause for is told
	}
	return s, nil
}

// Run carries out the sweep, and leaves what the game printed in dir. A crash, a
// desync or the end of ctx is not an error: the result says so, and holds what
// was measured until then.
func (s *Sweep) Run(ctx context.Context, dir string) (*result.Sweep, error) {
	first := s.variants[0]
	about := first.job.Describe()
	s.output = first.job.KeepOutput(dir)
	err := s.measure(ctx)
	if first.Crash != nil && first.Rounds == 0 {
		s.output.Close(&process.Crash{Crash: *first.Crash})
	} else {
		s.output.Close(nil)
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if slices.ContainsFunc(s.variants, func(v *variant) bool { return v.throttled && v.verdict() != result.Pass }) {
		s.notes.Noticef("%s, so times may be too long: %s", wording.Throttled(about.Machine.CPUQuota), wording.QuotaCure)
	}
	res := &result.Sweep{
		Format: result.SweepFormat, Key: s.key, Workload: about.Workload, Scenario: about.Scenario,
		Started: about.Started, Build: about.Build, Machine: about.Machine, Interrupted: err != nil, Notices: s.notes.Notices,
	}
	var unstable []string
	for _, v := range s.variants {
		res.Variants = append(res.Variants, v.summarize())
		if v.unstable {
			unstable = append(unstable, v.Value)
		}
	}
	if s.ofSwitch() {
		compareWithFirst(s.variants, res.Variants)
	}
	if clockTooCoarse(s.clockStep, res.Variants) {
		res.ClockStep = s.clockStep
		withholdVerdicts(res.Variants)
	}
	answerSweep(res, unstable)
	return res, nil
}

func (s *Sweep) measure(ctx context.Context) (err error) {
	for _, v := range s.variants {
		if v.job, err = v.job.WithInputsOf(s.variants[0].job); err == nil {
			v.job, err = v.job.Rehearse(ctx, true)
		}
		if err = v.keepCrash(ctx, err); err != nil {
			return fmt.Errorf("%s %s: %w", s.key, v.Value, err)
		}
	}
	for round := 0; round < mostRounds && err == nil; round++ {
		err = s.round(ctx, round)
	}
	return err
}

// running is a variant's process in one round.
type running struct {
	*variant
	process   *process.Session
	end       int // the tick to stop before
	keepTimes bool
}

// round runs the variants that need it in fresh processes, which take turns.
func (s *Sweep) round(ctx context.Context, round int) error {
	var all []*running
	ticks := 0
	for _, i := range rand.Perm(len(s.variants)) {
		v := s.variants[i]
		if v.wanted() == 0 {
			continue
		}
		o := v.job.TimedProcess()
		o.Progress, o.Freeze, o.Company = nil, true, process.InSweep
		if round == 0 && i == 0 {
			o.Output = s.output
		}
		p, err := o.Start(ctx)
		defer p.Discard()
		if err == nil {
			s.clockStep = max(s.clockStep, p.ClockStep)
			all, ticks = append(all, &running{v, p, v.wanted(), s.ofSwitch() && round < fullRounds}), max(ticks, v.wanted())
		} else if err = v.keepCrash(ctx, err); err != nil {
			return fmt.Errorf("%s %s: %w", s.key, v.Value, err)
		}
	}
	if len(all) == 0 {
		return nil
	}
	s.notes.Stage(fmt.Sprintf("round %d, %s", round+1, wording.Count(len(all), "variant")), ticks)
	for to := sweepBlock - round*blockShift%sweepBlock; to < ticks+sweepBlock; to += sweepBlock {
		core := process.AnyCore()
		for _, i := range rand.Perm(len(all)) {
			if err := all[i].keepCrash(ctx, all[i].turn(ctx, to, core)); err != nil {
				return err
			}
		}
		s.notes.Advance(min(to, ticks))
	}
	return nil
}

// turn plays a block, and ends the variant's round after the last.
func (r *running) turn(ctx context.Context, to, core int) error {
	first := r.process.Next
	if r.Crash != nil || first >= r.end {
		return nil
	}
	reply, err := r.process.Play(ctx, process.Turn(job.Timed(r.Settings, min(to, r.end)), core))
	if err != nil {
		return err
	}
	for i, t := range reply.Times {
		r.fold(first+i, t)
		r.throttled = r.throttled || t.Throttled > 0 && t.Tick > r.Settings.Budget
		if r.keepTimes {
			r.times[r.Rounds] = append(r.times[r.Rounds], t.Tick)
		}
	}
	if to < r.end {
		return nil
	}
	if r.end == r.job.Match.Plans.Ticks {
		reply, err := r.process.Do(ctx, protocol.Request{Finish: true})
		if err != nil {
			return err
		}
		if r.Rounds == 0 {
			r.Observations = reply.Observations
			r.job.Notes.Observations(reply)
		}
		r.FinalChecksum = cmp.Or(r.FinalChecksum, job.Hex(reply.Checksum))
		r.unstable = r.unstable || r.FinalChecksum != job.Hex(reply.Checksum)
	}
	r.Rounds++
	return nil
}
