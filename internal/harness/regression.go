package harness

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/blame"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/result"
)

const (
	// regressionCap bounds the profiling of a regression, beyond a first round.
	regressionCap = 12 * time.Second
	// turn is how many ticks one build plays before the other's turn.
	turn       = 8
	maxRepeats = 50
)

// regression takes the profiles of a failed comparison.
type regression struct {
	*run
	spike   result.Spike
	confirm bool // the guilty task runs on confirmation, so those are repeated too
	once    bool // the spike is gone from a tick that has run before
}

// blameRegression names the function and task of a failed comparison from a
// differential profile.
func (r *run) blameRegression(ctx context.Context, c *result.Comparison) error {
	r.env.Observer.Stage("profiling both builds", 0)
	g := &regression{run: r}
	gather, excess := g.profileRuns, float64(c.Changes[0].Base)*c.Change
	if c.Task = slowestTask(c.Changes, excess); len(c.Spikes) > 0 {
		g.spike = c.Spikes[0]
		gather, excess, c.Task = g.profileSpike, float64(g.spike.Head-g.spike.Base), g.spike.Task
	}
	g.confirm = slices.ContainsFunc(r.res.Tasks, func(t result.Task) bool { return t.Name == c.Task && t.When == "confirm" })
	var (
		sides    [2]samples
		f        blame.Finding
		last     string
		profiler = child.FineCPU
	)
	for start := time.Now(); ; {
		if err := r.inDuel(ctx, func(d duel) error { return gather(ctx, d, profiler, &sides) }); err != nil {
			return err
		}
		// The timings know the task better than the samples do, and leaving the
		// other tasks out leaves their noise out.
		keep := blame.Blocked
		if profiler != child.Wall {
			keep = func(s *profile.Sample) bool { return c.Task == "" || !labelled(s) || s.HasLabel("task", c.Task) }
		}
		head, base := sides[headSide].side(keep), sides[baseSide].side(keep)
		f = blame.Compare(head, base)
		// What takes time but clearly no processor time is waiting.
		if profiler != child.Wall && f.Total+3*f.Error < excess/2 && (excess > f.Ordinary/10 || time.Since(start) > regressionCap/2) {
			profiler, sides, last = child.Wall, [2]samples{}, ""
			continue
		}
		if blame.IsUnsampled(sides[headSide].profile) && f.Total < excess/2 {
			r.passOnHints(sides[:]...)
			return nil
		}
		// The comparison knows a small change far better than the profiles'
		// totals do, which a stall on one side moves by more.
		if grew := workChange(c); profiler != child.Wall && len(c.Spikes) == 0 && grew > 0 && grew < 0.25 && f.Ordinary > 0 {
			head.Iterations *= (f.Ordinary + f.Total) / (f.Ordinary * (1 + grew))
			f = blame.Compare(head, base)
		}
		slowRounds := time.Since(start) > regressionCap/4
		if f.Firm && (f.Function == last || slowRounds) || time.Since(start) > regressionCap {
			break
		}
		last = f.Function
	}
	r.passOnHints(sides[:]...)
	// Offsets move from build to build, which makes old work look new.
	if blame.IsOffset(f.Function) && f.Excess > 2*max(f.Total, excess) {
		r.notice("the regression has no function: without names, the two builds' functions cannot be matched")
		f = blame.Finding{}
	}
	c.Function, c.File, c.Line, c.Costs = f.Function, f.File, f.Line, f.Costs
	if c.Task == "" {
		c.Task = taskOf(sides[headSide].profile, f.Function)
	}
	if !f.Firm && f.Function != "" {
		r.notice("the function of the regression is a best guess: time ran out before chance was ruled out")
	}
	diff, err := blame.Diff(sides[headSide].side(nil), sides[baseSide].side(nil))
	if err == nil {
		c.DiffProfile, err = r.writeProfile("head-minus-base", diff)
	}
	return err
}

// slowestTask returns the task that holds most of the excess, if one does.
func slowestTask(changes []result.Change, excess float64) (task string) {
	most, all := excess/2, 0.0
	for _, c := range changes {
		grew := float64(c.Base) * c.Change
		if c.Base == 0 || c.Head == 0 {
			grew = float64(c.Head - c.Base)
		}
		if name, ok := strings.CutPrefix(c.Name, "task."); ok {
			if all += grew; grew > most {
				task, most = name, grew
			}
		}
	}
	if all < excess/2 { // work that only moved from one task to another
		return ""
	}
	return task
}

// workChange is the change in the guilty task or, if there is none, the tick.
func workChange(c *result.Comparison) float64 {
	for _, change := range c.Changes {
		if change.Name == "task."+c.Task {
			return change.Change
		}
	}
	return c.Change
}

// taskOf returns the task or part in which a function takes most time.
func taskOf(p *profile.Profile, function string) string {
	times := map[string]int64{"": 0}
	for _, s := range p.Sample {
		if task := s.Label["task"]; len(task) > 0 && blame.Calls(s, function) {
			times[task[0]] += s.Value[1]
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(times)), func(a, b string) int { return int(times[a] - times[b]) })
}

// profileRuns profiles both builds over the plans, or as many as time allows.
func (r *regression) profileRuns(ctx context.Context, d duel, profiler child.Profiler, into *[2]samples) error {
	if err := inTurn(func(side int) error { return d[side].Profile(ctx, profiler) }); err != nil {
		return err
	}
	// Stopping a profiler takes a while, so a short match has its ticks repeated.
	again := int(min(maxRepeats, int64(2*round)/max(1, r.res.Tick.P50*int64(r.plans.Ticks))))
	step, played, core := max(1, turn/(again+1)), 0, anyCore()
	if profiler == child.Wall { // its clock runs on while a process waits its turn
		step = r.plans.Ticks
	}
	for start := time.Now(); played < r.plans.Ticks && time.Since(start) < regressionCap; {
		played = min(played+step, r.plans.Ticks)
		err := inTurn(func(side int) error {
			_, err := d[side].Play(ctx, child.Play{To: played, Core: core, Again: again, Confirm: r.confirm})
			return err
		})
		if err != nil {
			return err
		}
	}
	return inTurn(func(side int) error {
		reply, err := d[side].Collect(ctx)
		if err != nil {
			return err
		}
		return into[side].add(reply.Profile, played*(again+1))
	})
}

// profileSpike loops the spike's tick in both builds or, if it does not repeat,
// profiles its first execution.
func (r *regression) profileSpike(ctx context.Context, d duel, profiler child.Profiler, into *[2]samples) error {
	var medians [2]int64
	err := inTurn(func(side int) error {
		p, tick := d[side], r.spike.Tick
		if _, err := p.Play(ctx, child.Play{To: tick}); err != nil {
			return err
		}
		if r.once {
			_, err := profilePlay(ctx, p, profiler, tick+1, &into[side])
			return err
		}
		reply, err := p.Loop(ctx, child.Loop{Tick: tick, Duration: 2 * round, Profiler: profiler, Confirm: r.confirm})
		if err != nil {
			return err
		}
		medians[side] = reply.Median
		return into[side].add(reply.Profile, reply.Iterations)
	})
	if err != nil || r.once || float64(medians[headSide]-medians[baseSide]) > comesBack*float64(r.spike.Head-r.spike.Base) {
		return err
	}
	r.once, *into = true, [2]samples{}
	return r.inDuel(ctx, func(d duel) error { return r.profileSpike(ctx, d, profiler, into) })
}
