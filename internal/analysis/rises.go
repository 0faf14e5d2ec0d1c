package analysis

import (
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/result"
)

// A rise must add a share of the cost at its top. It is more where the play before
// it sat on the budget, or was over, since then the rise is not all that is wrong.
const (
	leastRise, leastRiseOnBudget, leastRiseOverBudget = 0.1, 0.2, 1.0 / 3
	// A machine's speed wanders, and so does a game's load, so a rise with no
	// sharp edge must add more.
	leastGradualRise = 0.25
)

const (
	// An edge is sharp if sharpShare of the rise is there by the second frame, and
	// that is sharpScatters standard deviations.
	sharpShare, sharpScatters = 0.25, 4
	// showsShare of a rise must show within single ticks, or else in every run.
	showsShare = 0.5
	// A ramp has play before it if that is 1/preludeDivisor of its length. Otherwise
	// the game has been growing all along.
	preludeDivisor = 5
	// The search is made again in a frame that costs retryGrowth times the last one tried.
	retryGrowth = 1.1
	// The collector made a rise if it was at work in collectingShare of its slow ticks.
	collectingShare = 0.9
)

// rise is a rise that has been checked against the ticks.
type rise struct {
	shape.Rise
	// sharp says that it has a sharp edge, which ticks that straddle it show. A
	// machine or a collector slows all of a tick's passes alike, so it is neither.
	sharp bool
}

// rises finds the rises that made ticks slow, and moves those ticks into them.
func (f *Finder) rises(s *sorting) (events []*event) {
	tried := -f.curve.Block
	for _, tick := range s.level {
		frame := f.costliestFrame(tick)
		if tried >= 0 && frame < tried+f.curve.Block && f.curve.Values[frame] <= share(f.curve.Values[tried], retryGrowth) {
			continue
		}
		tried = frame
		r, found := f.riseAt(frame)
		if !found {
			continue
		}
		// Within a rise, only a sharp edge well after its own begins another.
		if outer := holding(events, frame); outer == nil || r.sharp && r.First >= outer.first+f.costs.near {
			f.followTail(&r)
			events = append(events, &event{first: r.First, last: r.Last, rise: &r})
		}
	}
	take(&s.level, func(tick int) bool {
		e := holding(events, f.costliestFrame(tick))
		if e != nil {
			e.ticks = append(e.ticks, tick)
		}
		return e != nil
	})
	events = slices.DeleteFunc(events, func(e *event) bool { return len(e.ticks) == 0 }) // a later one has them
	collected := take(&events, f.madeByCollector)
	// A rise that allocates keeps the collector at work too, and only a loop can tell.
	slices.SortStableFunc(collected, func(a, b *event) int { return len(b.ticks) - len(a.ticks) })
	if f.Loops && len(collected) > 0 {
		events, collected = append(events, collected[0]), collected[1:]
	}
	for _, e := range collected {
		s.collected = append(s.collected, e.ticks...)
	}
	return events
}

// followTail lets a rise go on for as long as its tail is near the budget, however
// little of the rise that is. It may dip for a moment.
func (f *Finder) followTail(r *rise) {
	least := max(share(f.budget, explaining), r.Base+share(r.Base, leastGradualRise))
	for next := r.Last + 1; next < f.costs.frames && next <= r.Last+f.curve.Block/2; next++ {
		if f.curve.Values[next] >= least {
			r.Last = next
		}
	}
}

// holding returns the rise that holds a frame and began last, or nil.
func holding(events []*event, frame int) (latest *event) {
	for _, e := range events {
		if e.rise != nil && e.rise.Holds(frame) && (latest == nil || e.first > latest.first) {
			latest = e
		}
	}
	return latest
}

func (f *Finder) costliestFrame(tick int) int {
	frame := -1
	for step := range f.steps.All(tick) {
		if isPass(step.Phase) && (frame < 0 || f.curve.Values[step.Frame] > f.curve.Values[frame]) {
			frame = step.Frame
		}
	}
	return max(0, frame)
}

func (f *Finder) matters(base, top int64) bool {
	least := leastRise
	if base > f.budget {
		least = leastRiseOverBudget
	} else if base >= share(f.budget, onBudget) {
		least = leastRiseOnBudget
	}
	return top > base && top-base >= share(top, least)
}

// riseAt returns the rise that brought a frame to its cost, if the evidence
// bears it out.
func (f *Finder) riseAt(frame int) (rise, bool) {
	found, ok := f.curve.RiseAt(frame, f.matters)
	if !ok || found.First <= f.res.Settings.Rollback {
		found, ok = f.curve.Opening(frame, f.matters)
		return rise{found, false}, ok && found.Base < share(f.budget, onBudget) && found.Height() >= share(found.Top, leastGradualRise)
	}
	r, values := rise{Rise: found}, f.curve.Values
	edge := values[min(r.First+1, len(values)-1)] - values[r.First-1]
	steep := edge >= max(share(values[frame]-r.Base, sharpShare), sharpScatters*f.tickScatter(r.First-f.costs.near))
	r.sharp = steep && f.showsWithinTicks(r.First)
	// Replays of a game that is always over stop early. One quiet run can show an edge,
	// but whatever follows that may be the machine's.
	if !f.replayed(frame) {
		return r, r.sharp && !f.contended && f.matters(r.Base, r.Base+edge)
	}
	if r.sharp {
		return r, true
	}
	hasPrelude := steep || r.First >= max(f.costs.near, frame/preludeDivisor)
	return r, hasPrelude && values[frame]-r.Base >= share(values[frame], leastGradualRise) && f.showsInEveryRun(r.Rise, frame)
}

// tickScatter is how much the curve varies from frame to frame around one.
func (f *Finder) tickScatter(frame int) int64 {
	var sum float64
	for k := range afterRestoreTrack { // that one's level is smooth
		sum = math.Hypot(sum, f.weights[k]*float64(f.costs.scatter(k, max(0, frame))))
	}
	return int64(sum)
}

// showsWithinTicks reports whether, in the ticks that have frames on both sides of
// an edge, the later ones took as much longer as their levels say.
func (f *Finder) showsWithinTicks(edge int) bool {
	var shown, expected float64
	for tick := edge; tick < min(edge+f.res.Settings.Rollback+1, len(f.floor)); tick++ {
		for _, k := range []track{passTrack, saveTrack} {
			var n, level, residue [2]float64 // before the edge, and from it on
			for step := range f.steps.All(tick) {
				if side := min(max(step.origin()-edge+1, 0), 1); trackOf(step) == k {
					n[side]++
					level[side] += float64(f.costs.level[k][step.origin()])
					residue[side] += float64(step.Time - f.costs.usual(step))
				}
			}
			if n[0] > 0 && n[1] > 0 {
				step := level[1]/n[1] - level[0]/n[0]
				expected, shown = expected+step, shown+step+residue[1]/n[1]-residue[0]/n[0]
			}
		}
	}
	// Where the edge is in another track, such as the rendered pass, no tick has both sides.
	height := float64(f.curve.Values[min(edge+1, len(f.curve.Values)-1)] - f.curve.Values[edge-1])
	return expected >= showsShare*height && shown >= showsShare*expected
}

// showsInEveryRun reports whether each run's own ticks rose up to a frame. The best
// times alone rise wherever one lucky run stops being lucky.
func (f *Finder) showsInEveryRun(r shape.Rise, frame int) bool {
	runs := [][]result.Tick{f.res.Series}
	for _, replay := range f.res.Replays {
		runs = append(runs, replay.Series)
	}
	// A tick is measured against its own best time, as depths may differ.
	slowness := func(series []result.Tick, from, to int) float64 {
		var ratios []int64
		const unit = 1000
		for tick := from; tick < min(to, len(series)); tick++ {
			ratios = append(ratios, unit*(series[tick].Total-series[tick].RunQueue)/max(1, f.floor[tick]))
		}
		return float64(shape.Median(ratios)) / unit
	}
	top := f.curve.Values[frame]
	for _, series := range runs {
		before, after := slowness(series, r.CalmFrom, r.CalmTo), slowness(series, frame, frame+f.curve.Block)
		if before > 0 && after > 0 && after*float64(top)/(before*float64(max(1, r.Base)))-1 < showsShare*min(1, float64(top-r.Base)/float64(max(1, r.Base))) {
			return false
		}
	}
	return true
}

// madeByCollector reports whether a rise is a long collection that comes in the
// same place in every run.
func (f *Finder) madeByCollector(e *event) bool {
	ticks := slices.Clone(e.ticks)
	return f.recurringGC && !e.rise.sharp && float64(len(take(&ticks, f.collecting))) >= collectingShare*float64(len(e.ticks))
}
