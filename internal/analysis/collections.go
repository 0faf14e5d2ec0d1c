package analysis

import (
	"slices"
	"sort"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

// Up to fewGCSpikes that fall in collections may be chance, and stay apart.
const fewGCSpikes = 2

// gatherGC makes one case of the ticks that the collector slowed. A collection
// that a heavy frame set off is that frame's. One that returns to the same place
// looks like a spike, but is heavy on few of the frame's passes. If there are only
// a few such, their profiles decide. It also returns the ticks for which the
// evidence does not suffice.
func (f *Finder) gatherGC(cases []*Case, ticks []int) (gathered []*Case, unproven []int) {
	others := slices.Clone(cases)
	spikes := take(&others, func(c *Case) bool { return c.SeldomHeavy() && f.collecting(c.Tick) })
	// In a frame's first pass, it may as well be a first-time cost that allocates.
	if firsts := slices.DeleteFunc(slices.Clone(spikes), func(c *Case) bool { return c.Phase != result.PhaseRender || c.Period > 0 }); len(firsts) <= fewGCSpikes {
		others = append(others, take(&spikes, func(c *Case) bool { return slices.Contains(firsts, c) })...)
	}
	// owner looks back through a tick's collection for what set it off.
	owner := func(tick int) *Case {
		for t := tick; t >= max(0, tick-f.costs.near) && f.collecting(t); t-- {
			if i := slices.IndexFunc(others, func(c *Case) bool { return f.passesThrough(t, c) || c.SeldomHeavy() && c.Tick == t }); i >= 0 {
				return others[i]
			}
		}
		return nil
	}
	claim := func(tick int) bool {
		c := owner(tick)
		if c != nil {
			c.Ticks = append(c.Ticks, tick)
		}
		return c != nil
	}
	take(&ticks, claim)
	for _, c := range take(&spikes, func(c *Case) bool { return owner(c.Tick) != nil }) {
		owner(c.Tick).Absorb(c)
	}
	few := len(spikes) <= fewGCSpikes && !slices.ContainsFunc(spikes, func(c *Case) bool { return c.Period > 0 })
	if few && (len(ticks) == 0 || !f.collectsApartFrom(others)) {
		// The collections within a rise are of what it allocates.
		take(&ticks, func(tick int) bool {
			i := slices.IndexFunc(others, func(c *Case) bool { return f.within(tick, c) })
			if i >= 0 {
				others[i].Ticks = append(others[i].Ticks, tick)
			}
			return i >= 0
		})
		return append(others, spikes...), ticks
	}
	for _, c := range spikes {
		ticks = append(ticks, c.Ticks...)
	}
	return append(others, f.collections(ticks)), nil
}

// collectsApartFrom reports whether the collector takes ticks over budget in every
// run even without those of some cases. A heavy frame that allocates is over, and
// collects, so it would make any hiccup in a collection look like the collector's.
func (f *Finder) collectsApartFrom(cases []*Case) bool {
	explained := map[int]bool{}
	for _, c := range cases {
		for _, tick := range c.Ticks {
			explained[tick] = true
		}
		for tick := c.From; f.within(tick, c); tick++ {
			explained[tick] = true
		}
	}
	// Replays of a game that is always over stop early, so only their ticks count.
	reached := sort.Search(len(f.floor), func(tick int) bool { return f.evidence.RunsTo(tick+1) < budget.Quorum })
	without := func(series []result.Tick) (rest []result.Tick) {
		for tick, t := range series[:min(len(series), reached)] {
			if !explained[tick] {
				rest = append(rest, t)
			}
		}
		return rest
	}
	rest := result.Result{Series: without(f.res.Series), Noise: f.res.Noise}
	for _, r := range f.res.Replays {
		rest.Replays = append(rest.Replays, result.Replay{Series: without(r.Series), Noise: r.Noise})
	}
	return len(rest.Series) > 0 && budget.EvidenceOf(&rest, budget.Tick).RecurringGC(f.budget)
}

// within reports whether a tick has any frame of a case's rise.
func (f *Finder) within(tick int, c *Case) bool {
	return c.LastFrame != nil && c.From <= tick && tick <= c.To+f.res.Settings.Rollback
}

// fitsBetweenCollections reports whether nine in ten of the ticks in which the
// collector was idle are within the budget. The first ones are too shallow to tell.
func (f *Finder) fitsBetweenCollections() bool {
	var idle []int64
	for _, t := range f.res.Series[min(f.res.Settings.Rollback, len(f.res.Series)):] {
		if !t.GC {
			idle = append(idle, t.Total)
		}
	}
	return len(idle) > 0 && result.Summarize(idle).P90 <= f.budget
}

// collections ranks by the measured run, since collections move from tick to tick.
func (f *Finder) collections(ticks []int) *Case {
	c := wholeTick(f.worst(ticks))
	c.Ticks, c.Cause, c.Weight = ticks, result.CauseGC, f.res.Series[c.Tick].Total
	c.Rest = min(f.usualTime(c.Tick), f.idleTime(c.Tick))
	c.Excess = c.Weight - c.Rest
	c.Evidence = "the garbage collector was at work in these ticks, and took ticks over budget in every replay"
	return c
}

// idleTime is the best time of the last tick, up to this one, with no collection.
func (f *Finder) idleTime(tick int) int64 {
	for t := tick; t >= f.res.Settings.Rollback; t-- {
		if !f.collecting(t) && f.res.Series[t].Depth == f.res.Series[tick].Depth {
			return f.floor[t]
		}
	}
	return f.floor[tick]
}
