package harness

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// sweepBlock is how many ticks a variant runs before another's turn.
	sweepBlock = 16
	// Every variant runs fullRounds. One in doubt runs up to mostRounds.
	fullRounds = 2
	mostRounds = 5
)

// Sweep is a sweep that is ready to start.
type Sweep struct {
	observer Observer
	variants []*variant
	res      *result.Sweep
	ofSwitch bool
}

// silent keeps each variant from repeating the same notice.
type silent struct{ Observer }

func (silent) Notice(string) {}

// PrepareSweep checks and plans a run for each value of a key.
func PrepareSweep(envs []Env, key string, values []string, options []Options) (*Sweep, error) {
	s := &Sweep{observer: envs[0].Observer, res: &result.Sweep{Format: result.SweepFormat, Key: key, Scenario: options[0].Scenario}}
	for i, o := range options {
		env := envs[i]
		env.Observer, o.Pause = silent{env.Observer}, PauseOff
		j, err := Prepare(env, o)
		if err != nil {
			return nil, err
		}
		if j.res.Network == nil && j.plans.Ticks <= o.Rollback {
			return nil, fmt.Errorf("a run of %s never reaches depth %d: raise --ticks or lower --rollback", wording.Count(j.plans.Ticks, "tick"), o.Rollback)
		}
		s.res.Workload = j.res.Workload
		s.variants = append(s.variants, &variant{Job: j, Variant: result.Variant{Value: values[i], Settings: j.res.Settings}})
		for _, b := range o.Budgets {
			if b.Name() != budget.Tick+".max" {
				s.notice("a sweep judges the longest tick alone: use gate for the other budgets")
			}
		}
		if len(o.Compete) > 0 {
			s.notice("a sweep runs no competing threads: use run for those")
		}
	}
	var err error
	if s.ofSwitch, err = isSwitch(envs[0], options[0].Source, key); err != nil {
		return nil, err
	}
	if key == "rollback" {
		slices.SortStableFunc(s.variants, func(a, b *variant) int { return cmp.Compare(a.Settings.Rollback, b.Settings.Rollback) })
	} else if badness := worsening[key]; badness != nil {
		slices.SortStableFunc(s.variants, func(a, b *variant) int { return cmp.Compare(badness(a.options.Net), badness(b.options.Net)) })
	}
	told := s.variants
	if worsening[key] != nil {
		told = told[len(told)-1:] // advice for the worst network, such as a window, serves them all
	}
	for _, v := range told {
		for _, text := range v.res.Notices {
			s.notice(text)
		}
	}
	return s, nil
}

func (s *Sweep) notice(text string) {
	if !slices.Contains(s.res.Notices, text) {
		s.res.Notices = append(s.res.Notices, text)
		s.observer.Notice(text)
	}
}

// Run carries out the sweep. A crash, a desync or the end of ctx is not an
// error: the result says so, and holds what was measured until then.
func (s *Sweep) Run(ctx context.Context) (*result.Sweep, error) {
	res := s.res
	res.Started, res.Build, res.Machine = time.Now().UTC().Truncate(time.Second), s.variants[0].build(), machine.Describe()
	scratch, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer func() { _ = scratch.Remove() }()
	for i, v := range s.variants {
		if err := s.plan(ctx, v, filepath.Join(scratch.Path, strconv.Itoa(i))); err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("%s %s: %w", res.Key, v.Value, err)
		} else if err != nil {
			res.Interrupted = true
			break
		}
	}
	for round := 0; round < mostRounds && !res.Interrupted; round++ {
		if err := s.round(ctx, round); err != nil && ctx.Err() == nil {
			return nil, err
		} else if err != nil {
			res.Interrupted = true
		}
	}
	var unstable []string
	for _, v := range s.variants {
		if res.Variants = append(res.Variants, v.summarize()); v.unstable {
			unstable = append(unstable, v.Value)
		}
		for _, text := range v.notices {
			s.notice(text)
		}
	}
	if s.ofSwitch {
		compareWithFirst(s.variants, res.Variants)
	}
	answerSweep(res, unstable)
	return res, nil
}

// plan settles a variant's plans, and writes them into a new folder.
func (s *Sweep) plan(ctx context.Context, v *variant, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	v.scratch, v.game.Plans, v.res.Notices = dir, filepath.Join(dir, plansFile), nil
	if err := v.keepCrash(ctx, v.rehearse(ctx, true)); err != nil {
		return err
	}
	for _, text := range v.res.Notices {
		// The table tells of these, for all variants at once.
		if text != noRollbacks && !strings.HasPrefix(text, disconnection(v.plans.Ticks, v.res)) {
			s.notice(text)
		}
	}
	return v.storePlans()
}

// contender is a variant's process in one round.
type contender struct {
	*variant
	process   *child.Process
	end       int // the tick to stop before
	keepTimes bool
}

// round runs the variants that need it in fresh processes, which take turns.
func (s *Sweep) round(ctx context.Context, round int) error {
	var field []*contender
	defer func() {
		for _, c := range field {
			_ = c.process.Close() // it kept no log, so nothing can be lost
		}
	}()
	ticks := 0
	for _, i := range rand.Perm(len(s.variants)) {
		c := &contender{variant: s.variants[i], end: s.variants[i].wanted(), keepTimes: s.ofSwitch && round < fullRounds}
		if c.end == 0 {
			continue
		}
		o := c.childOptions()
		if o.Progress, o.Freeze = nil, true; round == 0 && i == 0 {
			o.Output = c.env.Output
		}
		var err error
		if c.process, err = child.Start(ctx, o); err == nil {
			field, ticks = append(field, c), max(ticks, c.end)
		} else if err = c.keepCrash(ctx, err); err != nil {
			return fmt.Errorf("%s %s: %w", s.res.Key, c.Value, err)
		}
	}
	if len(field) == 0 {
		return nil
	}
	s.observer.Stage(fmt.Sprintf("round %d, %s", round+1, wording.Count(len(field), "variant")), ticks)
	// A block's first tick meets cold caches, so blocks start elsewhere in each round.
	for to := sweepBlock - round*7%sweepBlock; to < ticks+sweepBlock; to += sweepBlock {
		core := anyCore()
		for _, i := range rand.Perm(len(field)) {
			if err := field[i].keepCrash(ctx, field[i].turn(ctx, to, core)); err != nil {
				return err
			}
		}
		s.observer.Advance(min(to, ticks))
	}
	return nil
}

// turn plays a block, and ends the variant's round after the last.
func (c *contender) turn(ctx context.Context, to, core int) error {
	first := c.process.Next
	if c.Crash != nil || first >= c.end {
		return nil
	}
	play := c.play(min(to, c.end))
	play.Times, play.Core, play.Calm = true, core, calm
	reply, err := c.process.Play(ctx, play)
	if err != nil {
		return err
	}
	for i, t := range reply.Times {
		if c.fold(first+i, t); c.keepTimes {
			c.times[c.Rounds] = append(c.times[c.Rounds], t.Tick)
		}
	}
	if to < c.end {
		return nil
	}
	if c.end == c.plans.Ticks {
		sum, err := c.process.Settle(ctx)
		if err != nil {
			return err
		}
		if c.Rounds == 0 {
			c.Observations, c.notices = c.process.Observations, observationNotices(c.process)
		}
		c.FinalChecksum = cmp.Or(c.FinalChecksum, hex(sum))
		c.unstable = c.unstable || c.FinalChecksum != hex(sum)
	}
	c.Rounds++
	return nil
}
