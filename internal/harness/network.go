package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// mostForcedTicks bounds the worst case that is run only to be shown.
const mostForcedTicks = 1800

const noRollbacks = "nothing rolls back on this network, so no restore is measured: leave out --net to force rollbacks"

func (j *Job) match() network.Match {
	o := j.options
	return network.Match{Spec: o.Net, Seed: o.Seed, Inputs: j.inputs, Ticks: j.res.Settings.Ticks, Rate: o.Rate, Window: o.Rollback, Saving: o.Saving}
}

// planNetwork plans a match as far as that can be done without the game.
func (j *Job) planNetwork() error {
	o, s := &j.options, &j.res.Settings
	if s.Net = o.Net.String(); network.Abbreviate(s.Net) != s.Net {
		s.NetPreset = network.Abbreviate(s.Net)
	}
	switch {
	case o.Net.Mode == result.NetClient:
		return j.planClient()
	case o.Net.Mode == result.NetLockstep:
		o.Rollback, s.Rollback = 0, 0
	case !o.Net.AnyInput && (s.Players < 2 || s.InputSize == 0):
		j.notice("%s has no remote input to mispredict: add on=any to --net to roll back whenever a packet comes", j.res.Workload)
	}
	return j.adopt(network.Peers(j.match())[0])
}

// adopt makes a match's plans the job's.
func (j *Job) adopt(o network.Outcome) error {
	if o.Plans.Ticks == 0 {
		return fmt.Errorf("--net %s disconnects before the first frame: lower its loss or rtt, or raise its delay", j.res.Settings.Net)
	}
	j.plans, j.netColumns, j.res.Network, j.res.NetPauses = o.Plans, o.Columns, &o.Network, o.Pauses
	return nil
}

// rehearse settles the plans that depend on the game itself, and needs the
// scratch folder. timed says that the plans are to be timed.
func (j *Job) rehearse(ctx context.Context, timed bool) error {
	net := j.options.Net
	if net == nil {
		return nil
	}
	if net.Mode == result.NetClient {
		if err := j.rehearseClient(ctx); err != nil {
			return err
		}
	} else if net.Feedback && timed {
		costs, err := j.force(ctx, j.res.Settings.Ticks)
		if err != nil {
			return err
		}
		m := j.match()
		m.Cost = costs.of
		if err := j.adopt(network.Peers(m)[0]); err != nil {
			return err
		}
	} else if net.Feedback {
		j.notice("nothing is timed here, so feedback=on has no effect")
	}
	if j.res.Network.Disconnected {
		j.notice("%s, as it stood still for half of %s", disconnection(j.plans.Ticks, j.res), wording.Duration(int64(net.Disconnect)))
	} else if timed && net.Mode != result.NetLockstep && j.plans.Deepest() == 0 {
		j.notice(noRollbacks)
	}
	return nil
}

func disconnection(ticks int, res *result.Result) string {
	return fmt.Sprintf("the match disconnected after %d of %s", ticks, wording.Count(res.Settings.Ticks, "tick"))
}

// Disconnected reports whether a result's network ended its match early.
func Disconnected(res *result.Result) bool {
	return res.Settings.Net != "" && res.Ticks < res.Settings.Ticks && !res.Interrupted && res.Crash == nil && res.Desync == nil
}

// doubtDisconnect keeps part of a match from passing for the whole.
func doubtDisconnect(res *result.Result) {
	if res.Verdict == result.Pass && Disconnected(res) {
		res.Verdict, res.Reason = result.Inconclusive, disconnection(res.Ticks, res)
	}
}

// force times the game's first ticks at the full depth.
func (j *Job) force(ctx context.Context, ticks int) (*stepCosts, error) {
	o, saving := j.childOptions(), j.options.Saving
	o.Game.Plans, o.Log = filepath.Join(j.scratch, "forced-"+plansFile), filepath.Join(j.scratch, "forced-"+timingsFile)
	if err := os.WriteFile(o.Game.Plans, plan.ForcedWith(j.inputs, ticks, j.options.Rollback, saving).Bytes(), 0o600); err != nil {
		return nil, err
	}
	j.env.Observer.Stage("measuring the forced worst case", ticks)
	var layout *timing.Layout
	err := inProcess(ctx, o, func(p *child.Process) error {
		layout = p.Layout
		_, err := p.Play(ctx, j.play(ticks))
		return err
	})
	if err != nil {
		return nil, err
	}
	costs, totals := newStepCosts(ticks), make([]int64, 0, ticks)
	forced := &result.Forced{Depth: j.options.Rollback, Ticks: ticks}
	err = timing.Read(o.Log, layout, nil, func(_ int, t *timing.Tick) {
		costs.add(t)
		if totals = append(totals, t.Total()); j.res.Settings.Budget > 0 && t.Total() > j.res.Settings.Budget {
			forced.TicksOverBudget++
		}
	})
	if forced.Tick = result.Summarize(totals); forced.Depth > 0 {
		j.forced = forced
	}
	return costs, err
}

// describeNetwork adds what the network did to the ticks that were measured.
func (j *Job) describeNetwork() {
	n := j.res.Network
	if n == nil {
		return
	}
	n.Depths = make([]int, j.options.Rollback+1)
	for _, t := range j.res.Series {
		n.Depths = append(n.Depths, make([]int, max(0, t.Depth+1-len(n.Depths)))...)
		n.Depths[t.Depth]++
	}
	for _, c := range j.netColumns {
		j.res.Columns = append(j.res.Columns, result.Column{Name: c.Name, Values: c.Values[:min(len(c.Values), j.res.Ticks)]})
	}
}

// besideWorstCase measures the forced worst case, to be shown beside a network's.
func (j *Job) besideWorstCase(ctx context.Context) (err error) {
	n := j.res.Network
	if n == nil {
		return nil
	}
	if j.forced == nil && j.options.Rollback > 0 {
		_, err = j.force(ctx, min(j.plans.Ticks, mostForcedTicks))
	}
	n.Forced = j.forced
	return err
}
