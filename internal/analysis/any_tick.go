package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/result"
)

// CaseAt makes a case of any tick of a stored result. That is the incident that
// the tick belongs to, or else the step that stands out, or else the whole tick.
func (f *Finder) CaseAt(tick int) *Case {
	incidents := slices.Clone(f.res.Incidents)
	for i, in := range incidents {
		incidents[i] = renumbered(in, -f.res.Settings.FrameOf(0))
	}
	around := []int{tick}
	if i := slices.IndexFunc(incidents, func(in result.Incident) bool { return in.AfterRestore }); i >= 0 {
		around = slices.Sorted(slices.Values(append(around, incidents[i].Ticks...))) // they show which places are heavy
	}
	f.study(slices.Compact(around))
	// An incident's own tick comes first, since incidents may overlap.
	i := slices.IndexFunc(incidents, func(in result.Incident) bool { return in.Tick == tick })
	if i < 0 {
		i = slices.IndexFunc(incidents, func(in result.Incident) bool { return slices.Contains(in.Ticks, tick) })
	}
	heavy := f.heavyIn(tick)
	take(&heavy, f.inHeavyPlace)
	if i >= 0 && !f.outweighs(heavy, incidents[i], tick) {
		if c := f.partOf(incidents[i], tick); c != nil {
			// The incident's figures had the replays to go by.
			if in := incidents[i]; in.Tick == tick && in.Rest > 0 {
				c.Excess, c.Rest = in.Excess, in.Rest
			}
			return f.finish(c)
		}
	}
	if len(heavy) > 0 {
		return f.occurrence(spikesOf([]heavyStep{slices.MaxFunc(heavy, byExcess)})[0])
	}
	return f.profiledWhole(tick, "no step stands out")
}

// Whole returns the case of a tick with no step singled out, for a reason.
func (f *Finder) Whole(tick int, why string) *Case {
	f.study([]int{tick})
	return f.profiledWhole(tick, why)
}

func (f *Finder) profiledWhole(tick int, why string) *Case {
	c := wholeTick(tick)
	c.Evidence = why + ", so the tick is profiled whole"
	return f.finish(c)
}

// Reported is the case as a result has it, with the game's own numbers for its frames.
func (c *Case) Reported(s result.Settings) result.Incident {
	return renumbered(c.Incident, s.FrameOf(0))
}

// renumbered returns an incident with its frames moved by so many.
func renumbered(in result.Incident, by int) result.Incident {
	if in.Frame != nil {
		in.Frame = new(*in.Frame + by)
	}
	if in.LastFrame != nil {
		in.LastFrame = new(*in.LastFrame + by)
	}
	in.Frames = slices.Clone(in.Frames)
	for i := range in.Frames {
		in.Frames[i] += by
	}
	return in
}

// outweighs reports whether a tick that is one of the many of a lasting incident has
// a large spike besides, which is then what whoever asks for it wants to see.
func (f *Finder) outweighs(heavy []heavyStep, in result.Incident, tick int) bool {
	return in.Tick != tick && in.Cause != result.CauseGC && slices.ContainsFunc(heavy, func(h heavyStep) bool {
		lasting := in.Frame == nil || in.LastFrame != nil && in.Period == 0 && h.Frame > *in.Frame+edgeFrames
		return lasting && h.excess >= share(f.usualTime(tick), overShare)
	})
}

// partOf makes a case of one tick of a stored incident. It is nil if the measured
// run alone, whose steps are all that is stored, does not show the incident there.
func (f *Finder) partOf(in result.Incident, tick int) *Case {
	switch {
	case in.AfterRestore:
		return f.afterRestore([]int{tick})
	case in.Cause == result.CauseSustained:
		return f.sustained([]int{tick})
	case in.Cause == result.CauseGC && in.Frame == nil:
		return f.collections([]int{tick})
	case in.Cause == result.CauseUnknown && in.Frame == nil && in.Tick == tick:
		return f.unknown([]int{tick}) // the replays have cleared whatever stands out in this run
	case in.Frame == nil:
		return nil
	}
	heavy := f.heavyIn(tick)
	heavy = take(&heavy, func(h heavyStep) bool { return holdsFrame(in, h.Frame) })
	e := &event{first: tick, heavy: heavy}
	for _, h := range heavy {
		e.first, e.last = min(e.first, h.origin()), max(e.last, h.origin())
	}
	if in.LastFrame != nil {
		if r, found := f.riseAt(f.costliestFrame(tick)); found {
			e.absorb(&event{first: r.First, last: r.Last, rise: &r, ticks: []int{tick}})
		}
	}
	if e.rise == nil && len(heavy) == 0 {
		return nil
	}
	c := f.occurrence(e)
	if !c.AfterRestore {
		c.Frame, c.LastFrame, c.Period, c.Frames = in.Frame, in.LastFrame, in.Period, in.Frames
	}
	return c
}

// holdsFrame reports whether a frame is among an incident's heavy ones.
func holdsFrame(in result.Incident, frame int) bool {
	since, width := frame-*in.Frame, 1
	if in.LastFrame != nil {
		width += *in.LastFrame - *in.Frame
	}
	if in.Period > 0 {
		since %= in.Period
	}
	return 0 <= since && since < width || slices.Contains(in.Frames, frame)
}
