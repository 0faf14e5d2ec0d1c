package compare

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// regressionCap bounds the profiling of a regression, beyond a first round.
	regressionCap = 12 * time.Second
	// After oneRoundIsEnough, a firm function need not lead two rounds in a row.
	oneRoundIsEnough = regressionCap / 4
	// After tryWall, even an excess too small to be seen in samples is looked
	// for in a wall profile.
	tryWall = regressionCap / 2
	// roundTime is how long each side is profiled for in one round. A spike is a larger
	// part of its tick than a regression is of a match, and takes less.
	roundTime, spikeRoundTime = 2 * diagnose.Round, diagnose.Round
	// turn is how many ticks one build plays before the other's turn, and
	// maxRepeats how often at most each is repeated to fill a round.
	turn       = 8
	maxRepeats = 50

	// majority is the share of the excess that a task, or processor time, must
	// hold to be taken for its place.
	majority = 0.5
	// loadedShare is the least of the excess that is still processor time when new work
	// has to share its core with four other threads.
	loadedShare = 0.2
	// sureErrors is how many standard errors make it sure that it holds less.
	sureErrors = 3
	// visibleShare is the excess, as a share of the base's time, that one round's
	// samples are sure to show.
	visibleShare = 0.1
	// Below smallChange, a stall on one side moves a profile's total by more
	// than the change does.
	smallChange = 0.25
	// An unnamed function that adds so many times the whole excess is old work
	// at a new offset.
	movedFactor = 2
)

// regression takes the profiles of a failed comparison.
type regression struct {
	Builds
	tick    int64         // a typical one of the head's
	pass    time.Duration // the same, of a pass
	stretch stretch       // of the match, to profile if there is no spike
	spike   result.Spike
	confirm bool    // the guilty task runs on confirmation, so those are repeated too
	once    [2]bool // by side: the tick is much quicker when it has run before
	kind    superpause.Kind
	sides   [2]superpause.Capture
}

// blame names the function and task of a failed comparison from a differential
// profile.
func (b Builds) blame(ctx context.Context, c *result.Comparison, t *tally) error {
	b.Notes.Stage("profiling both builds", 0)
	r := &regression{Builds: b, tick: c.Changes[0].Head, kind: superpause.FineCPU}
	r.Base.Game.Profiled, r.Head.Game.Profiled = true, true
	gather, excess := r.profileRuns, float64(c.Changes[0].Base)*c.Change
	c.Task = slowestTask(c.Changes, excess)
	if len(c.Spikes) > 0 {
		r.spike = c.Spikes[0]
		gather, excess, c.Task = r.profileSpike, float64(r.spike.Head-r.spike.Base), r.spike.Task
	} else {
		r.stretch = t.slowestStretch()
		r.pass = time.Duration(r.tick) / time.Duration(typicalPasses(b.Head.Plans))
		r.Base.Plans, r.Head.Plans = r.stretch.plans, r.stretch.plans
		if t.sides[base].Waits && t.sides[head].Waits {
			r.kind = superpause.DenseCPU
		}
	}
	r.confirm = slices.ContainsFunc(t.sides[head].Layout.Tasks, func(task result.Task) bool { return task.Name == c.Task && task.When == "confirm" })
	var culprit superpause.Culprit
	// What the samples of processor time had found, if it was clearly more, before it turned to waiting.
	var running *regression
	var ran superpause.Culprit
	for start, last := time.Now(), ""; ; last = culprit.Function {
		asked := time.Now()
		if err := r.withPair(ctx, func(p pair) error {
			if r.Head.Game.Program != nil { // its start and warm-up would leave little time for samples
				start = start.Add(min(time.Since(asked), 2*roundTime))
			}
			return gather(ctx, p)
		}); err != nil {
			return err
		}
		culprit = r.culprit(c.Task, 1)
		t, spent := culprit.Totals, time.Since(start)
		// What takes time but clearly no processor time is waiting.
		if r.kind != superpause.Wall && t.Excess+sureErrors*t.Error < majority*excess && (excess > visibleShare*t.Ordinary || spent > tryWall) {
			if explainsMuch(culprit, excess) || culprit.Function != "" && t.Excess > max(sureErrors*t.Error, visibleShare*t.Ordinary) {
				running, ran = new(*r), culprit
			}
			r.kind, r.sides, culprit = superpause.Wall, [2]superpause.Capture{}, superpause.Culprit{}
			continue
		}
		// It waits less than it runs, so the rest of the excess was a wait for a core.
		// Work that explains little of it is only the last resort.
		if running != nil && ran.Totals.Excess > t.Excess && (explainsMuch(ran, excess) || !culprit.Firm && spent > tryWall) {
			return running.conclude(c, ran, excess)
		}
		// Against a base without samples, such as one of an older release, all would look new.
		if r.sides[base].Unsampled() != r.sides[head].Unsampled() || r.sides[head].Unsampled() && t.Excess < majority*excess {
			diagnose.NoteHints(b.Notes, &r.sides[base], &r.sides[head])
			return nil
		}
		// The comparison knows a small change far better than the profiles' totals do.
		if grew := workChange(c); r.kind != superpause.Wall && len(c.Spikes) == 0 && grew > 0 && grew < smallChange && t.Ordinary > 0 {
			culprit = r.culprit(c.Task, (t.Ordinary+t.Excess)/(t.Ordinary*(1+grew)))
		}
		if culprit.Firm && (culprit.Function == last || spent > oneRoundIsEnough) || spent > regressionCap {
			break
		}
	}
	return r.conclude(c, culprit, excess)
}

// typicalPasses is the median of a match's passes in a tick, and at least 1.
func typicalPasses(plans *plan.List) int {
	var passes []int
	for c := plans.Cursor(); c.Tick < plans.Ticks; {
		passes = append(passes, len(c.Next().Passes))
	}
	slices.Sort(passes)
	return max(1, passes[len(passes)/2])
}

// explainsMuch reports whether a culprit's work may be all of an excess that load has stretched.
func explainsMuch(c superpause.Culprit, excess float64) bool {
	return c.Firm && c.Totals.Excess > loadedShare*excess
}

// culprit compares the two sides, with the head's iterations scaled by a factor.
func (r *regression) culprit(task string, scale float64) superpause.Culprit {
	// The timings know the task better than the samples do, and leaving the
	// other tasks out leaves their noise out.
	keep := func(s superpause.Sample) bool { return task == "" || s.Label("phase") == "" || s.Label("task") == task }
	if r.kind == superpause.Wall {
		keep = func(s superpause.Sample) bool { return s.Blocked() && !s.Beside() }
	}
	views := r.sides
	views[base].Keep, views[head].Keep = keep, keep
	views[head].Iterations *= scale
	culprit, _ := superpause.BlameChange(&views[head], &views[base]) // the totals hold even with no function to blame
	return culprit
}

func (r *regression) conclude(c *result.Comparison, culprit superpause.Culprit, excess float64) error {
	diagnose.NoteHints(r.Notes, &r.sides[base], &r.sides[head])
	if culprit.Unnamed && float64(culprit.Excess) > movedFactor*max(culprit.Totals.Excess, excess) {
		r.Notes.Notice("the regression has no function: without names, the two builds' functions cannot be matched")
		culprit = superpause.Culprit{}
	}
	c.Sampler = r.sides[head].Sampler()
	c.Function, c.File, c.Line, c.Costs, c.Task = culprit.Function, culprit.File, culprit.Line, culprit.Costs, cmp.Or(c.Task, culprit.Task)
	if culprit.Totals.Excess < majority*excess && c.Function == "" && !culprit.Unnamed && r.kind == superpause.Wall {
		r.Notes.Notice("no function runs or waits for longer in the head, so less of its work may run side by side")
	}
	if !culprit.Firm && culprit.Function != "" {
		r.Notes.Notice("the function of the regression is a best guess: time ran out before chance was ruled out")
	}
	diff, err := superpause.Diff(&r.sides[head], &r.sides[base])
	if err == nil {
		c.DiffProfile, err = r.Profiles.Write("head-minus-base", diff)
	}
	return err
}

// slowestTask returns the task that holds most of the excess, if one does.
func slowestTask(changes []result.Change, excess float64) (task string) {
	most, all := majority*excess, 0.0
	for _, c := range changes {
		grew := growth(c)
		if name, ok := strings.CutPrefix(c.Name, "task."); ok {
			all += grew
			if grew > most {
				task, most = name, grew
			}
		}
	}
	if all < majority*excess { // work that only moved from one task to another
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

// profileRuns profiles both builds over the stretch, or as much of it as time allows.
func (r *regression) profileRuns(ctx context.Context, p pair) error {
	from, to := r.stretch.from, r.stretch.to
	if _, err := p.ask(ctx, protocol.Request{Play: &protocol.Play{To: from}}); err != nil {
		return err
	}
	if _, err := p.ask(ctx, protocol.Request{Profile: r.kind, Pass: r.pass}); err != nil {
		return err
	}
	// Stopping a profiler takes a while, so a short match has its ticks repeated.
	ticks := to - from
	again := int(min(maxRepeats, int64(roundTime)/max(1, r.tick*int64(ticks))))
	step, played, core := max(1, turn/(again+1)), 0, process.AnyCore()
	if r.kind == superpause.Wall { // its clock runs on while a process waits its turn
		step = ticks
	}
	for start := time.Now(); played < ticks && time.Since(start) < regressionCap; {
		played = min(played+step, ticks)
		if _, err := p.ask(ctx, protocol.Request{Play: &protocol.Play{To: from + played, Core: core, Again: again, Confirm: r.confirm}}); err != nil {
			return err
		}
	}
	replies, err := p.ask(ctx, protocol.Request{Collect: true})
	if err != nil {
		return err
	}
	return inTurn(func(side int) error { return r.sides[side].Add(replies[side].Profile, played*(again+1)) })
}

// profileSpike loops the spike's tick in both builds or, if it does not repeat,
// profiles its first execution.
func (r *regression) profileSpike(ctx context.Context, p pair) error {
	var medians [2]int64
	err := inTurn(func(side int) error {
		tick := r.spike.Tick
		if _, err := p[side].Play(ctx, protocol.Play{To: tick}); err != nil {
			return err
		}
		if r.once[side] {
			_, err := diagnose.ProfilePlay(ctx, p[side], r.kind, tick+1, &r.sides[side])
			return err
		}
		reply, err := p[side].Do(ctx, protocol.Request{Loop: &protocol.Loop{Tick: tick, Duration: spikeRoundTime, Profiler: r.kind, Fine: true, Confirm: r.confirm}})
		if err != nil {
			return err
		}
		medians[side] = reply.Median
		return r.sides[side].Add(reply.Profile, reply.Iterations)
	})
	if err != nil || r.once[head] || float64(medians[head]-medians[base]) > diagnose.ComesBack*float64(r.spike.Head-r.spike.Base) {
		return err
	}
	// The base is still looped if it can be. One short tick may get no samples,
	// and a helper that it shares with the spike would then look new.
	r.once[head], r.once[base] = true, float64(medians[base]) < diagnose.ComesBack*float64(r.spike.Base)
	r.sides = [2]superpause.Capture{}
	return r.withPair(ctx, func(p pair) error { return r.profileSpike(ctx, p) })
}
