package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
)

// These are shares of the budget.
const (
	// A tick that is expected to take onBudget sits on it: it is over in some runs
	// and not in others, which must not be put down to the machine.
	onBudget = 0.9
	// Best times add up to less than any one run takes. So costs that come to
	// explaining account for a tick that replays have confirmed.
	explaining = 0.75
	// A spike of notable is worth its own incident, even on a game that sits on its
	// budget or beside a collection.
	notable = 0.25
)

const (
	// In a tick that is over without it, a spike must add overShare of that tick.
	overShare = 0.5
	// A lesser spike than lesserShare of a tick's largest is blamed only if it
	// would break the budget alone.
	lesserShare = 1.0 / 3
	// So many slow ticks with no spike, near one another, show that a game sits on
	// its budget there.
	onBudgetTicks = 3
	// If onBudgetRun of all ticks are so, it does wherever its level is about theirs.
	onBudgetRun = 1.0 / 3
)

// sorting is the slow ticks, by what made them slow. A tick can be among the
// level ones and have heavy steps too.
type sorting struct {
	heavy     []heavyStep
	level     []int // slow with no spike
	collected []int // slowed by the collector
	rest      []int // slow for no reason that the best times show
}

func (f *Finder) sort(over []int) (s sorting) {
	for _, tick := range over {
		heavy, confirmed := f.heavyIn(tick), f.confirmed(tick)
		placed := excessOf(take(&heavy, f.inHeavyPlace))
		usual := f.usualTime(tick) + placed
		heavy = slices.DeleteFunc(f.credible(heavy, usual), f.isRipple)
		enough, spikes := share(f.budget, onBudget), excessOf(heavy)
		if confirmed {
			enough = share(f.budget, explaining)
		}
		inGC := f.recurringGC && f.collecting(tick)
		switch {
		case usual > f.budget:
			s.level = append(s.level, tick)
			s.heavy = append(s.heavy, take(&heavy, func(h heavyStep) bool { return h.excess >= share(usual, overShare) })...)
		case spikes > 0 && (usual+spikes >= enough || spikes >= share(f.budget, notable) && (confirmed || inGC)):
			least := min(share(slices.MaxFunc(heavy, byExcess).excess, lesserShare), max(f.budget-usual, share(f.budget, 1-onBudget)))
			s.heavy = append(s.heavy, take(&heavy, func(h heavyStep) bool { return h.excess >= least })...)
		case inGC && usual < share(f.budget, onBudget):
			s.collected = append(s.collected, tick)
		case f.expectedTime(tick)+placed >= enough:
			s.level = append(s.level, tick)
		default:
			s.rest = append(s.rest, tick)
		}
	}
	f.dropSmallSpikes(&s)
	return s
}

// isRipple reports whether a heavy step is small, and not its frame's own. A heap that
// grows and shrinks causes many such, by page faults, at the same places in every run.
func (f *Finder) isRipple(h heavyStep) bool {
	least := 1 - onBudget // less could tip over only a game that sits on its budget
	if f.recurringGC && h.Phase != timing.Render {
		least = notable // it cannot be a first-time cost
	}
	return h.SeldomHeavy() && h.excess < share(f.budget, least)
}

// dropSmallSpikes takes the blame off spikes that merely tip over a game that
// sits on its budget.
func (f *Finder) dropSmallSpikes(s *sorting) {
	witnesses := slices.DeleteFunc(slices.Clone(s.level), func(tick int) bool { return f.contended && !f.confirmed(tick) })
	levels := make([]int64, len(witnesses))
	for i, tick := range witnesses {
		levels[i] = f.curve.Values[f.costliestFrame(tick)]
	}
	slices.Sort(levels)
	small := take(&s.heavy, func(h heavyStep) bool {
		// It is that of a tick of full depth, which one of the first is not.
		level := f.curve.Values[h.origin()]
		if h.excess >= share(f.budget, notable) && (level <= f.budget || h.excess >= share(level, overShare)) {
			return false
		}
		from, _ := slices.BinarySearch(witnesses, h.tick-f.costs.near)
		to, _ := slices.BinarySearch(witnesses, h.tick+f.costs.near)
		alike, _ := slices.BinarySearch(levels, level+share(level, notable))
		return to-from >= onBudgetTicks && level >= share(f.budget, onBudget) || float64(alike) >= onBudgetRun*float64(len(f.floor))
	})
	for _, h := range small {
		s.level = append(s.level, h.tick)
	}
	slices.Sort(s.level)
	s.level = slices.Compact(s.level)
}

// findUnclearSpikes blames the heaviest step of a tick that is far too slow for its
// level. It was no clear spike, as the frames or the machine around it were uneven.
func (f *Finder) findUnclearSpikes(s *sorting) {
	take(&s.level, func(tick int) bool {
		var h heavyStep
		for step := range f.steps.All(tick) {
			if excess := sumOf(step, &f.costs.cost) - f.costs.usual(step); excess > h.excess {
				h = heavyStep{Step: step, tick: tick, excess: excess}
			}
		}
		if h.excess < share(f.budget, notable) || f.inHeavyPlace(h) || max(f.usualTime(tick), f.curve.Values[h.origin()]) >= share(f.budget, explaining) {
			return false
		}
		if h.passCount = f.passesOf(h); f.confirmed(tick) {
			s.heavy = append(s.heavy, h)
		} else {
			s.rest = append(s.rest, tick)
		}
		return true
	})
}
