package analysis

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/result"
)

// defaultRate stands in for a result that has no rate.
const defaultRate = 60

// Finder groups the slow ticks of a run into incidents.
type Finder struct {
	// Loops says that the cases will be looped, so a doubt can be left to that.
	Loops bool

	res    *result.Result
	steps  *Steps
	floor  []int64 // by tick, the sum of its steps' best times
	budget int64

	// The rest is set by study.
	costs       *frameCosts
	evidence    budget.Evidence
	reproduced  []int64
	weights     weights
	curve       *shape.Curve // of a whole tick, by frame
	peaks       [tracks]*shape.Peaks
	trackCurves [tracks]*shape.Curve // once asked for
	tickPeaks   *shape.Peaks
	heavy       map[int][]heavyStep // by tick, once asked for
	places      map[place]bool      // that are heavy in most ticks
	// contended says that the machine was busy in some run, and recurringGC that
	// the collector took ticks over budget in all.
	contended, recurringGC bool
}

// NewFinder takes a result with its replays, and its steps with the replays'
// folded in.
func NewFinder(res *result.Result, steps *Steps) *Finder {
	return &Finder{res: res, steps: steps, floor: steps.Floor(), budget: res.Settings.Budget}
}

// Contended reports whether the machine was busy in a run or any of its replays.
func Contended(res *result.Result) bool {
	return res.Noise.Contended || slices.ContainsFunc(res.Replays, func(r result.Replay) bool { return r.Noise.Contended })
}

// study works out the costs of the frames, for ticks like these.
func (f *Finder) study(ticks []int) {
	rate := cmp.Or(f.res.Settings.Rate, defaultRate)
	f.contended, f.weights, f.heavy = Contended(f.res), weights{}, map[int][]heavyStep{}
	f.costs, f.evidence = newFrameCosts(f.steps, rate, f.contended), budget.EvidenceOf(f.res, budget.Tick)
	f.reproduced, f.recurringGC = f.evidence.Reproduced(), f.collectsApartFrom(nil)
	for _, tick := range ticks {
		for step := range f.steps.All(tick) {
			for k := range step.tracks() {
				f.weights[k] += 1 / float64(len(ticks))
			}
		}
	}
	f.curve = shape.NewCurve(weighted(f.costs.level, f.weights), rate)
	f.tickPeaks = shape.NewPeaks(weighted(f.costs.cost, f.weights))
	for k := range tracks {
		f.peaks[k] = shape.NewPeaks(f.costs.cost[k])
	}
	f.places = f.heavyPlaces(ticks)
}

// Incidents explains every tick over budget, worst first, the machine's last.
// The causes are what timings alone can show.
func (f *Finder) Incidents() []*Case {
	if f.res.TicksOverBudget == 0 {
		return nil
	}
	var over []int
	for tick, t := range f.res.Series {
		if t.Total > f.budget {
			over = append(over, tick)
		}
	}
	f.study(over)
	s := f.sort(over)
	rises := f.rises(&s)
	restores := f.takeRestores(&s.level)
	f.findUnclearSpikes(&s)
	if f.recurringGC && f.fitsBetweenCollections() {
		// One long collection slows so many ticks that they look like the usual ones.
		s.collected = append(s.collected, take(&s.level, f.collecting)...)
	}
	var cases []*Case
	for _, e := range f.events(rises, s.heavy) {
		if c := f.caseOf(e); c.AfterRestore {
			restores = append(restores, c.Ticks...)
		} else {
			cases = append(cases, c)
		}
	}
	if len(restores) > 0 {
		cases = f.gatherRestores(cases, restores)
	}
	for _, c := range cases {
		c.Ticks = append(c.Ticks, take(&s.level, func(tick int) bool { return f.inPhase(tick, c) })...)
	}
	if len(s.level) > 0 && !f.contended && slices.ContainsFunc(s.level, f.confirmed) {
		s.level = append(s.level, take(&s.rest, func(tick int) bool { return f.floor[tick] >= share(f.budget, onBudget) })...)
	}
	if len(s.level) > 0 {
		cases = append(cases, f.sustained(s.level))
	}
	for _, c := range take(&cases, f.doubtful) {
		if c.Suspect = f.contended && f.floor[c.Tick] > f.budget && max(c.Excess, f.expectedTime(c.Tick)) > f.budget; c.Suspect {
			cases = append(cases, c)
		} else {
			s.rest = append(s.rest, c.Ticks...)
		}
	}
	for _, c := range cases {
		c.Ticks = append(c.Ticks, take(&s.rest, func(tick int) bool { return f.passesThrough(tick, c) })...)
	}
	if f.recurringGC {
		var unproven []int
		cases, unproven = f.gatherGC(cases, append(s.collected, take(&s.rest, f.collecting)...))
		s.rest = append(s.rest, unproven...)
	}
	for _, c := range cases {
		c.Ticks = append(c.Ticks, take(&s.rest, func(tick int) bool { return f.confirmed(tick) && f.onFlank(tick, c) })...)
	}
	if unexplained := take(&s.rest, f.confirmed); len(unexplained) > 0 {
		cases = append(cases, f.unknown(unexplained))
	}
	for _, c := range cases {
		f.finish(c)
		take(&s.rest, func(tick int) bool { _, found := slices.BinarySearch(c.Ticks, tick); return found })
	}
	slices.SortStableFunc(cases, ByWeight)
	if len(s.rest) > 0 {
		cases = append(cases, f.machine(s.rest))
	}
	return cases
}

// replayed reports whether enough runs reached a tick to confirm it.
func (f *Finder) replayed(tick int) bool {
	runs := 1
	for i := range f.res.Replays {
		if _, timed := f.res.Replays[i].At(tick); timed {
			runs++
		}
	}
	return runs >= budget.Quorum
}

// confirmed reports whether the replays show a slow tick to be the game's. One
// that too few of them reached counts, since they stop early only once the run is
// plainly over budget.
func (f *Finder) confirmed(tick int) bool {
	return f.reproduced[tick] > f.budget || !f.replayed(tick) || !f.contended && f.bestUnthrottled(tick) > f.budget
}

// bestUnthrottled is the least that a tick took in any run, less what a CPU quota added.
// A quota may run out in the same tick every time.
func (f *Finder) bestUnthrottled(tick int) int64 {
	best := f.res.Series[tick].Total - f.res.Series[tick].Throttled
	for _, r := range f.res.Replays {
		if t, timed := r.At(tick); timed {
			best = min(best, t.Total-t.Throttled)
		}
	}
	return best
}

// doubtful reports whether a case lacks the evidence to blame the game. If none of
// its ticks is confirmed, most replays must have been over around there too, on a
// quiet machine.
func (f *Finder) doubtful(c *Case) bool {
	if slices.ContainsFunc(c.Ticks, f.confirmed) {
		return false
	}
	if c.Repeats() && f.recurringGC && slices.ContainsFunc(c.Ticks, f.collecting) {
		return false
	}
	from, to, over := max(0, slices.Min(c.Ticks)-f.costs.near), slices.Max(c.Ticks)+f.costs.near, 0
	for _, r := range f.res.Replays {
		for tick := from; tick < to; tick++ {
			if t, _ := r.At(tick); t.Total-t.RunQueue > f.budget {
				over++
				break
			}
		}
	}
	return f.contended || 2*over <= len(f.res.Replays)
}

// passesThrough reports whether a tick has one of a case's heavy frames. Those of a
// long rise do not count, since they would claim any hiccup in it.
func (f *Finder) passesThrough(tick int, c *Case) bool {
	if c.Frame == nil || !c.Repeats() {
		return false
	}
	long := c.LastFrame != nil && *c.LastFrame-*c.Frame > f.costs.near
	return len(f.steps.where(tick, func(s Step) bool {
		return sameKind(s.Phase, c.Heavy[0].Phase) && holdsFrame(c.Incident, s.Frame) && (!long || s.Frame == c.Heavy[0].Frame)
	})) > 0
}

// onFlank reports whether a case's rise, or the tail of it, has brought a tick so near
// the budget that delays take it over: with those alone it would fit.
func (f *Finder) onFlank(tick int, c *Case) bool {
	if c.LastFrame == nil || tick < c.From || tick > c.To+f.res.Settings.Rollback+f.costs.near {
		return false
	}
	delay := f.evidence.Best(tick) - f.floor[tick]
	return c.Rest+delay <= f.budget
}

// inPhase reports whether a tick is where a recurring rise is due. One that ramps from
// the first frame, or that noise hid, was not found by itself.
func (f *Finder) inPhase(tick int, c *Case) bool {
	if c.Period == 0 || c.To-c.From < shape.Lasting {
		return false
	}
	since := (f.costliestFrame(tick) - c.From) % c.Period
	return (since+c.Period)%c.Period <= c.To-c.From
}

func (f *Finder) collecting(tick int) bool { return f.res.Series[tick].GC }
