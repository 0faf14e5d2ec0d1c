package job

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// mostForcedTicks bounds the worst case that is run only to be shown.
const mostForcedTicks = 1800

func (m Match) modelled(s settings.Run) network.Match {
	return network.Match{Spec: s.Net, Seed: s.Seed, Inputs: m.Inputs, Ticks: m.Ticks, Rate: s.Rate, Window: m.Depth, Saving: s.Saving}
}

func (m Match) overNetwork(s settings.Run, notes *Notes) (Match, error) {
	switch w := s.Workload; {
	case s.Net.Mode == result.NetClient:
		return m.asClient(s, notes)
	case s.Net.Mode == result.NetLockstep:
		m.Depth = 0
	case !s.Net.AnyInput && (w.Players < 2 || w.InputSize == 0):
		notes.Noticef("%s has no remote input to mispredict: add on=any to --net to roll back whenever a packet comes", w.Name)
	}
	return m.withOutcome(s, network.Peers(m.modelled(s))[0])
}

// withOutcome returns m with the plans that a network brought about.
func (m Match) withOutcome(s settings.Run, o network.Outcome) (Match, error) {
	if o.Plans.Ticks == 0 {
		return m, fmt.Errorf("--net %s disconnects before the first frame: lower its loss or rtt, or raise its delay", s.Net)
	}
	m.Plans, m.Columns, m.Network, m.NetPauses = o.Plans, o.Columns, &o.Network, o.Pauses
	return m, nil
}

// Rehearse returns the job with the plans that depend on the game itself: on its
// bot, on which predictions it must correct, or on how long its steps take. timed says
// that the plans are to be timed. With an error, it returns j.
func (j Job) Rehearse(ctx context.Context, timed bool) (Job, error) {
	if err := j.TryState(ctx); err != nil {
		return j, err
	}
	j, err := j.WithInputs(ctx)
	if err != nil {
		return j, err
	}
	m, err := j.Match, j.TrySnapshots(ctx, timed)
	switch net := j.Settings.Net; {
	case err != nil, net == nil:
	case net.Mode == result.NetClient:
		m, err = j.rehearseClient(ctx)
	case net.Feedback && timed:
		m, err = j.rehearseFeedback(ctx)
	case net.Feedback:
		j.Notes.Notice("nothing is timed here, so feedback=on has no effect")
	}
	if err == nil {
		j.Match = m
	}
	return j, err
}

func (j Job) rehearseFeedback(ctx context.Context) (Match, error) {
	forced, costs, err := j.force(ctx, j.Match.Ticks)
	if err != nil {
		return Match{}, err
	}
	modelled := j.Match.modelled(j.Settings)
	modelled.Cost = costs.of
	m, err := j.Match.withOutcome(j.Settings, network.Peers(modelled)[0])
	m.forced = forced
	return m, err
}

// NoteNetwork says if a rehearsed job's network leaves less to see than was
// asked for.
func (j Job) NoteNetwork(timed bool) {
	switch net, m := j.Settings.Net, j.Match; {
	case net == nil:
	case m.Network.Disconnected:
		j.Notes.Noticef("%s, as it stood still for half of %s", Disconnection(m.Plans.Ticks, m.Ticks), wording.Duration(int64(net.Disconnect)))
	case timed && net.Mode != result.NetLockstep && m.Plans.Deepest() == 0:
		j.Notes.Notice("nothing rolls back on this network, so no restore is measured: leave out --net to force rollbacks")
	}
}

// Disconnection words the early end of a match.
func Disconnection(played, ticks int) string {
	return fmt.Sprintf("the match disconnected after %d of %s", played, wording.Count(ticks, "tick"))
}

// Depths counts ticks by their depth, up to the match's window at least.
func (m Match) Depths(ticks int) []int {
	counts, plans := make([]int, m.Depth+1), m.Plans.Cursor()
	for range ticks {
		depth := len(plans.Next().Passes) - 1
		counts = append(counts, make([]int, max(0, depth+1-len(counts)))...)
		counts[depth]++
	}
	return counts
}

// WorstCase measures forced rollback, to be shown beside a network's. It returns
// nil if there is no network, or no window, and for a clip, which is set beside its player.
func (j Job) WorstCase(ctx context.Context) (*result.Forced, error) {
	switch m := j.Match; {
	case m.Network == nil || m.Depth == 0 || j.Settings.Recorded && m.Recording.Clip != nil:
		return nil, nil
	case m.forced != nil:
		return m.forced, nil
	}
	forced, _, err := j.force(ctx, min(j.Match.Plans.Ticks, mostForcedTicks))
	return forced, err
}

// force times the game's first ticks at the full depth.
func (j Job) force(ctx context.Context, ticks int) (*result.Forced, *stepCosts, error) {
	scratch, err := tempdir.Make()
	if err != nil {
		return nil, nil, err
	}
	defer scratch.Remove()
	o, s := j.TimedProcess(), j.Stored()
	o.Plans, o.Log = plan.ForcedWith(j.Match.Inputs, ticks, j.Match.Depth, j.Settings.Saving), filepath.Join(scratch.Path, store.TimingsFile)
	j.Notes.Stage("measuring the forced worst case", ticks)
	var layout *timing.Layout
	err = o.With(ctx, func(p *process.Session) error {
		layout = p.Layout
		_, err := p.Play(ctx, Timed(s, ticks))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	costs, totals := newStepCosts(ticks), make([]int64, 0, ticks)
	err = timing.Read(o.Log, layout, nil, func(_ int, t *timing.Tick) {
		costs.add(t)
		totals = append(totals, t.Total())
	})
	return &result.Forced{Depth: j.Match.Depth, Ticks: ticks, Tick: result.Summarize(totals), TicksOverBudget: len(OverBudget(totals, s.Budget))}, costs, err
}
