package shape

import (
	"math"
	"slices"
)

const (
	// Alike is the most that a peak can be times the one that it is the return of.
	Alike = 1.8
	// Peaks may so grow or shrink, but not below fadeShare of the first one found.
	fadeShare = 0.2
	// A period needs leastPeaks that go on from the start of the run to its end. It
	// needs one more for each end that it falls short of, since chance has more
	// ways to make it.
	leastPeaks = 3
	// Another change of cost can hide a peak: one for every so many that show.
	peaksPerMiss = 5
	// chanceLimit is the most that the odds may be of finding such a period among
	// peaks that fall at random.
	chanceLimit = 0.01
)

// Recurrence is a peak that comes back.
type Recurrence struct {
	Period int
	Width  int   // in frames
	Starts []int // of the peaks that show, in order
}

// Peaks finds recurring peaks in a cost.
type Peaks struct {
	values []int64
	sums   []int64 // of the values before each
}

// NewPeaks takes a cost by frame, spikes included.
func NewPeaks(values []int64) *Peaks {
	p := &Peaks{values: values, sums: make([]int64, len(values)+1)}
	for i, v := range values {
		p.sums[i+1] = p.sums[i] + v
	}
	return p
}

// Height is how far so many frames stand, on average, above both neighbours.
func (p *Peaks) Height(start, width int) int64 {
	end := min(start+width, len(p.values))
	mean := (p.sums[end] - p.sums[start]) / int64(end-start)
	switch {
	case start > 0 && end < len(p.values):
		return mean - max(p.values[start-1], p.values[end])
	case start > 0:
		return mean - p.values[start-1]
	case end < len(p.values):
		return mean - p.values[end]
	}
	return 0
}

// Recurring returns the period that best accounts for one peak, or nil. Peaks
// lower than least do not count.
func (p *Peaks) Recurring(start, width int, least int64) (best *Recurrence) {
	height := p.Height(start, width)
	if height < max(least, 1) {
		return nil
	}
	least = max(least, share(height, fadeShare))
	var most int64
	var misses int
	for period := width + 1; (leastPeaks-1)*period < len(p.values); period++ {
		before, after := p.walk(start, -period, width, least), p.walk(start, period, width, least)
		peaks, need := len(before.starts)+1+len(after.starts), leastPeaks+before.short+after.short
		if sum := before.sum + after.sum; peaks >= need && (before.misses+after.misses)*peaksPerMiss <= peaks && sum > most {
			slices.Reverse(before.starts)
			best, most = &Recurrence{period, width, slices.Concat(before.starts, []int{start}, after.starts)}, sum
			misses = before.misses + after.misses
		}
	}
	if best == nil || p.odds(best, misses, max(least, share(height, 1/Alike))) > chanceLimit {
		return nil
	}
	return best
}

// odds estimates how likely a recurrence is by chance, from how many other places
// have a peak of some height.
func (p *Peaks) odds(r *Recurrence, misses int, height int64) float64 {
	others := -len(r.Starts)
	for at := range p.values {
		if p.Height(at, r.Width) >= height {
			others++
		}
	}
	frames, peaks := float64(len(p.values)), float64(len(r.Starts))
	periods := frames / (peaks - 1) // that have room for as many
	return periods * math.Pow(peaks, float64(misses)) * math.Pow(float64(max(0, others))/frames, peaks-1)
}

// trail is the peaks on one side of another.
type trail struct {
	starts []int
	sum    int64 // of their heights
	misses int   // between them
	short  int   // 1 if they stop before the run does
}

// walk follows a peak in even strides, until it is missing twice in a row.
func (p *Peaks) walk(start, stride, width int, least int64) (t trail) {
	last := p.Height(start, width)
	for at := start + stride; at >= 0 && at < len(p.values); at += stride {
		height := p.Height(at, width)
		switch {
		case height > share(last, Alike): // it is there, but under something else
		case height >= least && last <= share(height, Alike):
			t.starts, t.sum, last = append(t.starts, at), t.sum+height, height
			t.misses, t.short = t.misses+t.short, 0
		case t.short > 0:
			return t
		case at > 0: // work that is due every so many frames often skips frame 0
			t.short = 1
		}
	}
	return t
}
