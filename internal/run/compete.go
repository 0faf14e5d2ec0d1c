package run

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/result"
)

// competeBlock is about how long one side runs before the other's turn. It
// spans many of the competing threads' periods.
const competeBlock = 250 * time.Millisecond

// compete runs the ticks again, alone and beside the competing threads, in
// alternating blocks. The verdict does not rest on it: a wait for a core is
// just what the gate excuses.
func compete(ctx context.Context, m job.Measured, threads []result.Competitor) (*result.Competition, error) {
	if len(threads) == 0 {
		return nil, nil
	}
	o, s, ticks := m.Process, m.Figures.Settings, m.Process.Plans.Ticks
	o.Freeze, o.Company = true, process.InPair
	var times [2][]int64
	period := time.Duration(float64(time.Second) / s.Rate)
	block := max(1, int(int64(competeBlock)/max(m.Figures.Tick.P50, 1)))
	if s.Paced {
		block = max(1, int(competeBlock/period))
	}
	m.Notes.Stage("running beside competing threads", ticks)
	err := o.With(ctx, func(alone *process.Session) error {
		return o.With(ctx, func(beside *process.Session) error {
			for alone.Next < ticks {
				play := job.Timed(s, alone.Next+block)
				play.Times, play.Period = true, period
				for _, side := range rand.Perm(2) {
					play.Compete = [2][]result.Competitor{nil, threads}[side]
					reply, err := [2]*process.Session{alone, beside}[side].Play(ctx, play)
					if err != nil {
						return err
					}
					for _, t := range reply.Times {
						times[side] = append(times[side], t.Tick)
					}
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return &result.Competition{
		Threads: threads, Alone: result.Summarize(times[0]), Beside: result.Summarize(times[1]),
		OverAlone: len(job.OverBudget(times[0], s.Budget)), OverBeside: len(job.OverBudget(times[1], s.Budget)),
	}, nil
}
