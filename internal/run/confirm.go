package run

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

// judge is budget.Judge, with an error that says which budget does not fit.
func judge(res *result.Result, budgets []budget.Budget) (budget.Judgement, error) {
	j, err := budget.Judge(res, budgets)
	for i := 0; err != nil && i < len(budgets); i++ {
		if _, err := budget.Judge(res, budgets[i:i+1]); err != nil {
			return j, &settings.BudgetError{Name: budgets[i].Name(), Err: err}
		}
	}
	return j, err
}

// confirm gathers the evidence that the budgets ask for, and judges by it. The
// replays' logs go into scratch. With an error, it returns what it had until then.
func confirm(ctx context.Context, m job.Measured, budgets []budget.Budget, scratch string) (job.Measured, budget.Judgement, error) {
	for {
		j, err := judge(m.Figures, budgets)
		switch {
		case err != nil:
		case j.CountAllocations:
			m, err = countAllocations(ctx, m, scratch)
		case j.ReplayTicks > 0:
			m.Figures = withoutShortReplays(m.Figures)
			m, err = replay(ctx, m, j.ReplayTicks, scratch)
		default:
			return m, j, nil
		}
		if err != nil {
			return m, j, err
		}
	}
}

// replay times the first ticks again in a fresh process, and returns m with that.
func replay(ctx context.Context, m job.Measured, ticks int, scratch string) (job.Measured, error) {
	n, o, s := len(m.Figures.Replays)+1, m.Process, m.Figures.Settings
	o.Log = filepath.Join(scratch, fmt.Sprintf("replay-%d.bin", n))
	m.Notes.Stage(fmt.Sprintf("confirming in replay %d", n), ticks)
	play := job.Timed(s, ticks)
	var reply *protocol.Reply
	t, err := timeProcess(ctx, o, func(p *process.Session) (err error) {
		play.Waits = p.Waits && (analysis.Contended(m.Figures) || m.Figures.Noise.Throttled > 0)
		reply, err = p.Play(ctx, play)
		return err
	})
	if err != nil {
		return m, err
	}
	times := tickTimes(t.Series)
	r := result.Replay{Ticks: ticks, Over: job.OverBudget(times, s.Budget), Tick: result.Summarize(times), Noise: t.noise, Series: t.Series, Columns: t.Columns()}
	if play.Waits {
		if r, err = withEstimates(r, o, t.layout, reply); err != nil {
			return m, err
		}
	}
	m.Steps = m.Steps.Folded(&t.Steps)
	return withReplay(m, r, o.Log), nil
}

// withReplay adds a replay whose steps m has taken in.
func withReplay(m job.Measured, r result.Replay, log string) job.Measured {
	m.Logs = append(slices.Clip(m.Logs), log)
	floor := m.Steps.Floor()
	// A stored result has the floor of earlier replays, but not their steps.
	if earlier := budget.EvidenceOf(m.Figures, budget.Floor); earlier.RunsTo(0) > 0 {
		for tick := range floor {
			floor[tick] = min(floor[tick], earlier.Best(tick))
		}
	}
	m.Figures = withColumn(m.Figures, budget.Floor, floor)
	m.Figures.Replays = append(slices.Clip(m.Figures.Replays), r)
	return m
}

func tickTimes(series []result.Tick) []int64 {
	times := make([]int64, len(series))
	for i, t := range series {
		times[i] = t.Total
	}
	return times
}

// withColumn returns a copy of res that has the column.
func withColumn(res *result.Result, name string, values []int64) *result.Result {
	with := *res
	with.Columns = slices.DeleteFunc(slices.Clone(res.Columns), func(c result.Column) bool { return c.Name == name })
	with.Columns = append(with.Columns, result.Column{Name: name, Values: values})
	return &with
}

// countAllocations counts each tick's allocations in runs of their own, since
// counting stops the world. They use one worker, and buffers that need not
// grow, so the harness allocates nothing. The runtime now and then does, in
// the background, so each tick keeps its lowest count in up to three runs.
func countAllocations(ctx context.Context, m job.Measured, scratch string) (job.Measured, error) {
	o, ticks := m.Process, m.Process.Plans.Ticks
	o.Game.Workers = 1
	for _, part := range m.Figures.Parts {
		o.Game.Reserve = append(o.Game.Reserve, int(part.Bytes.Max))
	}
	allocs, bytes := make([]int64, ticks), make([]int64, ticks)
	for n, changed := 0, true; changed && n < budget.Quorum; n++ {
		o.Log = filepath.Join(scratch, fmt.Sprintf("count-%d.bin", n))
		m.Notes.Stage("counting allocations", ticks)
		err := o.With(ctx, func(p *process.Session) error {
			_, err := p.Play(ctx, protocol.Play{To: ticks, Count: true})
			return err
		})
		if err != nil {
			return m, err
		}
		changed = false
		err = timing.Read(o.Log, m.Layout, nil, func(tick int, t *timing.Tick) {
			changed = changed || t.Allocs != allocs[tick]
			if n == 0 || t.Allocs < allocs[tick] {
				allocs[tick], bytes[tick] = t.Allocs, t.AllocBytes
			}
		})
		if err != nil {
			return m, err
		}
	}
	m.Figures = withColumn(withColumn(m.Figures, budget.Allocs, allocs), budget.AllocBytes, bytes)
	return m, nil
}
