// Package compare decides whether one build of a game is slower than another,
// and names the function that made it so.
package compare

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// maxPairs ends a comparison whose change sits on the threshold.
	maxPairs = 200
	// busyShare is the run-queue delay, as a share of the time, above which an
	// undecided comparison is put down to the machine.
	busyShare = 0.1
	// progressEvery keeps the progress bar from being drawn between all turns.
	progressEvery = 32
)

// The two sides of a comparison.
const (
	base = iota
	head
)

// Builds is two builds of one game, with the same plans.
type Builds struct {
	Base, Head process.Options
	Name       string        // of the base, as the user gave it
	Threshold  float64       // the slowdown that fails, as a fraction
	MaxTime    time.Duration // after which the comparison is inconclusive
	// Profile asks for the function of a slowdown, whose profile goes in Profiles.
	Profile  bool
	Profiles store.Profiles
	Notes    *job.Notes
}

// pair is a process of each side. Whichever is not answering a request is stopped.
type pair [2]*process.Session

// baseFailed is a failure of the base's, for which the head is not to blame.
type baseFailed struct{ cause error }

func (e *baseFailed) Error() string { return "the base cannot be compared with: " + e.cause.Error() }

// inTurn calls do for both sides, in random order.
func inTurn(do func(side int) error) error {
	first := rand.IntN(2)
	for _, side := range [2]int{first, 1 - first} {
		if err := do(side); err != nil && side == base && !errors.Is(err, context.Canceled) {
			return &baseFailed{err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// ask makes one request of both sides.
func (p pair) ask(ctx context.Context, r protocol.Request) (replies [2]*protocol.Reply, err error) {
	err = inTurn(func(side int) (err error) {
		replies[side], err = p[side].Do(ctx, r)
		return err
	})
	return replies, err
}

func (b Builds) start(ctx context.Context, side int) (*process.Session, error) {
	o := [2]process.Options{base: b.Base, head: b.Head}[side]
	o.Progress, o.Freeze, o.Company = nil, true, process.InPair
	return o.Start(ctx)
}

// withPair runs work on a fresh pair of processes.
func (b Builds) withPair(ctx context.Context, work func(pair) error) error {
	var p pair
	err := inTurn(func(side int) (err error) {
		p[side], err = b.start(ctx, side)
		return err
	})
	defer p[base].Discard()
	defer p[head].Discard()
	if err != nil {
		return err
	}
	return work(p)
}

// CheckBase refuses, before any measuring, a base that cannot start the game, and
// a pair that cannot fit in memory. An older base does not check its need, so the
// head does, before it and beside it.
func (b Builds) CheckBase(ctx context.Context) error {
	if err := b.checkMemory(ctx, process.FirstOfPair); err != nil {
		return err
	}
	p, err := b.start(ctx, base)
	defer p.Discard()
	if err != nil && ctx.Err() == nil {
		return &baseFailed{err}
	} else if err != nil {
		return err
	}
	return b.checkMemory(ctx, process.InPair)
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
	t, start := &tally{threshold: b.Threshold}, time.Now()
	var c result.Comparison
	for pairs := 1; ; pairs++ {
		b.Notes.Stage(fmt.Sprintf("comparing with the base, pair %d", pairs), b.Head.Plans.Ticks)
		err := b.withPair(ctx, func(p pair) error { return b.play(ctx, p, t) })
		if failed, ok := errors.AsType[*baseFailed](err); ok {
			return &result.Comparison{Verdict: result.Inconclusive, Reason: failed.Error(), Threshold: b.Threshold, Base: b.Name, SameWork: true}, nil
		} else if err != nil {
			return nil, err
		}
		c = t.pairs.Judge(t.checksums[base] == t.checksums[head])
		if c.Verdict != result.Inconclusive {
			break
		}
		if pairs == maxPairs || pairs >= budget.MinPairs && time.Since(start) > b.MaxTime {
			c.Reason += fmt.Sprintf(", after %s in %s", wording.Count(pairs, "pair"), wording.Duration(int64(time.Since(start))))
			if float64(t.waited) > busyShare*float64(t.total) {
				c.Reason += fmt.Sprintf(" on a busy machine (run-queue delay %d%% of the time)", 100*t.waited/t.total)
			}
			break
		}
	}
	c.Base, c.BaseBuild, c.BaseChecksum, c.Elapsed = b.Name, t.sides[base].Build, job.Hex(t.checksums[base]), int64(time.Since(start))
	if !c.SameWork {
		b.Notes.Noticef("the checksums of the two builds differ (%s in the base, %s here), so they do different work", c.BaseChecksum, job.Hex(t.checksums[head]))
	}
	if c.Verdict != result.Fail || !b.Profile {
		return &c, nil
	}
	err := b.blame(ctx, &c, t.sides[head].Layout)
	if err != nil && ctx.Err() == nil {
		b.Notes.Noticef("the regression could not be profiled: %v", err)
		return &c, nil
	}
	return &c, err
}

// play has the two processes take each tick in turn, so that both meet the same
// machine.
func (b Builds) play(ctx context.Context, p pair, t *tally) error {
	if t.pairs == nil {
		t.matchTasks(p)
	}
	var ticks [2][]budget.PairedTick
	core := process.AnyCore()
	for tick := range b.Head.Plans.Ticks {
		err := inTurn(func(side int) error {
			reply, err := p[side].Play(ctx, process.Turn(protocol.Play{To: tick + 1}, core))
			if err != nil {
				return err
			}
			if len(reply.Times) != 1 || len(reply.Times[0].Tasks) != len(t.places[side]) {
				return fmt.Errorf("its reply for tick %d does not match its tasks", tick)
			}
			ticks[side] = append(ticks[side], t.add(side, reply.Times[0]))
			return nil
		})
		if err != nil {
			return err
		}
		if tick%progressEvery == 0 {
			b.Notes.Advance(tick)
		}
	}
	t.pairs.Add(ticks[base], ticks[head])
	finished, err := p.ask(ctx, protocol.Request{Finish: true})
	if err == nil {
		t.checksums = [2]uint64{finished[base].Checksum, finished[head].Checksum}
	}
	return err
}

// tally is what the pairs have shown so far.
type tally struct {
	threshold float64
	sides     [2]process.Info
	pairs     *budget.Pairs
	names     []string // of the quantities
	// places maps each side's tasks to the quantities.
	places        [2][]int
	checksums     [2]uint64
	total, waited int64
}

// matchTasks matches the two builds' tasks by name.
func (t *tally) matchTasks(p pair) {
	t.names = []string{budget.Tick, budget.Restore, budget.Save}
	placeOf := map[string]int{} // by task
	for _, side := range []int{head, base} {
		t.sides[side] = p[side].Info
		for _, task := range p[side].Layout.Tasks {
			if _, known := placeOf[task.Name]; !known {
				placeOf[task.Name], t.names = len(t.names), append(t.names, "task."+task.Name)
			}
			t.places[side] = append(t.places[side], placeOf[task.Name])
		}
	}
	t.pairs = budget.NewPairs(t.names, t.threshold)
}

// add counts one side's tick, and returns its times by quantity.
func (t *tally) add(side int, tick protocol.Times) budget.PairedTick {
	times := make([]int64, len(t.names))
	copy(times, []int64{tick.Tick, tick.Restore, tick.Save})
	for task, time := range tick.Tasks {
		times[t.places[side][task]] = time
	}
	t.total, t.waited = t.total+tick.Tick, t.waited+tick.RunQueue
	return budget.PairedTick{Times: times, RunQueue: tick.RunQueue, GC: tick.GC}
}
