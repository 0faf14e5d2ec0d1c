package shape

import (
	"math"
	"slices"
)

const (
	// A rise is followed back in blocks of blockSeconds, and of leastBlock frames at
	// least so that a block has a median, for up to horizonSeconds.
	blockSeconds, leastBlock, horizonSeconds = 0.125, 4, 120
	// Play is calm, and so the foot of a rise, if the cost was no lower before it
	// by calmShare of the rise. That must hold for calmBlocks, and for half as long
	// as the rise has taken, or a slow ramp would look calm at every point.
	calmShare, calmBlocks = 0.15, 2
	// footBlocks is how much calm play a rise is measured against.
	footBlocks = 4
	// A frame is above the foot if it is by clearDeviations of the foot's noise, and
	// by clearShare of the rise.
	clearDeviations, clearShare = 4, 0.03
	// To lead into a rise, a frame must also add leadShare of the foot's cost, and of
	// what the next frame adds. So chance does not move a sharp edge.
	leadShare = 0.2
	// A ramp has not begun while it adds under stirShare, which any game wanders by.
	// A frame somewhat after the cause misleads less than one before it.
	stirShare = 0.07
	// A rise has ended once less than endShare of it is left for half a block.
	endShare = 0.2
	// A jump fits any ramp somewhat better than the ramp does, at a later frame, so
	// it is believed only if it leaves no more than jumpError of the error.
	jumpError = 0.75
)

// Rise is a stretch of frames that cost more than the play just before them. It
// may jump, ramp, last or decay.
type Rise struct {
	First, Last int
	// The frames from CalmFrom up to CalmTo are the play that it is measured against.
	CalmFrom, CalmTo int
	// Base is the cost of that play, and Top the most that the rise reaches.
	Base, Top int64
}

// Height is what the rise adds at its top.
func (r Rise) Height() int64 { return r.Top - r.Base }

// Holds reports whether a frame is in the rise.
func (r Rise) Holds(frame int) bool { return r.First <= frame && frame <= r.Last }

// Curve is a cost without its spikes, as [Level] leaves it.
type Curve struct {
	Values []int64
	// Block is the number of frames over which noise is taken to even out.
	Block   int
	medians []int64 // by block
	horizon int     // in blocks
}

// NewCurve takes a cost by frame, at so many frames a second.
func NewCurve(values []int64, rate float64) *Curve {
	c := &Curve{Values: values, Block: max(leastBlock, int(math.Round(rate*blockSeconds)))}
	c.horizon = int(horizonSeconds * rate / float64(c.Block))
	for block := range slices.Chunk(values, c.Block) {
		c.medians = append(c.medians, Median(block))
	}
	return c
}

// RiseAt finds the latest rise that brought a frame to its cost. matters says
// whether one from base to top would be worth the name; a lesser one is passed over.
func (c *Curve) RiseAt(frame int, matters func(base, top int64) bool) (Rise, bool) {
	top := c.Values[frame]
	foot, found := c.footBefore(frame, matters)
	if !found {
		return Rise{}, false
	}
	place, ramps := onset(c.Values[foot : frame+1])
	r := Rise{First: foot + place, Top: top}
	base, noise := spread(c.Values[foot:r.First])
	// No ramp has quite the shape that was fitted. It has not begun while frames still
	// cost what they did, or no more than play had wandered to a little earlier.
	usual := base + max(noise, share(base, stirShare))
	if before := r.First - c.Block; before > foot {
		usual = max(usual, slices.Max(c.Values[max(foot, before-footBlocks*c.Block):before]))
	}
	for at, half := r.First, (r.First+frame)/2; ramps && at < half; at++ {
		if c.Values[at] <= usual {
			r.First = at + 1
		}
	}
	least := max(clearDeviations*noise, share(top-base, clearShare), share(base, leadShare))
	// A ramp that is fitted to a sharp edge begins before it, wherever play stirs a little.
	if i := slices.IndexFunc(c.Values[r.First:min(frame+1, r.First+c.Block)], func(v int64) bool { return v > base+share(base, leadShare) }); i > 0 {
		if edge := r.First + i; c.Values[edge] > base+least && c.Values[edge-1]-base < share(c.Values[edge]-base, leadShare) {
			r.First = edge
		}
	}
	for r.First > foot+1 && c.Values[r.First-1] > base+max(least, share(c.Values[r.First]-base, leadShare)) {
		r.First--
	}
	r.CalmFrom, r.CalmTo = max(foot, r.First-footBlocks*c.Block), r.First
	r.Base, noise = spread(c.Values[r.CalmFrom:r.CalmTo])
	if r.CalmTo-r.CalmFrom < Lasting || !matters(r.Base, top) || r.Height() <= clearDeviations*noise {
		return Rise{}, false
	}
	c.follow(&r, frame)
	return r, true
}

// Opening finds a rise that holds a frame, and comes too early to have play before
// it. It is measured against the first calm play after it, which must come in the
// first half of the run: any later, and the heavy play is the usual one.
func (c *Curve) Opening(frame int, matters func(base, top int64) bool) (Rise, bool) {
	top := c.Values[frame]
	for block := frame/c.Block + 1; block <= min(len(c.medians)/2, len(c.medians)-calmBlocks); block++ {
		base := c.medians[block]
		after := c.medians[block:min(len(c.medians), block+max(footBlocks, block/2))]
		if !matters(base, top) || slices.Min(after) < base-share(top-base, calmShare) {
			continue
		}
		r := Rise{CalmFrom: block * c.Block, CalmTo: min(len(c.Values), (block+footBlocks)*c.Block), Top: top}
		r.Base = Median(c.Values[r.CalmFrom:r.CalmTo])
		r.First = slices.IndexFunc(c.Values, func(v int64) bool { return v > r.Base+share(r.Height(), endShare) })
		if !matters(r.Base, top) || r.First >= calmBlocks*c.Block {
			break
		}
		c.follow(&r, frame)
		return r, r.Last < r.CalmTo
	}
	return Rise{}, false
}

// footBefore returns where the last calm play before a frame begins, of that which
// is far enough below it.
func (c *Curve) footBefore(frame int, matters func(base, top int64) bool) (foot int, found bool) {
	top, newest := c.Values[frame], frame/c.Block-1
	for block := newest; block >= max(0, newest-c.horizon); block-- {
		base := c.medians[block]
		if !matters(base, top) {
			continue
		}
		slack, span := share(top-base, calmShare), max(calmBlocks, (newest-block+1)/2)
		if slices.Min(c.medians[max(0, block-span):block+1]) < base-slack {
			continue
		}
		first := block
		for first > max(0, block-max(span, footBlocks)) && c.medians[first-1] <= base+slack {
			first--
		}
		return first * c.Block, true
	}
	return 0, false
}

// follow finds the end and the top of a rise, from one of its frames.
func (c *Curve) follow(r *Rise, frame int) {
	r.Last, r.Top = frame, slices.Max(c.Values[r.First:frame+1])
	for next := frame + 1; next < len(c.Values) && next <= r.Last+c.Block/2; next++ {
		if v := c.Values[next]; v > r.Base+share(r.Height(), endShare) {
			r.Last, r.Top = next, max(r.Top, v)
		}
	}
}

// onset returns where values that begin flat start to rise, and whether they ramp.
// It tries every place with three shapes by least squares: a straight ramp, one
// that steepens, and a jump to any straight line. There must be two values.
func onset(values []int64) (place int, ramps bool) {
	n := float64(len(values))
	var mean, total float64
	for _, v := range values {
		mean += float64(v) / n
	}
	// With h counting 1, 2, 3... from the place, y[k] sums the values times h to
	// the power k, and h[k] the powers alone. The values are taken from their mean.
	var y [3]float64
	var h [5]float64
	ramp, jump := fit{place: 1}, fit{place: 1}
	for place := len(values) - 1; place > 0; place-- {
		y[0] += float64(values[place]) - mean
		y[2] += 2*y[1] + y[0]
		y[1] += y[0]
		for k, power := 0, 1.0; k < len(h); k, power = k+1, power*(n-float64(place)) {
			h[k] += power
		}
		if y[0] <= 0 {
			continue // that would be a fall
		}
		ramp.try(place, y[1]*y[1]/(h[2]-h[1]*h[1]/n))
		ramp.try(place, y[2]*y[2]/(h[4]-h[2]*h[2]/n))
		explained := y[0]*y[0]/h[0] + y[0]*y[0]/(n-h[0])
		// A line would go through any two values.
		if tilt := y[1] - h[1]*y[0]/h[0]; h[0] > 2 {
			explained += tilt * tilt / (h[2] - h[1]*h[1]/h[0])
		}
		jump.try(place, explained)
	}
	for _, v := range values {
		total += (float64(v) - mean) * (float64(v) - mean)
	}
	if total-jump.explained <= jumpError*(total-ramp.explained) {
		return jump.place, false
	}
	return ramp.place, true
}

// fit is the best place so far for a shape, and the sum of squares that it explains.
type fit struct {
	place     int
	explained float64
}

func (f *fit) try(place int, explained float64) {
	if explained > f.explained {
		f.place, f.explained = place, explained
	}
}
