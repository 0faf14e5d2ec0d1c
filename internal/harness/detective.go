package harness

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/blame"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/units"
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
)

// detective finds the cause and the culprit of incidents.
type detective struct {
	seeker
	ordinary *capture // the last one looped
}

// inquiry is one incident being looked into.
type inquiry struct {
	*analysis.Case
	slow, ordinary *capture // the latter is empty if there is no ordinary tick
	heap           samples
	// usual holds, for each heavy step, the steps of its phase in the ordinary
	// tick.
	usual [][]analysis.Step
}

func (d *detective) investigate(ctx context.Context, c *analysis.Case) error {
	q := &inquiry{Case: c, slow: &capture{tick: c.Tick}, ordinary: new(capture)}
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
	case len(c.Heavy) > 0 && q.loopExcess() < float64(c.Excess)*0.4:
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
	return d.file(q)
}

// adoptLive makes a tick that was looped live the incident's tick.
func (d *detective) adoptLive(q *inquiry) bool {
	for _, tick := range q.Ticks {
		c := d.live[tick]
		if c == nil {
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
	if d.ordinary == nil || d.ordinary.tick != q.Ordinary {
		c := &capture{tick: q.Ordinary}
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

// loopExcess is how much longer the heavy steps took in the loop than steps
// of their kind in the ordinary tick's.
func (q *inquiry) loopExcess() (excess float64) {
	for i, step := range q.Heavy {
		if step.Index >= len(q.slow.steps) { // a confirmation, which a live pause skips
			return float64(q.Excess)
		}
		excess += float64(q.slow.steps[step.Index])
		if i < len(q.usual) {
			for _, usual := range q.usual[i] {
				excess -= float64(q.ordinary.steps[usual.Index]) / float64(len(q.usual[i]))
			}
		}
	}
	return excess
}

func labelled(s *profile.Sample) bool { return len(s.Label["phase"]) > 0 }

func in(steps []analysis.Step) func(*profile.Sample) bool {
	return func(s *profile.Sample) bool {
		return slices.ContainsFunc(steps, func(step analysis.Step) bool {
			return s.HasLabel("phase", string(step.Phase.Name())) && s.HasLabel("frame", strconv.Itoa(step.Frame))
		})
	}
}

// computing compares the heavy steps alone with as many ordinary ones. That
// leaves out the rest of the tick's work, and any other spike in it.
func (q *inquiry) computing(cpu samples) blame.Finding {
	if len(q.Heavy) == 0 {
		return blame.Compare(cpu.side(labelled), q.ordinary.cpu.side(labelled))
	}
	var usual []analysis.Step
	for _, steps := range q.usual {
		for _, step := range steps {
			if !slices.Contains(usual, step) {
				usual = append(usual, step)
			}
		}
	}
	ordinary := q.ordinary.cpu.side(in(usual))
	ordinary.Iterations *= float64(len(usual)) / float64(len(q.Heavy))
	return blame.Compare(cpu.side(in(q.Heavy)), ordinary)
}

func (q *inquiry) waiting(wall samples, keep func(*profile.Sample) bool) blame.Finding {
	return blame.Compare(wall.side(keep), q.ordinary.wall.side(keep))
}

// diagnose says what the excess in some samples consists of, and who caused it.
func (q *inquiry) diagnose(cpu, wall samples) (result.Cause, blame.Finding) {
	tasks := q.computing(cpu)
	unlabelled := func(s *profile.Sample) bool { return !labelled(s) }
	beside := blame.Compare(cpu.side(unlabelled), q.ordinary.cpu.side(unlabelled))
	blocked := q.waiting(wall, func(s *profile.Sample) bool { return blame.Blocked(s) && !blame.Collecting(s) })
	collecting := tasks.Collecting + beside.Collecting + q.waiting(wall, blame.Collecting).Total/2
	computing := tasks.Total - tasks.Collecting - tasks.SystemCalls
	helping := beside.Total - beside.Collecting - beside.SystemCalls
	switch {
	case collecting > 2*computing && collecting > max(blocked.Total, helping):
		return result.CauseGC, tasks
	case computing >= max(blocked.Total, helping)/2:
		return result.CauseCode, tasks
	case helping > blocked.Total/2 && q.waiting(wall, blame.OnLock).Total < blocked.Total/2:
		// The tick waits for goroutines of the game's own, which are busy.
		return result.CauseCode, beside
	}
	return result.CauseBlocked, blocked
}

// untilFirm loops on until two rounds in a row name the same function beyond
// doubt, or time is up.
func (d *detective) untilFirm(ctx context.Context, q *inquiry, live bool) error {
	var last string
	for {
		cause, f := q.diagnose(q.slow.cpu, q.slow.wall)
		spent := q.slow.elapsed + q.ordinary.elapsed
		if live || cause == result.CauseGC || f.Firm && f.Function == last || spent+round > loopCap {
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

func (q *inquiry) conclude(cause result.Cause, f blame.Finding) {
	q.name(f)
	if len(q.Heavy) == 0 {
		// The largest costs are of the whole tick, whatever grew.
		whole := q.slow.cpu.side(nil)
		if cause == result.CauseBlocked {
			whole = q.slow.wall.side(nil)
			q.Evidence += "; most of it is spent waiting"
		}
		q.Costs = blame.Compare(whole, blame.Side{}).Costs
		return
	}
	q.Cause = cause
	q.Evidence = fmt.Sprintf("in a loop the tick takes %s", units.Duration(q.slow.median))
	if q.ordinary.steps != nil {
		q.Evidence += fmt.Sprintf(" and ordinary tick %d takes %s", q.Ordinary, units.Duration(q.ordinary.median))
	}
	switch cause {
	case result.CauseBlocked:
		q.Evidence += fmt.Sprintf("; it waits for %s of that, in a sleep, a lock or I/O", units.Duration(int64(f.Total)))
	case result.CauseGC:
		q.Evidence += "; most of the excess is garbage collection"
	default:
		q.Evidence += "; the excess is processor time"
	}
}

func (q *inquiry) name(f blame.Finding) {
	q.Function, q.File, q.Line, q.Stack, q.Costs = f.Function, f.File, f.Line, f.Stack, f.Costs
	q.Loop = &result.Loop{Firm: f.Firm}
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
		if err := d.fresh(ctx, profiler, q.Tick, q.Tick, into); err != nil {
			return err
		}
		cause, f := q.diagnose(cpu, wall)
		if n > 2 && f.Firm && f.Total > float64(q.Excess)/3 || n == freshProcesses || n > 1 && time.Since(start) > freshCap {
			q.name(f)
			q.Cause = result.CauseFirstTime
			q.Evidence = fmt.Sprintf("it comes back in every fresh process, but in a loop the tick takes %s; profiled in %s",
				units.Duration(q.slow.median), units.Count(n, "process"))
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
	if !q.Repeats {
		first = max(0, q.Tick-60)
	}
	if err := d.fresh(ctx, child.Heap, first, q.Tick, &q.heap); err != nil {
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
	q.Evidence += fmt.Sprintf("; the game allocates %s a tick", units.Bytes(int64(sites.Total)))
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
