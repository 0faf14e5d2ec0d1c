package sweep

import (
	"context"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// variant is one value of a sweep and what is known of it so far.
type variant struct {
	job job.Job
	result.Variant
	best  []sweptTick
	times roundTimes // kept only in a sweep of a switch
	// unstable says that its final checksum differed between rounds.
	unstable bool
	// throttled says that a CPU quota stopped a tick that was over the budget.
	throttled bool
}

// sweptTick is one tick's best round.
type sweptTick struct {
	tick, restore, save int64
	// witnesses counts the rounds in which it broke the budget even without its
	// run-queue delay. The figures keep that delay: it is summed over threads, so
	// taking it off would flatter a variant with more workers than cores.
	witnesses int
}

// keepCrash takes a crash for the variant's result, and returns other errors.
func (v *variant) keepCrash(ctx context.Context, err error) error {
	if crash := process.CrashIn(err); crash != nil && ctx.Err() == nil {
		v.Crash = &crash.Crash
		return nil
	}
	return err
}

func (v *variant) fold(tick int, t protocol.Times) {
	now := sweptTick{t.Tick, t.Restore, t.Save, 0}
	if t.Tick-t.RunQueue > v.Settings.Budget {
		now.witnesses = 1
	}
	if tick == len(v.best) {
		v.best = append(v.best, now)
		return
	}
	best := &v.best[tick]
	// An extra round only retries breaches, or it would make its variant look faster than the rest.
	if v.Rounds >= fullRounds && best.tick <= v.Settings.Budget {
		return
	}
	*best = sweptTick{min(best.tick, now.tick), min(best.restore, now.restore), min(best.save, now.save), best.witnesses + now.witnesses}
}

// breaches counts the ticks over the budget, and those of them with so many
// witnesses. end follows the last of them.
func (v *variant) breaches(witnesses int) (over, witnessed, end int) {
	for tick, t := range v.best {
		if limit := v.Settings.Budget; limit > 0 && t.tick > limit {
			over, end = over+1, tick+1
			if t.witnesses >= witnesses {
				witnessed++
			}
		}
	}
	return over, witnessed, end
}

func (v *variant) verdict() result.Verdict {
	// Two rounds are enough to fail on, if more ticks are over in both than could
	// be by chance: at least so many, and one in so many.
	const tooManyForChance, oneIn = 10, 10
	over, twice, _ := v.breaches(fullRounds)
	_, thrice, _ := v.breaches(fullRounds + 1)
	switch {
	case v.Crash != nil:
		return result.Fail
	case v.Settings.Budget == 0:
		return ""
	case over == 0 && v.Rounds > 0:
		return result.Pass
	case thrice > 0, twice >= max(tooManyForChance, len(v.best)/oneIn):
		return result.Fail
	}
	return result.Inconclusive
}

// wanted returns how many ticks the variant's next round needs, or 0.
func (v *variant) wanted() int {
	if v.Crash == nil && v.Rounds < fullRounds {
		return v.job.Match.Plans.Ticks
	}
	if v.verdict() != result.Inconclusive {
		return 0
	}
	_, _, end := v.breaches(0)
	return end
}

func (v *variant) summarize() result.Variant {
	var ticks, restores, saves []int64
	out, m := v.Variant, v.job.Match
	plans := m.Plans.Cursor()
	for _, t := range v.best {
		ticks, saves = append(ticks, t.tick), append(saves, t.save)
		if len(plans.Next().Passes) > 1 {
			restores = append(restores, t.restore)
		}
	}
	depths := m.Depths(m.Plans.Ticks)
	for depth, count := range depths {
		out.Rollbacks, out.ResimulatedFrames = out.Rollbacks+min(depth, 1)*count, out.ResimulatedFrames+depth*count
	}
	if m.Network != nil {
		out.NetPauses, out.Network = m.NetPauses, new(*m.Network)
		out.Network.Depths = depths
	}
	out.Tick, out.Restore, out.Save = result.Summarize(ticks), result.Summarize(restores), result.Summarize(saves)
	out.Ticks, out.Verdict = len(v.best), v.verdict()
	out.Over, _, _ = v.breaches(0)
	return out
}
