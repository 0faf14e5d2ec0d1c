// Package compare decides whether one build of a game is slower than another,
// and names the function that made it so.
package compare

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// maxPairs ends a comparison whose change sits on the threshold.
	maxPairs = 200
	// A comparison that has failed goes on up to spikePatience pairs to prove a spike.
	spikePatience = 8
)

// Builds is two builds of one game, with the same plans.
type Builds struct {
	Base, Head process.Options
	Name       string        // of the base, as the user gave it
	Threshold  float64       // the slowdown that fails, as a fraction
	MaxTime    time.Duration // after which the comparison is inconclusive
	Quota      cgroup.Quota  // of the container, if any
	// Profile asks for the function of a slowdown, whose profile goes in Profiles.
	Profile  bool
	Profiles store.Profiles
	Notes    *job.Notes
}

// CheckBase refuses, before any measuring, a base that cannot start the game, and
// a pair that cannot fit in memory. An older base does not check its need, so the
// head does, before it and beside it.
func (b Builds) CheckBase(ctx context.Context) error {
	if err := b.checkMemory(ctx, process.FirstOfPair); err != nil {
		return err
	}
	p, err := b.options(base).Start(ctx)
	if errors.Is(err, process.ErrCannotRestoreStart) {
		p, err = b.withoutStart().options(base).Start(ctx)
	}
	defer p.Discard()
	if err != nil && ctx.Err() == nil {
		return &baseFailed{err}
	} else if err != nil {
		return err
	}
	return b.checkMemory(ctx, process.InPair)
}

// withoutStart suits a base that cannot roll back to its state. The head gets the same plans,
// or it would do more work.
func (b Builds) withoutStart() Builds {
	b.Head.Plans = b.Head.Plans.WithoutStart()
	b.Base.Plans = b.Head.Plans
	return b
}

// checkMemory sets the head up. Any other failure is for the run to meet.
func (b Builds) checkMemory(ctx context.Context, company process.Company) error {
	o := b.Head
	o.Progress, o.Company = nil, company
	p, err := o.Start(ctx)
	p.Discard()
	if process.LacksMemory(err) {
		return err
	}
	return ctx.Err()
}

// Compare runs pairs until the verdict is certain or time is up. If profiling
// is interrupted, it returns the comparison as well as the error.
func (b Builds) Compare(ctx context.Context) (*result.Comparison, error) {
	start := time.Now()
	c, t, err := b.decide(ctx)
	if failed, ok := errors.AsType[*baseFailed](err); ok && errors.Is(failed.cause, process.ErrCannotRestoreStart) {
		b = b.withoutStart()
		c, t, err = b.decide(ctx)
	}
	if failed, ok := errors.AsType[*baseFailed](err); ok {
		return &result.Comparison{Verdict: result.Inconclusive, Reason: failed.Error(), Threshold: b.Threshold, Base: b.Name, SameWork: true}, nil
	} else if coarse, ok := errors.AsType[*coarseClocks](err); ok {
		return &result.Comparison{
			Verdict: result.Inconclusive, Reason: coarse.Error(), Threshold: b.Threshold, Base: b.Name, SameWork: true,
			ClockStep: coarse.steps[head], BaseClockStep: coarse.steps[base],
		}, nil
	} else if err != nil {
		return nil, err
	}
	c.Base, c.BaseBuild, c.BaseChecksum, c.Elapsed = b.Name, t.sides[base].Build, job.Hex(t.checksums[base]), int64(time.Since(start))
	c.Estimated = t.estimated > 1 // a single pair may have met a moment of load
	for i, spike := range c.Spikes {
		if frame := analysis.SlowerFrame(t.steps[head], t.steps[base], spike.Ticks); frame != nil {
			c.Spikes[i].Frame = new(b.Head.From.Origin() + *frame)
		}
	}
	if t.sides[base].DroppedRules {
		b.Notes.Notice("the base's rbbench is too old for some rules of --ignore, so it is not known whether the two builds do the same work")
	} else if !c.SameWork {
		b.Notes.Noticef("the checksums of the two builds differ (%s in the base, %s here), so they do different work", c.BaseChecksum, job.Hex(t.checksums[head]))
	}
	if c.Verdict == result.Inconclusive && compilesInBackground(b.Head.Game.Program) {
		b.Notes.Noticef("Node optimizes each process differently, which can make a comparison slow to decide: try `node %s`", steadyNode)
	}
	if c.Verdict != result.Fail {
		return &c, nil
	}
	why := lostParallelism(&c, t.sides[base].Layout, t.sides[head].Layout)
	if c.Reason += why; why != "" || !b.Profile {
		return &c, nil
	}
	err = b.blame(ctx, &c, t)
	if err != nil && ctx.Err() == nil {
		b.Notes.Noticef("the regression could not be profiled: %v", err)
		return &c, nil
	}
	return &c, err
}

// decide runs the pairs.
func (b Builds) decide(ctx context.Context) (c result.Comparison, t *tally, err error) {
	scratch, err := tempdir.Make()
	if err != nil {
		return c, nil, err
	}
	defer scratch.Remove()
	t, start := &tally{threshold: b.Threshold, quota: b.Quota, workers: min(b.Head.Game.Workers, runtime.NumCPU()), stretches: stretches{plans: b.Head.Plans}}, time.Now()
	for pairs := 1; ; pairs++ {
		s := t.stretches.whole()
		if pairs > 1 && !t.pairs.NeedsWholeMatch() {
			s = t.stretches.next()
		}
		b.Notes.Stage(fmt.Sprintf("comparing with the base, pair %d", pairs), s.to)
		played, err := b.play(ctx, s, scratch.Path)
		if err == nil && pairs == 1 {
			err = played.checkClocks(b.Threshold)
		}
		if err == nil {
			err = t.add(played)
		}
		if err != nil {
			return c, nil, err
		}
		if latest := t.pairs.Judge(t.checksums[base] == t.checksums[head] || t.sides[base].DroppedRules); c.Verdict != result.Fail || latest.Verdict == result.Fail {
			c = latest
		}
		timeIsUp := pairs == maxPairs || pairs >= budget.MinPairs && time.Since(start) > b.MaxTime
		// A large spike fails the mean before it is proved itself, and says much more.
		spikePending := c.Verdict == result.Fail && len(c.Spikes) == 0 && t.pairs.NeedsWholeMatch() && pairs < spikePatience
		if c.Verdict != result.Inconclusive && (!spikePending || timeIsUp) {
			return c, t, nil
		}
		if timeIsUp {
			c.Reason += fmt.Sprintf(", after %s in %s%s", wording.Count(pairs, "pair"), wording.Duration(int64(time.Since(start))), t.describeLoad())
			return c, t, nil
		}
	}
}
