package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
)

const (
	// A frame repeats if it is heavy on repeatPercent of its passes. The collector
	// can return to the same place in every run, but not on pass after pass.
	repeatPercent = 75
	// A game whose usual tick is over onBudgetPercent of the budget is over in
	// other ticks each run, which must not be put down to the machine.
	onBudgetPercent = 90
	// A step is heavy if its excess would break the budget alone, or is a
	// 1/heavyDivisor of the tick's largest. To be clear of ordinary scatter it must
	// also be tickScatterPercent of a usual tick and stepScatterPercent of a usual step.
	heavyDivisor, tickScatterPercent, stepScatterPercent = 3, 5, 25
	// burstFrames heavy frames in a row are one incident. Fewer are one each.
	burstFrames = 3
	// A burst is the game's usual cost, and no spike, if it spans sustainedFrames,
	// or spans unendedFrames and is still going as the run ends.
	sustainedFrames, unendedFrames = 60, 8
)

// Case is an incident with what it takes to look into it.
type Case struct {
	result.Incident
	// Heavy are the steps of Tick that are to blame, all of one kind. It is
	// empty where the whole tick is.
	Heavy []Step
	// Ordinary is a tick to compare with, or -1.
	Ordinary int
	// For a spike: how often its step ran, and how often it was heavy.
	passes, heavyPasses int
}

// Repeats reports whether the frame was heavy on most of its several passes.
func (c *Case) Repeats() bool { return c.passes > 1 && c.heavyPasses*100 >= c.passes*repeatPercent }

// seldomHeavy reports whether the frame had several passes, and too few were heavy to repeat.
func (c *Case) seldomHeavy() bool { return c.passes > 1 && !c.Repeats() }

// heavyOnce reports whether just one of the frame's several passes was heavy.
func (c *Case) heavyOnce() bool { return c.passes > 1 && c.heavyPasses == 1 }

// heavyStep is a step that took much longer than is usual for its phase.
type heavyStep struct {
	Step
	tick   int
	excess int64
}

// origin is the frame that a step's excess is charged to: the one that it
// simulates, or the one that produced its snapshot.
func (h heavyStep) origin() int {
	if h.Phase.OnParts() {
		return h.Frame - 1
	}
	return h.Frame
}

// sameKind treats resimulated and rendered passes alike.
func sameKind(a, b timing.Phase) bool {
	pass := func(p timing.Phase) bool { return p == timing.Resimulate || p == timing.Render }
	return a == b || pass(a) && pass(b)
}

// Finder groups the slow ticks of a run into incidents.
type Finder struct {
	res        *result.Result
	steps      *Steps
	floor      []int64 // by tick, the sum of its steps' best times
	budget     int64
	heavyCount map[int]int // heavy steps by tick
}

// NewFinder takes a result with its replays, and its steps with the replays'
// folded in.
func NewFinder(res *result.Result, steps *Steps) *Finder {
	return &Finder{res: res, steps: steps, floor: steps.Floor(), budget: res.Settings.Budget, heavyCount: map[int]int{}}
}

// Incidents explains every tick over budget, worst first, the machine's last.
// The causes are the likeliest that timings alone can give.
func (f *Finder) Incidents() []*Case {
	if f.res.TicksOverBudget == 0 {
		return nil
	}
	e := budget.EvidenceOf(f.res, budget.Tick)
	low := e.Reproduced()
	var sustained, unconfirmed []int
	var heavy []heavyStep
	alwaysOver := f.steps.timeAt(len(f.floor)-1, f.steps.usualIn(0, len(f.floor))) > f.budget
	for tick, t := range f.res.Series {
		switch {
		case t.Total <= f.budget:
		// A tick that too few replays reached is taken as confirmed: replays stop
		// early only once the run is plainly over budget.
		case low[tick] <= f.budget && e.RunsTo(tick+1) >= budget.Quorum:
			unconfirmed = append(unconfirmed, tick)
		case alwaysOver || f.steps.usualTime(tick) > f.budget:
			sustained = append(sustained, tick)
		default:
			found := f.heavyIn(tick)
			heavy, f.heavyCount[tick] = append(heavy, found...), len(found)
			if len(found) == 0 {
				sustained = append(sustained, tick)
			}
		}
	}
	var cases []*Case
	for _, group := range groups(heavy) {
		c := f.spike(group)
		if f.isSustained(group) {
			sustained = append(sustained, c.Ticks...)
		} else {
			cases = append(cases, c)
		}
	}
	recurringGC := e.RecurringGC(f.budget)
	if recurringGC && f.fitsBetweenCollections() {
		// One long collection slows so many ticks that they look like the usual ones.
		unconfirmed = append(unconfirmed, take(&sustained, f.collecting)...)
	}
	if len(sustained) > 0 {
		sustained = append(sustained, take(&unconfirmed, func(tick int) bool {
			return alwaysOver || f.steps.usualTime(tick) > f.budget*onBudgetPercent/100
		})...)
		cases = append(cases, f.sustained(sustained))
	}
	for _, c := range cases {
		c.Ticks = append(c.Ticks, take(&unconfirmed, func(tick int) bool { return f.passesThrough(tick, c) })...)
	}
	if recurringGC {
		cases = f.gatherGC(cases, &unconfirmed)
	}
	for _, c := range cases {
		f.finish(c)
	}
	slices.SortStableFunc(cases, func(a, b *Case) int { return cmp.Compare(f.weight(b), f.weight(a)) })
	if len(unconfirmed) > 0 {
		cases = append(cases, f.machine(unconfirmed, e))
	}
	return cases
}

// weight ranks an incident by the time that comes back in every run. Collections
// move from tick to tick, so they rank by the measured run.
func (f *Finder) weight(c *Case) int64 {
	if c.Cause == result.CauseGC && c.Frame == nil {
		return c.Worst
	}
	return f.floor[c.Tick]
}

// take removes from items, and returns, those that match.
func take[T any](items *[]T, match func(T) bool) []T {
	taken := slices.DeleteFunc(slices.Clone(*items), func(item T) bool { return !match(item) })
	*items = slices.DeleteFunc(*items, match)
	return taken
}

// heavyIn returns the steps that stand out in a tick.
func (f *Finder) heavyIn(tick int) []heavyStep {
	usual := f.steps.usualNear(tick)
	var all []heavyStep
	var most int64
	for i, step := range f.steps.of(tick) {
		h := heavyStep{Step{i, step.phase(), step.frame()}, tick, int64(step.time) - usual[step.phase()]}
		all, most = append(all, h), max(most, h.excess)
	}
	headroom := f.budget - f.steps.timeAt(tick, usual)
	least := most / heavyDivisor
	if headroom > 0 {
		least = min(least, headroom)
	}
	least = max(least, f.steps.timeAt(tick, usual)*tickScatterPercent/100, 1)
	return slices.DeleteFunc(all, func(h heavyStep) bool { return h.excess < max(least, usual[h.Phase]*stepScatterPercent/100) })
}

// groups sorts heavy steps by the frame they come from. A burst is one group.
func groups(heavy []heavyStep) (groups [][]heavyStep) {
	byFrame := map[int][]heavyStep{}
	for _, h := range heavy {
		byFrame[h.origin()] = append(byFrame[h.origin()], h)
	}
	frames := slices.Sorted(maps.Keys(byFrame))
	for len(frames) > 0 {
		n := 1
		for n < len(frames) && frames[n] == frames[0]+n {
			n++
		}
		if n < burstFrames {
			n = 1
		}
		var group []heavyStep
		for _, frame := range frames[:n] {
			group = append(group, byFrame[frame]...)
		}
		groups, frames = append(groups, group), frames[n:]
	}
	return groups
}

// isSustained reports whether a burst is too long to call a spike.
func (f *Finder) isSustained(group []heavyStep) bool {
	first, last := group[0].origin(), group[len(group)-1].origin()
	return last-first >= sustainedFrames || last-first >= unendedFrames && last >= len(f.floor)-2
}

// passesThrough reports whether a tick has one of a case's heavy steps.
func (f *Finder) passesThrough(tick int, c *Case) bool {
	return c.Repeats() && len(f.steps.Matching(tick, []Step{{Phase: c.Heavy[0].Phase, Frame: *c.Frame}})) > 0
}

// CaseAt makes a case of any tick of a stored result. That is the
// incident that the tick belongs to, or else the step that stands out, or
// else the whole tick.
func (f *Finder) CaseAt(tick int) *Case {
	c, heavy := wholeTick(tick), f.heavyIn(tick)
	c.Evidence = "no step of this tick stands out, so it is profiled whole"
	// An incident's own tick comes first, since incidents may overlap.
	i := slices.IndexFunc(f.res.Incidents, func(in result.Incident) bool { return in.Tick == tick })
	if i < 0 {
		i = slices.IndexFunc(f.res.Incidents, func(in result.Incident) bool { return slices.Contains(in.Ticks, tick) })
	}
	if i >= 0 {
		switch in := f.res.Incidents[i]; {
		case in.Cause == result.CauseSustained:
			c, heavy = f.sustained([]int{tick}), nil
		case in.Cause == result.CauseGC && in.Frame == nil:
			c, heavy = f.collections([]int{tick}), nil
		case in.Frame != nil:
			own := slices.DeleteFunc(slices.Clone(heavy), func(h heavyStep) bool { return h.Frame != *in.Frame })
			if len(own) > 0 {
				heavy = own
			}
		}
	}
	if len(heavy) > 0 {
		c = f.spike([]heavyStep{slices.MaxFunc(heavy, byExcess)})
	}
	return f.finish(c)
}

// Slowest makes a case of the whole of the slowest tick.
func (f *Finder) Slowest() *Case {
	return f.finish(wholeTick(slices.Index(f.floor, slices.Max(f.floor))))
}

// wholeTick makes a case in which no one step is to blame.
func wholeTick(tick int) *Case {
	return &Case{Incident: result.Incident{Ticks: []int{tick}, Tick: tick, Cause: result.CauseCode}, Ordinary: -1}
}

// finish puts the ticks in order and notes the worst.
func (f *Finder) finish(c *Case) *Case {
	slices.Sort(c.Ticks)
	c.Ticks = slices.Compact(c.Ticks)
	for _, tick := range c.Ticks {
		c.Worst = max(c.Worst, f.res.Series[tick].Total)
	}
	return c
}

func (f *Finder) collecting(tick int) bool { return f.res.Series[tick].GC }

func byExcess(a, b heavyStep) int { return cmp.Compare(a.excess, b.excess) }
