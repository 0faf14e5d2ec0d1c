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
	// One stall can spoil so short a replay, so spareReplays more may be made.
	spareReplays = 2
	// Once the budget has failed, other slow ticks get a replay from tick 0 if that takes no
	// longer than worthWaiting, or if one took graveFactor times the worst that came back. A
	// virtual machine's stalls are often as long as a spike, and seldom that much longer.
	worthWaiting, graveFactor = 10 * time.Second, 2
)

// confirmShortly returns m with short replays that fail its budget on the longest tick, or
// else as it was but for any whole replay that it made.
func confirmShortly(ctx context.Context, m job.Measured, budgets []budget.Budget, scratch string) (job.Measured, error) {
	j, err := judge(m.Figures, budgets)
	stretches := slowStretches(m, j)
	if stretches == nil || !routeTo(m, stretches).Beats(0, j.ReplayTicks) {
		return m, err
	}
	short, spare, e := m, spareReplays, shortEvidence{measured: m.Figures.Series, budget: m.Figures.Settings.Budget}
	for len(e.runs) < budget.Quorum-1 {
		with, run, err := replayShortly(ctx, short, stretches, scratch)
		switch {
		case ctx.Err() != nil:
			return m, ctx.Err()
		case err != nil && m.Checkpoints != nil: // the game's snapshots may not work in another process
			m.Checkpoints = nil
			return confirmShortly(ctx, m, budgets, scratch)
		case err != nil:
			return m, nil //nolint:nilerr // whole replays meet any fault of the game's again
		case analysis.Contended(with.Figures) || run.slowdown > colderFactor:
			if spare--; spare < 0 {
				return m, nil
			}
			continue
		}
		short, e.runs, e.floor = with, append(e.runs, run), with.Steps.Floor()
		if !slices.ContainsFunc(stretches, e.confirms) {
			return m, nil
		}
	}
	if j, err = judge(short.Figures, budgets); err != nil || j.ReplayTicks > 0 || slices.ContainsFunc(stretches, func(s slowStretch) bool { return e.confirms(s) && !s.standsOut }) {
		return m, err
	}
	return weighTheRest(ctx, m, short, e, stretches, scratch)
}

// weighTheRest chooses between a run with its short replays and without, by the slow ticks that
// those leave unexplained.
func weighTheRest(ctx context.Context, m, short job.Measured, e shortEvidence, stretches []slowStretch, scratch string) (job.Measured, error) {
	left := e.unexplained(stretches)
	if len(left) == 0 {
		return short, nil
	}
	end, longest := left[len(left)-1]+1, e.longest(left)
	collecting := len(slices.DeleteFunc(slices.Clone(left), func(tick int) bool { return !e.measured[tick].GC }))
	worthIt := m.TimeOf(0, end) <= int64(worthWaiting) || net(e.measured[longest]) > graveFactor*e.worst(stretches)
	switch {
	case worthIt && collecting > 0 || collecting >= budget.Quorum && 2*collecting > len(left): // which move from run to run
		return m, nil
	case !worthIt:
		m.Notes.Noticef("%s, the longest %s at tick %d, did not come back in short replays, and may need the whole match to, as a growing cache does: whole replays are made once no spike fails the budget",
			wording.Count(len(left), "slow moment"), wording.Duration(e.measured[longest].Total), longest)
		return short, nil
	}
	whole, err := replay(ctx, m, end, scratch)
	if err != nil || e.needHistory(stretches, whole.Figures.Replays[0].Series) {
		return whole, err
	}
	return short, nil
}

// replayShortly times the stretches again in a fresh process, and returns m with that.
func replayShortly(ctx context.Context, m job.Measured, stretches []slowStretch, scratch string) (job.Measured, shortRun, error) {
	n, route, s := len(m.Figures.Replays)+1, routeTo(m, stretches), m.Figures.Settings
	var timedTicks []int
	for _, each := range stretches {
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
	if err == nil {
		err = keepTimed(o.Log, log, t.layout, played, timedTicks)
	}
	if err != nil {
		return m, shortRun{}, err
	}
	digest, err := analysis.Digest(log, t.layout)
	if err != nil {
		return m, shortRun{}, err
	}
	r := describeShort(digest.Series, stretches, s.Budget)
	r.Noise, m.Steps = t.noise, m.Steps.FoldedAt(&digest.Steps, timedTicks)
	return withReplay(m, r, log), newShortRun(m.Figures.Series, digest.Series, stretches), nil
}

// describeShort makes a result's record of a short replay.
func describeShort(series []result.Tick, stretches []slowStretch, limit int64) result.Replay {
	r := result.Replay{Ticks: len(series), Over: job.OverBudget(tickTimes(series), limit)}
	var times []int64
	for _, each := range stretches {
		s := result.TimedStretch{From: each.timed().From}
		for _, t := range series[s.From:each.To] {
			s.Total, s.RunQueue = append(s.Total, t.Total), append(s.RunQueue, t.RunQueue)
		}
		r.Stretches, times = append(r.Stretches, s), append(times, s.Total...)
	}
	r.Tick = result.Summarize(times)
	return r
}

// keepTimed copies the log of the ticks that were played to one with a record for every tick of
// the replay. Those that it does not time are empty, but for the names of new zones.
func keepTimed(from, to string, l *timing.Layout, played []plan.Stretch, timedTicks []int) error {
	log, next := []byte(timing.Magic), 0
	err := timing.Read(from, l, nil, func(_ int, t *timing.Tick) {
		if next == played[0].To {
			played = played[1:]
		}
		for ; next < played[0].From; next++ {
			log = new(timing.Tick).Append(log)
		}
		if _, timed := slices.BinarySearch(timedTicks, next); !timed {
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
