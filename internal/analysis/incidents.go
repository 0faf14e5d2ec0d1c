package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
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
func (c *Case) Repeats() bool { return c.passes > 1 && c.heavyPasses*4 >= c.passes*3 }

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

// origin is the frame that a step's weight is put down to: the one that it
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
	res    *result.Result
	steps  *Steps
	floor  []int64
	budget int64
	crowd  map[int]int // heavy steps by tick
}

// NewFinder takes a result with its replays, and its steps with the replays'
// folded in.
func NewFinder(res *result.Result, steps *Steps) *Finder {
	return &Finder{res: res, steps: steps, floor: steps.Floor(), budget: res.Settings.Budget}
}

// Incidents explains every tick over budget, worst first, the machine's last.
// The causes are the likeliest that timings alone can give.
func (f *Finder) Incidents() []*Case {
	if f.res.TicksOverBudget == 0 {
		return nil
	}
	e := budget.EvidenceOf(f.res, budget.Tick)
	low := e.Returning()
	var sustained, unconfirmed []int
	var heavy []heavyStep
	f.crowd = map[int]int{}
	always := f.steps.timeAt(len(f.floor)-1, f.steps.usualIn(0, len(f.floor))) > f.budget
	for tick, t := range f.res.Series {
		switch {
		case t.Total <= f.budget:
		// Replays stop early only once a run is plainly over.
		case low[tick] <= f.budget && e.RunsTo(tick+1) >= budget.Quorum:
			unconfirmed = append(unconfirmed, tick)
		case always || f.steps.timeAt(tick, f.steps.usualNear(tick)) > f.budget:
			sustained = append(sustained, tick)
		default:
			found := f.heavyIn(tick)
			if heavy, f.crowd[tick] = append(heavy, found...), len(found); len(found) == 0 {
				sustained = append(sustained, tick)
			}
		}
	}
	var cases []*Case
	for _, group := range groups(heavy) {
		c := f.spike(group)
		if f.lasts(group) {
			sustained = append(sustained, c.Ticks...)
		} else {
			cases = append(cases, c)
		}
	}
	recurringGC := e.RecurringGC(f.budget)
	if recurringGC && f.fitsBetweenCollections() {
		// One long collection slows so many ticks that they look like the usual ones.
		unconfirmed = append(unconfirmed, take(&sustained, func(tick int) bool { return f.res.Series[tick].GC })...)
	}
	if len(sustained) > 0 {
		// A game that sits on its budget is over in different ticks each time.
		sustained = append(sustained, take(&unconfirmed, func(tick int) bool {
			return always || f.steps.timeAt(tick, f.steps.usualNear(tick)) > f.budget*9/10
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

// weight ranks incidents by what comes back, not by what one run met.
func (f *Finder) weight(c *Case) int64 {
	if c.Cause == result.CauseGC && c.Frame == nil {
		return c.Worst
	}
	return f.floor[c.Tick]
}

// take removes from ticks, and returns, those that match.
func take(ticks *[]int, match func(tick int) bool) (taken []int) {
	*ticks = slices.DeleteFunc(*ticks, func(tick int) bool {
		matches := match(tick)
		if matches {
			taken = append(taken, tick)
		}
		return matches
	})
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
	// A step counts if it would break the budget alone, or is a fair part of
	// what does. Either way it must be clear of its phase's own scatter.
	headroom := f.budget - f.steps.timeAt(tick, usual)
	least := most / 3
	if headroom > 0 {
		least = min(least, headroom)
	}
	least = max(least, f.steps.timeAt(tick, usual)/20, 1)
	return slices.DeleteFunc(all, func(h heavyStep) bool { return h.excess < max(least, usual[h.Phase]/4) })
}

// groups sorts heavy steps by the frame they come from. Three or more heavy
// frames in a row are one burst, and one group.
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
		if n < 3 {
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

// lasts reports whether a burst is too long to call a spike.
func (f *Finder) lasts(group []heavyStep) bool {
	first, last := group[0].origin(), group[len(group)-1].origin()
	return last-first >= 60 || last-first >= 8 && last >= len(f.floor)-2
}

// passesThrough reports whether a tick has one of a case's heavy steps.
func (f *Finder) passesThrough(tick int, c *Case) bool {
	return c.Repeats() && slices.ContainsFunc(f.steps.of(tick), func(s packedStep) bool {
		return sameKind(s.phase(), c.Heavy[0].Phase) && s.frame() == *c.Frame
	})
}

// Reopen makes a case of any tick of a stored result. It takes up the
// incident that the tick belongs to, or else the step that stands out, or
// else the whole tick.
func (f *Finder) Reopen(tick int) *Case {
	c, heavy := f.whole(tick), f.heavyIn(tick)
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
	f.finish(c)
	return c
}

// Slowest makes a case of the whole of the slowest tick.
func (f *Finder) Slowest() *Case {
	c := f.whole(slices.Index(f.floor, slices.Max(f.floor)))
	f.finish(c)
	return c
}

func (f *Finder) whole(tick int) *Case {
	return &Case{Incident: result.Incident{Ticks: []int{tick}, Tick: tick, Cause: result.CauseCode}, Ordinary: -1}
}

func (f *Finder) finish(c *Case) {
	slices.Sort(c.Ticks)
	c.Ticks = slices.Compact(c.Ticks)
	for _, tick := range c.Ticks {
		c.Worst = max(c.Worst, f.res.Series[tick].Total)
	}
}

func byExcess(a, b heavyStep) int { return cmp.Compare(a.excess, b.excess) }
