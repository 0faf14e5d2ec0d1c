package harness

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/result"
)

// competeBlock is about how long one side runs before the other's turn. It
// spans many of the competing threads' periods.
const competeBlock = 250 * time.Millisecond

// compete runs the ticks again, alone and beside the competing threads, in
// alternating blocks. The verdict does not rest on it: a wait for a core is
// just what the gate excuses.
func (r *run) compete(ctx context.Context) error {
	o := r.childOptions()
	o.Freeze = true
	var times [2][]int64
	period := time.Duration(float64(time.Second) / r.options.Rate)
	block := max(1, int(int64(competeBlock)/max(r.res.Tick.P50, 1)))
	if r.options.Paced {
		block = max(1, int(competeBlock/period))
	}
	r.env.Observer.Stage("running beside competing threads", r.plans.Ticks)
	err := inProcess(ctx, o, func(alone *child.Process) error {
		return inProcess(ctx, o, func(beside *child.Process) error {
			for alone.Next < r.plans.Ticks {
				play := r.play(alone.Next + block)
				play.Times, play.Period = true, period
				for _, side := range rand.Perm(2) {
					play.Compete = [2][]result.Competitor{nil, r.options.Compete}[side]
					reply, err := [2]*child.Process{alone, beside}[side].Play(ctx, play)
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
		return err
	}
	over := func(times []int64) (n int) {
		for _, t := range times {
			if limit := r.res.Settings.Budget; limit > 0 && t > limit {
				n++
			}
		}
		return n
	}
	r.res.Competition = &result.Competition{
		Threads: r.options.Compete, Alone: result.Summarize(times[0]), Beside: result.Summarize(times[1]),
		OverAlone: over(times[0]), OverBeside: over(times[1]),
	}
	return nil
}
