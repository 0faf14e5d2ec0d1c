package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// A machine counts as contended above these shares of the run's time.
const (
	contendedRunQueue = 0.10
	contendedSteal    = 0.05
)

// timed runs work on a fresh process and digests its log, even if work fails.
// The digest is nil if the game never started.
func (r *run) timed(ctx context.Context, o child.Options, work func(*child.Process) error) (*analysis.Run, result.Noise, error) {
	var (
		noise  = result.Noise{Known: machine.RunQueueKnown()}
		layout *timing.Layout
	)
	err := inProcess(ctx, o, func(p *child.Process) error {
		layout = p.Layout
		start, steal := time.Now(), machine.Steal()
		err := work(p)
		// Steal is counted in hundredths of a second, so a short run has none
		// or a great deal.
		noise.Steal = float64(machine.Steal()-steal) / float64(max(time.Since(start), 250*time.Millisecond))
		return err
	})
	if layout == nil {
		return nil, noise, err
	}
	r.layout, r.logs = layout, append(r.logs, o.Log)
	digest, digestErr := analysis.Digest(o.Log, layout, r.plans.Ticks)
	if digestErr != nil {
		return nil, noise, cmp.Or(err, digestErr)
	}
	var total, waited int64
	for _, t := range digest.Series {
		total, waited = total+t.Total, waited+t.RunQueue
	}
	noise.RunQueue = float64(waited) / float64(max(total, int64(50*time.Millisecond)))
	noise.Contended = noise.RunQueue > contendedRunQueue || noise.Steal > contendedSteal
	return digest, noise, err
}

// play is how the job's ticks are run when they are timed.
func (j *Job) play(to int) child.Play {
	if j.options.Paced {
		return child.Play{To: to, Rate: j.options.Rate}
	}
	return child.Play{To: to}
}

// checkNames refuses, before any tick runs, a budget on a task or part that
// the game lacks. Zones are known only once they have run.
func (j *Job) checkNames(l *timing.Layout) error {
	empty := result.Result{Workload: j.res.Workload}
	analysis.NewRun(l, 0).Summarize(&empty)
	_, err := budget.Judge(&empty, slices.DeleteFunc(slices.Clone(j.options.Budgets), func(b budget.Budget) bool {
		return strings.HasPrefix(b.Quantity, "zone.")
	}))
	return err
}

// Preflight sets the game up, if that is needed to learn whether it has the
// tasks and parts that have budgets.
func (j *Job) Preflight(ctx context.Context) error {
	if !slices.ContainsFunc(j.options.Budgets, func(b budget.Budget) bool {
		return strings.HasPrefix(b.Quantity, "task.") || strings.HasPrefix(b.Quantity, "part.")
	}) {
		return nil
	}
	err := j.withScratch(func() error {
		o := j.childOptions()
		o.Game.Plans = filepath.Join(j.scratch, plansFile)
		if err := os.WriteFile(o.Game.Plans, plan.Straight(j.inputs, 1).Bytes(), 0o600); err != nil {
			return err
		}
		return inProcess(ctx, o, func(p *child.Process) error { return j.checkNames(p.Layout) })
	})
	if _, crashed := errors.AsType[*child.Crash](err); crashed {
		return nil // that is the run's result, which it will store
	}
	return err
}

// confirm gathers the evidence that the budgets ask for, and gives the verdict.
func (r *run) confirm(ctx context.Context) error {
	for {
		j, err := budget.Judge(r.res, r.options.Budgets)
		if err != nil {
			return err
		}
		r.res.Verdict, r.res.Reason, r.res.Checks = j.Verdict, j.Reason, j.Checks
		switch {
		case j.CountAllocations:
			err = r.countAllocations(ctx)
		case j.ReplayTicks > 0:
			err = r.replay(ctx, j.ReplayTicks)
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// replay times the first ticks again in a fresh process.
func (r *run) replay(ctx context.Context, ticks int) error {
	n := len(r.res.Replays) + 1
	o := r.childOptions()
	o.Log = filepath.Join(r.scratch, fmt.Sprintf("replay-%d.bin", n))
	r.env.Observer.Stage(fmt.Sprintf("confirming in replay %d", n), ticks)
	digest, noise, err := r.timed(ctx, o, func(p *child.Process) error {
		_, err := p.Play(ctx, r.play(ticks))
		return err
	})
	if err != nil {
		return err
	}
	replay := result.Replay{Ticks: ticks, Over: []int{}, Noise: noise, Series: digest.Series, Columns: digest.Columns()}
	totals := make([]int64, ticks)
	for tick, t := range digest.Series {
		if totals[tick] = t.Total; r.res.Settings.Budget > 0 && t.Total > r.res.Settings.Budget {
			replay.Over = append(replay.Over, tick)
		}
	}
	replay.Tick = result.Summarize(totals)
	r.res.Replays = append(r.res.Replays, replay)
	r.steps.Fold(&digest.Steps)
	floor := r.steps.Floor()
	// A stored result has the floor of earlier replays, but not their steps.
	if earlier := budget.EvidenceOf(r.res, budget.Floor); earlier.RunsTo(0) > 0 {
		for tick, time := range earlier.High() {
			floor[tick] = min(floor[tick], time)
		}
	}
	r.setColumn(budget.Floor, floor)
	return nil
}

func (r *run) setColumn(name string, values []int64) {
	r.res.Columns = append(slices.DeleteFunc(r.res.Columns, func(c result.Column) bool { return c.Name == name }),
		result.Column{Name: name, Values: values})
}

// countAllocations counts each tick's allocations in runs of their own, since
// counting stops the world. They use one worker, and buffers that need not
// grow, so the harness allocates nothing. The runtime now and then does, in
// the background, so each tick keeps its lowest count in up to three runs.
func (r *run) countAllocations(ctx context.Context) error {
	o := r.childOptions()
	o.Game.Workers = 1
	for _, part := range r.res.Parts {
		o.Game.Reserve = append(o.Game.Reserve, int(part.Bytes.Max))
	}
	allocs, bytes := make([]int64, r.plans.Ticks), make([]int64, r.plans.Ticks)
	for n := range budget.Quorum {
		o.Log = filepath.Join(r.scratch, fmt.Sprintf("count-%d.bin", n))
		r.env.Observer.Stage("counting allocations", r.plans.Ticks)
		err := inProcess(ctx, o, func(p *child.Process) error {
			_, err := p.Play(ctx, child.Play{To: r.plans.Ticks, Count: true})
			return err
		})
		if err != nil {
			return err
		}
		changed := false
		err = timing.Read(o.Log, r.layout, nil, func(tick int, t *timing.Tick) {
			changed = changed || t.Allocs != allocs[tick]
			if n == 0 || t.Allocs < allocs[tick] {
				allocs[tick], bytes[tick] = t.Allocs, t.AllocBytes
			}
		})
		if err != nil {
			return err
		}
		if !changed {
			break
		}
	}
	r.setColumn(budget.Allocs, allocs)
	r.setColumn(budget.AllocBytes, bytes)
	return nil
}
