package analysis

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/result"
)

// Case is an incident with what it takes to look into it.
type Case struct {
	result.Incident
	passCount
	// Heavy are the steps of Tick that are to blame, all of one kind. It is
	// empty where the whole tick is.
	Heavy []Step
	// Usual are the steps to compare them with, in the tick Ordinary. That is Tick
	// itself if every tick has such heavy steps, and -1 if there is none.
	Usual    []Step
	Ordinary int
	// Returns are the other times that a recurring cost made ticks slow.
	Returns []*Case
	// From and To are the frames whose cost it changed, aftermath included.
	From, To int
	// Suspect says that it was over budget in every run, but on a machine so busy
	// that only a profile can show whose fault that was.
	Suspect bool
	// Weight ranks it: the time of its slowest tick that comes back in every run.
	Weight int64
}

// HasOrdinaryTick reports whether there is another tick to compare with.
func (c *Case) HasOrdinaryTick() bool { return c.Ordinary >= 0 && c.Ordinary != c.Tick }

// ByWeight orders cases worst first.
func ByWeight(a, b *Case) int { return cmp.Compare(b.Weight, a.Weight) }

// Absorb adds the ticks of other cases with the same cause.
func (c *Case) Absorb(others ...*Case) {
	ticks := slices.Clone(c.Ticks)
	for _, other := range others {
		ticks = append(ticks, other.Ticks...)
		c.Worst, c.Weight = max(c.Worst, other.Worst), max(c.Weight, other.Weight)
	}
	slices.Sort(ticks)
	c.Ticks = slices.Compact(ticks)
}

// DropFrame takes the blame off a case's frame and task.
func (c *Case) DropFrame() {
	if c.Frame != nil {
		c.Frame, c.LastFrame, c.Period, c.Returns, c.Task, c.Phase = nil, nil, 0, nil, "", ""
	}
}

// Clear takes the blame off the game.
func (c *Case) Clear(evidence string) {
	c.Incident = result.Incident{
		Ticks: c.Ticks, Tick: c.Tick, Worst: c.Worst, Excess: c.Excess, Rest: c.Rest, Cause: result.CauseMachine, Evidence: evidence,
	}
	c.Ordinary, c.Weight, c.Suspect = -1, 0, false
}

// finish puts the ticks in order and notes the worst.
func (f *Finder) finish(c *Case) *Case {
	slices.Sort(c.Ticks)
	c.Ticks = slices.Compact(c.Ticks)
	for _, tick := range c.Ticks {
		c.Worst = max(c.Worst, f.res.Series[tick].Total)
	}
	c.Weight = max(c.Weight, f.floor[c.Tick])
	if c.Rest == 0 {
		c.Rest = max(0, f.floor[c.Tick]-c.Excess)
		// What most passes of the other frames do not take is noise, even if it is in every run.
		if len(c.Heavy) > 0 {
			without := f.expectedTime(c.Tick)
			for _, s := range c.Heavy {
				without -= sumOf(s, &f.costs.cost) - f.costs.usual(s)
			}
			c.Rest = min(c.Rest, max(0, without))
		}
	}
	return c
}
