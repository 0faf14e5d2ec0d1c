package harness

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// maxPairs ends a comparison whose change sits on the threshold.
	maxPairs = 200
	// calm is how long a side spins before its tick.
	calm = 100 * time.Microsecond
)

const baseSide, headSide = 0, 1

// anyCore picks the core on which both sides of a pair run. At any moment one
// core of a shared machine may be much faster than another.
func anyCore() int { return 1 + rand.IntN(runtime.NumCPU()) }

// duel is a process of each build, indexed by baseSide and headSide.
// Whichever is not answering a request is stopped.
type duel [2]*child.Process

// baseFailed is a failure of the base's, for which the head is not to blame.
type baseFailed struct{ cause error }

func (e *baseFailed) Error() string { return "the base cannot be compared with: " + e.cause.Error() }

func (r *run) sideOptions(side int) child.Options {
	o := r.childOptions()
	o.Progress, o.Freeze = nil, true
	if side == baseSide && catalog.IsFile(r.options.Base.Path) {
		o.Game.Source = r.options.Base.Path
	} else if side == baseSide {
		o.Executable = r.options.Base.Path
	}
	return o
}

// inTurn calls do for both sides, in random order.
func inTurn(do func(side int) error) error {
	first := rand.IntN(2)
	for _, side := range [2]int{first, 1 - first} {
		if err := do(side); err != nil && side == baseSide && !errors.Is(err, context.Canceled) {
			return &baseFailed{err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// inDuel runs work on a fresh pair of processes.
func (r *run) inDuel(ctx context.Context, work func(duel) error) error {
	var d duel
	defer func() {
		for _, p := range d {
			if p != nil {
				_ = p.Close() // it kept no log, so nothing can be lost
			}
		}
	}()
	err := inTurn(func(side int) (err error) {
		d[side], err = child.Start(ctx, r.sideOptions(side))
		return err
	})
	if err != nil {
		return err
	}
	return work(d)
}

// checkBase refuses a base that cannot start the game, before any measuring.
func (r *run) checkBase(ctx context.Context) error {
	err := inProcess(ctx, r.sideOptions(baseSide), func(*child.Process) error { return nil })
	if err != nil && ctx.Err() == nil {
		return &baseFailed{err}
	}
	return err
}

// compare runs pairs until the verdict is settled or time is up.
func (r *run) compare(ctx context.Context) error {
	base, start := r.options.Base, time.Now()
	c := &comparer{run: r}
	var verdict result.Comparison
	for pairs := 1; ; pairs++ {
		r.env.Observer.Stage(fmt.Sprintf("comparing with the base, pair %d", pairs), r.plans.Ticks)
		err := r.inDuel(ctx, func(d duel) error { return c.playPair(ctx, d) })
		if failed, ok := errors.AsType[*baseFailed](err); ok {
			r.res.Comparison = &result.Comparison{
				Verdict: result.Inconclusive, Reason: failed.Error(), Threshold: base.Threshold, Base: base.Name, SameWork: true,
			}
			includeComparison(r.res)
			return nil
		} else if err != nil {
			return err
		}
		if verdict = c.stats.Judge(c.checksums[baseSide] == c.checksums[headSide]); verdict.Verdict != result.Inconclusive {
			break
		}
		if pairs == maxPairs || pairs >= budget.MinPairs && time.Since(start) > base.MaxTime {
			verdict.Reason += fmt.Sprintf(", after %s in %s", wording.Count(pairs, "pair"), wording.Duration(int64(time.Since(start))))
			if c.waited > c.total/10 {
				verdict.Reason += fmt.Sprintf(" on a busy machine (run-queue delay %d%% of the time)", 100*c.waited/c.total)
			}
			break
		}
	}
	verdict.Base, verdict.BaseBuild, verdict.BaseChecksum = base.Name, c.baseBuild, hex(c.checksums[baseSide])
	verdict.Elapsed, r.res.Comparison = int64(time.Since(start)), &verdict
	if !verdict.SameWork {
		r.notice("the checksums of the two builds differ (%s in the base, %s here), so they do different work",
			verdict.BaseChecksum, r.res.FinalChecksum)
	}
	if includeComparison(r.res); verdict.Verdict != result.Fail || r.options.Pause == PauseOff {
		return nil
	}
	err := r.blameRegression(ctx, &verdict)
	if err != nil && ctx.Err() == nil {
		r.notice("the regression could not be profiled: %v", err)
		return nil
	}
	return err
}

// comparer plays pairs and feeds the statistics.
type comparer struct {
	*run
	stats *budget.Pairs
	names []string
	// places maps each side's tasks to the comparison's quantities.
	places        [2][]int
	checksums     [2]uint64
	baseBuild     result.Build
	total, waited int64
}

// introduce matches the two builds' tasks by name.
func (c *comparer) introduce(d duel) {
	c.names, c.baseBuild = []string{"tick", "restore", "save"}, d[baseSide].Build
	for _, side := range []int{headSide, baseSide} {
		for _, task := range d[side].Layout.Tasks {
			place := slices.Index(c.names, "task."+task.Name)
			if place < 0 {
				place, c.names = len(c.names), append(c.names, "task."+task.Name)
			}
			c.places[side] = append(c.places[side], place)
		}
	}
	c.stats = budget.NewPairs(c.names, c.options.Base.Threshold)
}

// playPair has the two processes take each tick in turn, so that both meet the
// same machine.
func (c *comparer) playPair(ctx context.Context, d duel) error {
	if c.stats == nil {
		c.introduce(d)
	}
	var pair [2][]budget.PairedTick
	core := anyCore()
	for tick := range c.plans.Ticks {
		err := inTurn(func(side int) error {
			reply, err := d[side].Play(ctx, child.Play{To: tick + 1, Times: true, Core: core, Calm: calm})
			if err != nil {
				return err
			}
			if len(reply.Times) != 1 || len(reply.Times[0].Tasks) != len(c.places[side]) {
				return fmt.Errorf("its reply for tick %d does not match its tasks", tick)
			}
			pair[side] = append(pair[side], c.convert(side, reply.Times[0]))
			return nil
		})
		if err != nil {
			return err
		}
		if tick%32 == 0 {
			c.env.Observer.Advance(tick)
		}
	}
	c.stats.Add(pair[baseSide], pair[headSide])
	return inTurn(func(side int) (err error) {
		c.checksums[side], err = d[side].Settle(ctx)
		return err
	})
}

func (c *comparer) convert(side int, t child.Times) budget.PairedTick {
	times := make([]int64, len(c.names))
	copy(times, []int64{t.Tick, t.Restore, t.Save})
	for task, time := range t.Tasks {
		times[c.places[side][task]] = time
	}
	c.total, c.waited = c.total+t.Tick, c.waited+t.RunQueue
	return budget.PairedTick{Times: times, RunQueue: t.RunQueue, GC: t.GC}
}
