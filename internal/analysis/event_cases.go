package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// A tick shows a rise if it has nearPeak of the most that any has. The first such
// is the quickest to reach.
const nearPeak = 0.9

// caseOf makes a case of an event and its returns.
func (f *Finder) caseOf(e *event) *Case {
	c := f.occurrence(e)
	if e.recurrence == nil || c.AfterRestore {
		return c
	}
	all := []*Case{c}
	for _, again := range e.returns {
		all = append(all, f.occurrence(again))
	}
	// It is shown by the first typical time. The worst may hold another spike too.
	excesses := make([]int64, len(all))
	for i, again := range all {
		excesses[i] = again.Excess
	}
	median := shape.Median(excesses)
	series := *all[slices.IndexFunc(excesses, func(excess int64) bool { return share(median, nearPeak) <= excess && share(excess, nearPeak) <= median })]
	series.Returns, series.Period = all, e.recurrence.Period
	series.Absorb(all...)
	if c.Frame != nil {
		earlier := e.first - e.recurrence.Starts[0]
		series.Frame, series.LastFrame = new(*c.Frame-earlier), nil
		if c.LastFrame != nil {
			series.LastFrame = new(*c.LastFrame - earlier)
		}
	}
	return &series
}

// occurrence makes a case of one event. It is charged to what adds most to the
// event's slow ticks: one of its spikes, or the level of one track.
func (f *Finder) occurrence(e *event) (c *Case) {
	ticks := slices.Clone(e.ticks)
	for _, h := range e.heavy {
		ticks = append(ticks, h.tick)
	}
	slices.Sort(ticks)
	ticks = slices.Compact(ticks)
	var spike []heavyStep
	for _, s := range spikesOf(e.heavy) {
		peak := slices.MaxFunc(s.heavy, byExcess)
		if own := take(&s.heavy, func(h heavyStep) bool { return sameKind(h.Phase, peak.Phase) }); excessOf(own) > excessOf(spike) {
			spike = own
		}
	}
	if e.rise != nil {
		var added int64
		if c, added = f.riseCase(e, ticks); added < excessOf(spike) {
			c = nil
		} else {
			e.first = max(e.first, c.From)
		}
	}
	if c == nil {
		// A slight stir before a spike is not where it began.
		if before := spike[0].origin() - 1; e.rise != nil && e.first <= before && f.curve.Values[before]-e.rise.Base < max(e.rise.Base, share(f.budget, notable)) {
			e.first = before + 1
		}
		c = f.spikeCase(spike, e)
	}
	c.Ticks, c.From, c.To = ticks, e.first, e.last
	if !c.AfterRestore {
		// A snapshot has the number of the frame that it precedes.
		offset := c.Heavy[0].Frame - c.Heavy[0].origin()
		c.Frame = new(e.first + offset)
		if e.last > e.first && (len(e.ticks) > 0 || len(spikesOf(e.heavy)) > 1 || len(c.Heavy) > 1) {
			c.LastFrame = new(e.last + offset)
		}
	}
	return f.finish(c)
}

// spikeCase makes a case of the heavy steps of one frame and kind.
func (f *Finder) spikeCase(heavy []heavyStep, e *event) *Case {
	peak := slices.MaxFunc(heavy, byExcess)
	showing := take(&heavy, func(h heavyStep) bool { return h.excess >= share(peak.excess, heavyPassShare) })
	// Loop the tick with the fewest other heavy steps, then the deepest, and then
	// the first, which is the quickest to reach.
	h := slices.MinFunc(showing, func(a, b heavyStep) int {
		return cmp.Or(cmp.Compare(f.rivals(a), f.rivals(b)), cmp.Compare(f.res.Series[b.tick].Depth, f.res.Series[a.tick].Depth), cmp.Compare(a.tick, b.tick))
	})
	c := &Case{passCount: peak.passCount, Heavy: []Step{h.Step}}
	c.Tick, c.Excess, c.Phase, c.Cause = h.tick, h.excess, h.Phase.Name(), result.CauseCode
	c.Evidence = fmt.Sprintf("this step was slow in %d of the %d times that it ran", c.heavyPasses, c.passes)
	if c.passes == 1 {
		c.Evidence = "this step ran once, and was slow"
	}
	if f.replayed(c.Tick) {
		c.Evidence += ", in every run"
	}
	for _, other := range e.heavy {
		if other.tick == c.Tick && !sameKind(other.Phase, h.Phase) && other.excess >= share(h.excess, lesserShare) {
			c.Evidence += fmt.Sprintf("; the %s of frame %d adds %s more", other.Phase.Name(), f.res.Settings.FrameOf(other.Frame), wording.Duration(other.excess))
		}
	}
	if c.SeldomHeavy() {
		c.Cause = result.CauseUnknown
	}
	f.findUsual(c, e.first, e.last)
	return c
}

// rivals counts the other frames that stand out in h's tick by a fair part of what it does.
func (f *Finder) rivals(h heavyStep) int {
	return len(slices.DeleteFunc(f.heavyIn(h.tick), func(other heavyStep) bool {
		return other.origin() == h.origin() || other.excess < share(h.excess, lesserShare)
	}))
}

// riseCase makes a case of the track whose level adds most to some ticks, and
// returns how much that is. The case is nil if none adds anything.
func (f *Finder) riseCase(e *event, ticks []int) (*Case, int64) {
	var base, added [tracks]int64
	for k := range tracks {
		base[k] = shape.Median(f.costs.level[k][e.rise.CalmFrom:e.rise.CalmTo])
	}
	within := func(s Step) bool { return e.first <= s.origin() && s.origin() <= e.last }
	adds := func(tick int) (by [tracks]int64) {
		for _, s := range f.steps.where(tick, within) {
			for k := range s.tracks() {
				by[k] += f.costs.level[k][s.origin()] - base[k]
			}
		}
		return by
	}
	for _, tick := range ticks {
		for k, time := range adds(tick) {
			added[k] += time
		}
	}
	k := track(slices.Index(added[:], slices.Max(added[:])))
	if added[k] <= 0 && len(e.heavy) > 0 {
		return nil, -1
	}
	if k == afterRestoreTrack {
		if c := f.afterRestore(ticks); c != nil {
			return c, added[k]
		}
	}
	var most int64
	for _, tick := range ticks {
		most = max(most, adds(tick)[k])
	}
	showing := slices.DeleteFunc(slices.Clone(ticks), func(tick int) bool { return adds(tick)[k] < share(most, nearPeak) })
	c := new(Case)
	c.Tick, c.Cause = ticks[0], result.CauseCode
	if len(showing) > 0 {
		// A spike in the tick would be in its profile too.
		c.Tick = showing[max(0, slices.IndexFunc(showing, func(tick int) bool { return len(f.heavyIn(tick)) == 0 }))]
	}
	c.Heavy = f.steps.where(c.Tick, func(s Step) bool { return within(s) && slices.Contains(slices.Collect(s.tracks()), k) })
	if len(c.Heavy) == 0 {
		c.Heavy = f.steps.where(c.Tick, func(s Step) bool { return isPass(s.Phase) })
	}
	for _, s := range c.Heavy {
		c.Excess += f.costs.cost[k][s.origin()] - base[k]
		if extra, has := surchargeOf(s); has && extra != k {
			c.Excess += min(0, f.costs.level[extra][s.origin()]-base[extra]) // or the pass has merely taken that over
		}
	}
	c.Excess = min(max(0, c.Excess), f.floor[c.Tick])
	c.Phase = c.Heavy[0].Phase.Name()
	if c.passes, c.heavyPasses = 1, 1; e.rise.sharp && (k == passTrack || k == saveTrack) {
		c.passes, c.heavyPasses = f.res.Series[c.Tick].Depth+1, f.res.Series[c.Tick].Depth+1
	}
	calmFrom, calmTo := f.res.Settings.FrameOf(e.rise.CalmFrom), f.res.Settings.FrameOf(e.rise.CalmTo-1)
	c.Evidence = fmt.Sprintf("such a step takes %s, against %s in frames %d to %d, and the tick has %d", wording.Duration(base[k]+c.Excess/int64(len(c.Heavy))),
		wording.Duration(base[k]), calmFrom, calmTo, len(c.Heavy))
	if k == renderTrack {
		c.Evidence = fmt.Sprintf("only the first pass of these frames is slower than in frames %d to %d", calmFrom, calmTo)
	}
	for other, more := range adds(c.Tick) {
		if track(other) != k && more >= share(c.Excess, lesserShare) {
			c.Evidence += fmt.Sprintf("; %s add %s more to the tick", trackNames[other], wording.Duration(more))
		}
	}
	f.findUsual(c, e.first, e.last)
	c.From = f.ownOnset(e, k, c.Heavy[len(c.Heavy)-1].origin())
	return c, added[k]
}

// ownOnset is where a rise begins in the track that it is charged to. Some other
// track may have stirred before, by chance.
func (f *Finder) ownOnset(e *event, k track, frame int) int {
	curve := f.trackCurves[k]
	if curve == nil {
		curve = shape.NewCurve(f.costs.level[k], float64(f.costs.near)/nearSeconds)
		f.trackCurves[k] = curve
	}
	base := shape.Median(curve.Values[e.rise.CalmFrom:e.rise.CalmTo])
	own, found := curve.RiseAt(frame, func(foot, top int64) bool { return foot-base <= share(top-base, cancelShare) && top > foot })
	if !found || own.First <= e.first+edgeFrames {
		return e.first
	}
	// It is the same rise if the tick's cost did not come down again in between.
	between := f.curve.Values[e.first:own.First]
	if lowest := slices.Min(between[slices.Index(between, slices.Max(between)):]); lowest-e.rise.Base > share(slices.Max(between)-e.rise.Base, wholeShare) {
		return e.first
	}
	return own.First
}
