package blame

import (
	"slices"
)

// A function is new in the slow tick if ordinary ones spend less than newShare of its
// excess in it, as on a test of whether there is anything to do.
const newShare = 0.02

// forProgrammer fills in the function that a programmer would open: the game's own,
// and neither a helper nor a dispatcher.
func (f *Finding) forProgrammer(stacks []stack, compared bool) {
	sources := newSources()
	c := choose(asWritten(stacks, sources), sources, compared)
	if c.blamed == nil {
		return
	}
	if compared {
		f.Event = eventOf(c.blamed.name, c.own, c.tallies, c.helpers)
	}
	f.name(c.blamed, c.share, c.tallies)
	f.Chain = chainFrom(c.blamed.name, c.stacks, f.Total, sources)
	f.File, f.Line = f.Chain[0].File, f.Chain[0].Line
}

// asWritten marks the dependencies in some stacks, and takes out closures and thread pools.
func asWritten(stacks []stack, sources *sources) []stack {
	markDependencies(stacks, sources)
	return withoutPools(foldClosures(stacks))
}

// choice is the function to open, and what it was chosen from.
type choice struct {
	blamed      *function // nil if none of the game's grew
	share       *tally    // its time that counts
	stacks, own []stack   // own has only the game's calls, without helpers
	tallies     *tallies  // of own
	helpers     *helpers
}

// choose takes stacks from asWritten.
func choose(stacks []stack, sources *sources, compared bool) (c choice) {
	c.stacks = adoptOrphans(stacks)
	c.helpers = findHelpers(c.stacks, sources)
	c.own = project(c.stacks, c.helpers.strip)
	c.tallies = count(c.own)
	switch bySelf := c.tallies.bySelf(); {
	case len(bySelf) == 0 || bySelf[0].self.excess() <= 0:
	case compared:
		c.blamed = belowDispatchers(culprit(bySelf), c.tallies, c.own, c.helpers)
		c.share = &c.blamed.all
	default:
		c.blamed, c.share = bySelf[0], &bySelf[0].self
	}
	return c
}

// belowDispatchers goes down from fn for as long as a function that it calls says more.
func belowDispatchers(fn *function, t *tallies, stacks []stack, h *helpers) *function {
	for passed := []*function{fn}; ; passed = append(passed, fn) {
		next := moreTelling(fn, t, stacks, h)
		if next == nil || slices.Contains(passed, next) {
			return fn
		}
		fn = next
	}
}

// moreTelling returns the heaviest function below fn, if fn merely leads to it.
func moreTelling(fn *function, t *tallies, stacks []stack, h *helpers) *function {
	below := count(project(stacks, func(s stack) []call {
		if at := slices.IndexFunc(s.calls, named(fn.name)); at >= 0 {
			return s.calls[at+1:]
		}
		return nil
	}))
	// What ordinary ticks also call from elsewhere would not say what got slower.
	root := h.usages[fn.name].root
	apart := func(c call) bool {
		all, here := t.functions[c.name].all.time[ordinarySide], below.functions[c.name].all.time[ordinarySide]
		return c.name != fn.name && (root || all-here <= all/helperDivisor)
	}
	excess, dispatched := map[string]float64{}, map[string]bool{}
	for _, s := range stacks {
		at := slices.IndexFunc(s.calls, named(fn.name))
		if at < 0 || !s.kept {
			continue
		}
		next := at + 1 + slices.IndexFunc(s.calls[at+1:], apart)
		name := s.calls[next].name // fn's own if there is none
		excess[name] += s.excess()
		if next > at && !hasDependency(s.calls[at+1].via) && h.siteOf(s.calls[at], s.calls[at+1]) == dispatching {
			dispatched[name] = true
		}
	}
	next := t.functions[largest(excess)]
	if next == nil || next == fn || excess[next.name] <= 0 {
		return nil
	}
	// A function that only the slow tick needs is the event itself, however it shares
	// out the work. That may be a task, but not a step function, in which ordinary
	// ticks spend all of their time.
	usual, total := fn.all.time[ordinarySide], t.total.time[ordinarySide]
	isEvent := usual <= newShare*fn.all.excess() && (2*usual < total || total == 0 && !root) &&
		!dispatched[next.name] && !h.shapeOf(h.usages[fn.name].sample).isList()
	if isEvent && excess[next.name] < fn.all.excess()*majorityNum/majorityDen {
		return nil
	}
	return next
}
