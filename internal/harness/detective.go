package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/blame"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// round is one stretch of looping. A profile can be read only once it has
	// stopped, so the answer is tested between rounds.
	round = 400 * time.Millisecond
	// loopCap bounds the looping for one incident, its ordinary tick included.
	loopCap = 3300 * time.Millisecond
	// A first-time cost gives one look a process. These bound the looking.
	freshCap       = 15 * time.Second
	freshProcesses = 20
	// comesBack is the share of its excess that a spike must show again.
	comesBack = 0.4
)

// detective finds the cause and the culprit of incidents.
type detective struct {
	seeker
	ordinary *capture // the last one looped
	// unconfirmed says that no replay has shown the spike to be the game's.
	unconfirmed bool
}

func (d *detective) investigate(ctx context.Context, c *analysis.Case) error {
	q := &inquiry{Case: c, slow: &capture{tick: c.Tick, confirm: d.confirming(c)}, ordinary: new(capture)}
	live := d.adoptLive(q)
	if err := d.loopOrdinary(ctx, q); err != nil {
		return err
	}
	if !live {
		for _, profiler := range []child.Profiler{child.CPU, child.Wall} {
			if err := d.loop(ctx, q.slow, profiler, round); err != nil {
				return err
			}
		}
	}
	var err error
	switch {
	case c.Cause == result.CauseGC:
	case len(c.Heavy) > 0 && q.loopExcess() < float64(c.Excess)*comesBack:
		err = d.firstTime(ctx, q)
	default:
		err = d.untilFirm(ctx, q, live)
	}
	if err == nil && c.Cause == result.CauseGC {
		err = d.allocationSites(ctx, q)
	}
	if err != nil {
		return err
	}
	if q.Cause != result.CauseMachine && (q.unsampled() && q.Function == "" || blame.IsOffset(q.Function)) {
		q.Evidence += d.grownZone(q)
	}
	d.passOnHints(q.slow.cpu, q.slow.wall)
	return d.file(q)
}

// grownZone is the evidence of a tick whose function has no name.
func (d *detective) grownZone(q *inquiry) string {
	type zone struct {
		name       string
		time, grew int64
	}
	var zones []zone
	var most int64
	for _, z := range d.res.Zones {
		times := budget.EvidenceOf(d.res, "zone."+z.Name)
		if times.RunsTo(0) == 0 {
			continue
		}
		grew := times.Best(q.Tick)
		if q.Ordinary >= 0 {
			grew -= times.Best(q.Ordinary)
		}
		zones, most = append(zones, zone{z.Name, times.Best(q.Tick), grew}), max(most, grew)
	}
	if most <= max(0, q.Excess/4) {
		return "; no zone holds the excess"
	}
	// Zones around the guilty one grow as much as it does, but take longer.
	zones = slices.DeleteFunc(zones, func(z zone) bool { return z.grew < most*2/3 })
	z := slices.MinFunc(zones, func(a, b zone) int { return cmp.Compare(a.time, b.time) })
	if q.Ordinary < 0 {
		return fmt.Sprintf("; zone %s takes %s", z.name, wording.Duration(z.time))
	}
	return fmt.Sprintf("; zone %s grew most, by %s", z.name, wording.Duration(z.grew))
}

// confirming reports whether a case cannot be understood without looping its
// confirmation tasks.
func (r *run) confirming(c *analysis.Case) bool {
	tick := r.res.Series[c.Tick]
	return c.Phase == result.PhaseConfirm || len(c.Heavy) == 0 && tick.Confirm > tick.Total/4
}

// adoptLive makes a tick that was looped live the incident's tick.
func (d *detective) adoptLive(q *inquiry) bool {
	for _, tick := range q.Ticks {
		c := d.live[tick]
		if c == nil || q.slow.confirm {
			continue
		}
		heavy := d.steps.Matching(tick, q.Heavy)
		if len(heavy) > 0 || len(q.Heavy) == 0 {
			q.slow, q.Tick, q.Heavy = c, tick, heavy
			if len(heavy) > 0 {
				q.Phase = heavy[0].Phase.Name()
			}
			return true
		}
	}
	return false
}

func (d *detective) loopOrdinary(ctx context.Context, q *inquiry) error {
	if q.Ordinary < 0 {
		return nil
	}
	if d.ordinary == nil || d.ordinary.tick != q.Ordinary || d.ordinary.confirm != q.slow.confirm {
		c := &capture{tick: q.Ordinary, confirm: q.slow.confirm}
		if err := d.loop(ctx, c, child.CPU, 2*round); err != nil {
			return err
		}
		if err := d.loop(ctx, c, child.Wall, round/2); err != nil {
			return err
		}
		d.ordinary = c
	}
	q.ordinary = d.ordinary
	for _, step := range q.Heavy {
		q.usual = append(q.usual, d.steps.In(q.Ordinary, step.Phase))
	}
	return nil
}

// untilFirm loops on until two rounds in a row name the same function beyond
// doubt, or time is up.
func (d *detective) untilFirm(ctx context.Context, q *inquiry, live bool) error {
	var last string
	for {
		cause, f := q.diagnose(q.slow.cpu, q.slow.wall)
		spent := q.slow.elapsed + q.ordinary.elapsed
		hopeless := q.unsampled() && cause != result.CauseBlocked
		if live || hopeless || cause == result.CauseGC || f.Firm && f.Function == last || spent+round > loopCap {
			q.conclude(cause, f)
			return nil
		}
		profiler := child.CPU
		if last = f.Function; cause == result.CauseBlocked {
			profiler = child.Wall
		}
		if err := d.loop(ctx, q.slow, profiler, round); err != nil {
			return err
		}
	}
}

// firstTime profiles the tick's first execution in one fresh process after
// another.
func (d *detective) firstTime(ctx context.Context, q *inquiry) error {
	var cpu, wall samples
	profiler, start := child.CPU, time.Now()
	for n := 1; ; n++ {
		into := &cpu
		if profiler == child.Wall {
			into = &wall
		}
		took, err := d.fresh(ctx, profiler, q.Tick, q.Tick, into)
		if err != nil {
			return err
		}
		if d.unconfirmed && n <= budget.Quorum && float64(took-q.slow.median) < float64(q.Excess)*comesBack {
			q.Cause, q.Frame, q.Task, q.Phase, q.Loop = result.CauseMachine, nil, "", "", new(result.Loop)
			q.Evidence = fmt.Sprintf("it does not come back: the tick now takes %s in a fresh process and %s in a loop",
				wording.Duration(took), wording.Duration(q.slow.median))
			return nil
		}
		cause, f := q.diagnose(cpu, wall)
		hopeless := n > 2 && q.unsampled() && cause != result.CauseBlocked
		if hopeless || n > 2 && f.Firm && f.Total > float64(q.Excess)/3 || n == freshProcesses || n > 1 && time.Since(start) > freshCap {
			q.name(f)
			q.Cause = result.CauseFirstTime
			q.Evidence = fmt.Sprintf("it comes back in every fresh process, but in a loop the tick takes %s; profiled in %s",
				wording.Duration(q.slow.median), wording.Count(n, "process"))
			if cause == result.CauseGC {
				q.Cause, q.Evidence = cause, q.Evidence+", where most of the excess is garbage collection"
			}
			break
		}
		// What takes time but no processor time is waiting.
		if n >= 2 && q.computing(cpu).Total < float64(q.Excess)/3 && cause != result.CauseGC {
			profiler = child.Wall
		}
	}
	q.slow.cpu, q.slow.elapsed = cpu, q.slow.elapsed+time.Since(start)
	if wall.profile != nil {
		q.slow.wall = wall
	}
	return nil
}

// allocationSites names what feeds the collector: in the heavy frame's tick,
// or else in the second that leads up to the slow tick.
func (d *detective) allocationSites(ctx context.Context, q *inquiry) error {
	first := q.Tick
	if !q.Repeats() {
		first = max(0, q.Tick-60)
	}
	if _, err := d.fresh(ctx, child.Heap, first, q.Tick, &q.heap); err != nil {
		return err
	}
	sites := blame.Compare(q.heap.side(nil), blame.Side{})
	for i, site := range sites.Costs {
		sites.Costs[i].Bytes, sites.Costs[i].Time = site.Time, 0
	}
	if forced := q.waiting(q.slow.wall, blame.ForcesCollection); forced.Function != "" {
		forced.Costs = sites.Costs
		q.name(forced)
		q.Evidence += "; the game calls runtime.GC"
		return nil
	}
	q.name(sites)
	q.Evidence += fmt.Sprintf("; the game allocates %s a tick", wording.Bytes(int64(sites.Total)))
	return nil
}

// file writes the profiles and notes the loop's figures.
func (d *detective) file(q *inquiry) (err error) {
	loop := q.Loop
	loop.Iterations, loop.Median = q.slow.cpu.iterations, q.slow.median
	loop.Elapsed = int64(q.slow.elapsed + q.ordinary.elapsed)
	var diff *profile.Profile
	if q.ordinary.steps != nil {
		loop.OrdinaryTick, loop.OrdinaryMedian = &q.Ordinary, q.ordinary.median
		slow, ordinary := q.slow.cpu, q.ordinary.cpu
		if q.Cause == result.CauseBlocked {
			slow, ordinary = q.slow.wall, q.ordinary.wall
		}
		if diff, err = blame.Diff(slow.side(nil), ordinary.side(nil)); err != nil {
			return err
		}
	}
	name := fmt.Sprintf("tick-%d", q.Tick)
	if q.Frame != nil {
		name += fmt.Sprintf("-frame-%d", *q.Frame)
	}
	for _, p := range []struct {
		kind    string
		profile *profile.Profile
		path    *string
	}{
		{"cpu", q.slow.cpu.profile, &q.CPUProfile}, {"wall", q.slow.wall.profile, &q.WallProfile},
		{"diff", diff, &q.DiffProfile}, {"heap", q.heap.profile, &q.HeapProfile},
	} {
		if *p.path, err = d.writeProfile(name+"-"+p.kind, p.profile); err != nil {
			return err
		}
	}
	return nil
}
