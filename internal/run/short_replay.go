package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// A short replay times only the slow stretches of a run. It lacks the match's history, so it
// can confirm a spike but clear nothing. Unless short replays fail the budget, they are dropped,
// and whole ones decide as if they had never been made.

const (
	// Calm ticks that take over colderFactor times as long as they did show that the shortcut
	// slows the game. A machine's speed drifts by less.
	colderFactor = 2
	// One stall can spoil so short a replay, so spareReplays more may be made.
	spareReplays = 2
	// Once the budget has failed, other slow ticks get a replay from tick 0 if that takes no
	// longer than worthWaiting.
	worthWaiting = 10 * time.Second
)

// confirmShortly returns m with short replays that fail its budget on the longest tick, or
// else as it was but for any whole replay that it made.
func confirmShortly(ctx context.Context, m job.Measured, budgets []budget.Budget, scratch string) (job.Measured, error) {
	j, err := judge(m.Figures, budgets)
	stretches := slowStretches(m, j)
	if stretches == nil || !routeTo(m, stretches).Beats(0, j.ReplayTicks) {
		return m, err
	}
	short, spare := m, spareReplays
	for len(short.Figures.Replays) < budget.Quorum-1 {
		with, err := replayShortly(ctx, short, stretches, scratch)
		switch {
		case ctx.Err() != nil:
			return m, ctx.Err()
		case err != nil && m.Checkpoints != nil: // the game's snapshots may not work in another process
			m.Checkpoints = nil
			return confirmShortly(ctx, m, budgets, scratch)
		case err != nil:
			return m, nil //nolint:nilerr // whole replays meet any fault of the game's again
		case analysis.Contended(with.Figures) || slowedByShortcut(with.Figures, stretches):
			if spare--; spare < 0 {
				return m, nil
			}
		case !slices.ContainsFunc(stretches, cameBackIn(with.Figures)):
			return m, nil
		default:
			short = with
		}
	}
	back := cameBackIn(short.Figures)
	if j, err = judge(short.Figures, budgets); err != nil || j.ReplayTicks > 0 || slices.ContainsFunc(stretches, func(s slowStretch) bool { return back(s) && !s.standsOut }) {
		return m, err
	}
	return weighTheRest(ctx, m, short, slices.DeleteFunc(stretches, back), scratch)
}

// cameBackIn tells the stretches with a tick that was over in every run, and in no collection.
func cameBackIn(res *result.Result) func(slowStretch) bool {
	return func(s slowStretch) bool {
		return slices.ContainsFunc(s.over, func(tick int) bool {
			spares := func(t result.Tick) bool { return t.GC || t.Total-t.RunQueue <= res.Settings.Budget }
			return !spares(res.Series[tick]) && !slices.ContainsFunc(res.Replays, func(r result.Replay) bool { return spares(r.Series[tick]) })
		})
	}
}

// slowedByShortcut judges the last replay by its calm ticks.
func slowedByShortcut(res *result.Result, stretches []slowStretch) bool {
	var before, now []int64
	for _, s := range stretches {
		for tick := s.timed().From; tick < min(s.timed().From+calmTicks, s.over[0]); tick++ {
			before, now = append(before, res.Series[tick].Total), append(now, res.Replays[len(res.Replays)-1].Series[tick].Total)
		}
	}
	return shape.Median(now) > min(colderFactor*shape.Median(before), res.Settings.Budget)
}

// weighTheRest chooses between a run with its short replays and without. The stretches that did
// not come back are the machine's, or else costs that need the history.
func weighTheRest(ctx context.Context, m, short job.Measured, rest []slowStretch, scratch string) (job.Measured, error) {
	res := m.Figures
	var unexplained []int // a tick of each stretch
	collecting := 0
	for _, s := range rest {
		if i := slices.IndexFunc(s.over, func(tick int) bool { return res.Series[tick].Total-res.Series[tick].RunQueue > res.Settings.Budget }); i >= 0 {
			if unexplained = append(unexplained, s.over[i]); res.Series[s.over[i]].GC {
				collecting++
			}
		}
	}
	if len(unexplained) == 0 {
		return short, nil
	}
	end := unexplained[len(unexplained)-1] + 1
	quick := m.TimeOf(0, end) <= int64(worthWaiting)
	switch {
	case quick && collecting > 0 || collecting >= budget.Quorum && 2*collecting > len(unexplained):
		return m, nil
	case !quick:
		m.Notes.Noticef("%s did not come back when replayed from just before, and may need the whole match to, as a collection or a growing cache does: it is replayed in full once no spike fails the budget",
			wording.Count(len(unexplained), "slow moment"))
		return short, nil
	}
	whole, err := replay(ctx, m, rest[len(rest)-1].To, scratch)
	if err != nil || slices.ContainsFunc(unexplained, func(tick int) bool { return slices.Contains(whole.Figures.Replays[0].Over, tick) }) {
		return whole, err
	}
	return short, nil
}

// replayShortly times the stretches again in a fresh process, and returns m with that.
func replayShortly(ctx context.Context, m job.Measured, stretches []slowStretch, scratch string) (job.Measured, error) {
	n, route, s := len(m.Figures.Replays)+1, routeTo(m, stretches), m.Figures.Settings
	var timedTicks []int
	r := result.Replay{Ticks: stretches[len(stretches)-1].To}
	for _, each := range stretches {
		r.Stretches = append(r.Stretches, result.TickRange(each.timed()))
		for tick := each.timed().From; tick < each.To; tick++ {
			timedTicks = append(timedTicks, tick)
		}
	}
	m.Notes.Stage(fmt.Sprintf("confirming in short replay %d (%s)", n, wording.Count(len(timedTicks), "tick")), 0)
	o, log := route.Process(), filepath.Join(scratch, fmt.Sprintf("short-%d.bin", n))
	o.Log = log + ".played"
	var played []plan.Stretch
	t, err := timeProcess(ctx, o, func(p *process.Session) error {
		for _, each := range stretches {
			approach, err := route.Approach(ctx, p, each.Stretch)
			if err != nil {
				return err
			}
			reply, err := p.Play(ctx, job.Timed(s, each.To))
			if err != nil {
				return err
			} else if err := route.Check(reply); err != nil {
				return err
			}
			played = append(played, plan.Stretch{From: approach.From, To: each.To})
		}
		return nil
	})
	if err != nil {
		return m, err
	}
	if err := keepTimed(o.Log, log, t.layout, played, r); err != nil {
		return m, err
	}
	digest, err := analysis.Digest(log, t.layout)
	if err != nil {
		return m, err
	}
	times := tickTimes(digest.Series)
	r.Over, r.Noise, r.Series, r.Columns = job.OverBudget(times, s.Budget), t.noise, digest.Series, digest.Columns()
	r.Tick = result.Summarize(slices.DeleteFunc(times, func(time int64) bool { return time == 0 }))
	m.Steps = m.Steps.FoldedAt(&digest.Steps, timedTicks)
	return withReplay(m, r, log), nil
}

// keepTimed copies the log of the ticks that were played to one with a record for every tick of
// the replay. Those that it does not time are empty, but for the names of new zones.
func keepTimed(from, to string, l *timing.Layout, played []plan.Stretch, r result.Replay) error {
	log, next := []byte(timing.Magic), 0
	err := timing.Read(from, l, nil, func(_ int, t *timing.Tick) {
		if next == played[0].To {
			played = played[1:]
		}
		for ; next < played[0].From; next++ {
			log = new(timing.Tick).Append(log)
		}
		if !r.Timed(next) {
			t = &timing.Tick{NewZones: t.NewZones}
		}
		log, next = t.Append(log), next+1
	})
	if err != nil {
		return err
	}
	return os.WriteFile(to, log, 0o600)
}

// withoutShortReplays readies a stored result for whole ones.
func withoutShortReplays(res *result.Result) *result.Result {
	if len(res.Replays) == 0 || res.Replays[0].Stretches == nil {
		return res
	}
	without := *res
	without.Replays = nil
	without.Columns = slices.DeleteFunc(slices.Clone(res.Columns), func(c result.Column) bool { return c.Name == budget.Floor })
	return &without
}
