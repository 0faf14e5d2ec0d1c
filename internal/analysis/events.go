package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis/shape"
)

const (
	// A spike within edgeFrames of a rise's first frame is the head of it.
	edgeFrames = 2
	// A peak counts towards a period if it is peakScatters standard deviations high.
	// That is less than a spike needs, since the period says where to look.
	peakScatters = 3
	// A peak of some width is the whole of a spike if it has wholeShare of its excess.
	wholeShare = 0.4
)

// event is one change in the cost of frames: a spike, a rise, or a rise with
// spikes at its head.
type event struct {
	first, last int
	rise        *rise
	heavy       []heavyStep
	ticks       []int // that the rise made slow with no spike

	recurrence *shape.Recurrence
	returns    []*event // of a recurring one, the others that made ticks slow
}

func byFirst(a, b *event) int { return cmp.Compare(a.first, b.first) }

func (e *event) absorb(other *event) {
	e.first, e.last = min(e.first, other.first), max(e.last, other.last)
	e.heavy, e.ticks = append(e.heavy, other.heavy...), append(e.ticks, other.ticks...)
	e.rise = cmp.Or(e.rise, other.rise)
}

// size is the most that an event adds to a tick, by one step or by its level.
func (f *Finder) size(e *event) (size int64) {
	if len(e.heavy) > 0 {
		size = slices.MaxFunc(e.heavy, byExcess).excess
	}
	if e.rise != nil {
		size = max(size, share(e.rise.Height(), min(1, float64(e.last-e.first+1)/max(1, f.weights[passTrack]))))
	}
	return size
}

// events makes one event of each cause, out of rises and heavy steps.
func (f *Finder) events(rises []*event, heavy []heavyStep) []*event {
	spikes := spikesOf(heavy)
	recurring := f.gatherReturns(&spikes, f.spikeRecurrence)
	spikes = slices.DeleteFunc(spikes, func(spike *event) bool {
		return joinCoincidence(spike, recurring) || f.joinReturn(spike, recurring) || f.joinRise(spike, &rises)
	})
	slices.SortFunc(rises, byFirst)
	rises = slices.DeleteFunc(rises, func(e *event) bool { return f.joinReturn(e, recurring) })
	bursts := f.gatherReturns(&rises, f.riseRecurrence)
	// The end of the run can cut a burst down to a spike.
	spikes = slices.DeleteFunc(spikes, func(spike *event) bool { return f.joinReturn(spike, bursts) })
	return slices.Concat(recurring, bursts, spikes, f.joinNeighbours(rises))
}

// spikesOf sorts heavy steps by the frame that they come from.
func spikesOf(heavy []heavyStep) []*event {
	byFrame := map[int]*event{}
	for _, h := range heavy {
		frame := h.origin()
		if byFrame[frame] == nil {
			byFrame[frame] = &event{first: frame, last: frame}
		}
		byFrame[frame].heavy = append(byFrame[frame].heavy, h)
	}
	return slices.SortedFunc(maps.Values(byFrame), byFirst)
}

// gatherReturns takes the events that recur out of a list in order of frames. It
// returns the first of each series, holding the others.
func (f *Finder) gatherReturns(events *[]*event, find func(*event) *shape.Recurrence) (recurring []*event) {
	take(events, func(e *event) bool {
		for _, first := range recurring {
			if f.isReturn(e, first) {
				first.returns = append(first.returns, e)
				return true
			}
		}
		if e.recurrence = find(e); e.recurrence != nil {
			recurring = append(recurring, e)
		}
		return e.recurrence != nil
	})
	return recurring
}

func (f *Finder) isReturn(e, first *event) bool {
	r := first.recurrence
	if e.rise != nil {
		slack := max(edgeFrames, r.Width/4) // where a ramp begins is not exact
		i, _ := slices.BinarySearch(r.Starts, e.first-slack)
		return i < len(r.Starts) && r.Starts[i] <= e.first+slack
	}
	// Noise can hide a few peaks, so one of the same size need only be on the beat.
	_, listed := slices.BinarySearch(r.Starts, e.first)
	alike := f.size(e) <= share(f.size(first), shape.Alike) && f.size(first) <= share(f.size(e), shape.Alike)
	return (listed || alike && (e.first-first.first)%r.Period == 0) &&
		trackOf(slices.MaxFunc(e.heavy, byExcess).Step) == trackOf(slices.MaxFunc(first.heavy, byExcess).Step)
}

func (f *Finder) spikeRecurrence(e *event) *shape.Recurrence {
	peak := slices.MaxFunc(e.heavy, byExcess)
	k := peak.track()
	for width := 1; width < shape.Lasting; width++ {
		if f.peaks[k].Height(e.first, width) >= share(peak.excess, wholeShare) {
			return f.peaks[k].Recurring(e.first, width, peakScatters*f.costs.scatter(k, e.first))
		}
	}
	return nil
}

func (f *Finder) riseRecurrence(e *event) *shape.Recurrence {
	return f.tickPeaks.Recurring(e.first, e.last-e.first+1, share(e.rise.Height(), wholeShare/2))
}

// joinCoincidence adds a spike to a series if it is where that meets another.
func joinCoincidence(spike *event, recurring []*event) bool {
	meeting := slices.DeleteFunc(slices.Clone(recurring), func(first *event) bool { return (spike.first-first.first)%first.recurrence.Period != 0 })
	if len(meeting) > 1 {
		meeting[0].returns = append(meeting[0].returns, spike)
	}
	return len(meeting) > 1
}

// joinReturn adds an event to a recurring spike that it follows at once, as its
// second frame or its aftermath.
func (f *Finder) joinReturn(e *event, recurring []*event) bool {
	for _, first := range recurring {
		r := first.recurrence
		i, _ := slices.BinarySearch(r.Starts, e.first-r.Width)
		if i == len(r.Starts) || r.Starts[i] > e.first+1 || e.last-e.first >= r.Period {
			continue
		}
		owner := first
		if j := slices.IndexFunc(first.returns, func(again *event) bool { return again.first == r.Starts[i] }); j >= 0 {
			owner = first.returns[j]
		}
		// The spike's own frame can be in another series too.
		if e.rise == nil && (first.rise == nil && e.first <= r.Starts[i] || f.size(e) > share(f.size(owner), shape.Alike)) {
			continue
		}
		if owner.first == r.Starts[i] {
			owner.absorb(e)
		} else {
			first.returns = append(first.returns, e)
		}
		return true
	}
	return false
}

// joinRise adds a spike to the rise that it is the head of, or to a young one that
// adds more than it does. The rise need not be over budget by itself.
func (f *Finder) joinRise(spike *event, rises *[]*event) bool {
	frame := spike.first
	belongs := func(r *rise) bool {
		head := r.First-edgeFrames <= frame && frame <= r.First+edgeFrames
		return head || r.Holds(frame) && frame < r.First+2*f.costs.near && f.size(spike) < f.curve.Values[frame]-r.Base
	}
	i := slices.IndexFunc(*rises, func(e *event) bool { return belongs(e.rise) })
	if i < 0 {
		r, found := f.riseAt(min(frame+edgeFrames, f.costs.frames-1))
		if !found || !belongs(&r) {
			return false
		}
		i, *rises = len(*rises), append(*rises, &event{first: r.First, last: r.Last, rise: &r})
	}
	(*rises)[i].absorb(spike)
	return true
}

// joinNeighbours makes one rise of those that follow one another with no calm
// play between. They are in order of frames.
func (f *Finder) joinNeighbours(rises []*event) (joined []*event) {
	for _, e := range rises {
		if n := len(joined); n > 0 && e.first <= joined[n-1].last+f.curve.Block && (e.first > joined[n-1].last || e.first < joined[n-1].first+f.costs.near) {
			joined[n-1].absorb(e)
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}
