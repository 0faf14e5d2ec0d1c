package survey

import (
	"time"

	"github.com/rbbench/rbbench/result"
)

const (
	// mapSlices is how many slices a part's map has, if it has so many bytes.
	mapSlices = 64
	// A save that takes under plainCopy times a copy has no time to spend unevenly, and
	// one under shortestWatched is too quick to watch.
	plainCopy       = 1.2
	shortestWatched = 20 * time.Microsecond
)

// Part is what the survey found of one part.
type Part struct {
	Use
	Varies bool `json:"varies"`
	// Uneven says that the save is seen to spend longer on some bytes than on others, and
	// Unwatched that it is slower than a copy, and where could not be seen.
	Uneven    bool `json:"uneven"`
	Unwatched bool `json:"unwatched"`
	// Sample is the size of the snapshot that the trial and the shares are of.
	Sample    int              `json:"sample"`
	Stretches []Stretch        `json:"stretches"`
	Fields    []Use            `json:"fields"` // as in the request
	Map       []result.ByteUse `json:"map"`
	Trial     Trial            `json:"trial"`
}

// Use is how some bytes changed, and what they cost.
type Use struct {
	result.ByteUse
	// Rewritten is how many of them lie in a block that changes, in a mean frame.
	Rewritten int64 `json:"rewritten"`
	// Share is the share of the part's save that they take, and SpareShare that of the
	// spare ones among them.
	Share      float64 `json:"share"`
	SpareShare float64 `json:"spare_share"`
}

// Stretch is a run of constant bytes. One that Moves is the end of a part whose size varies.
type Stretch struct {
	result.Stretch
	Moves bool    `json:"moves"`
	Share float64 `json:"share"`
}

// spare marks the bytes of a part's largest snapshot that could be left out.
type spare struct {
	bitmap
	// The bytes from tail on are shift bytes earlier in the sample.
	tail, shift int
}

// describe sums up a census, for a sample of a size. It leaves the shares and the trial out.
func describe(c *census, fields []result.Stretch, sample int) (Part, spare) {
	changed := c.changed()
	p, left := Part{Varies: c.varies(), Sample: sample}, spare{newBitmap(c.largest), c.largest - c.movingTail(), c.largest - sample}
	// The tail is one stretch, however like an array it looks.
	head := changed.clone()
	head.set(left.tail, c.largest)
	for _, s := range findStretches(head) {
		p.Stretches = append(p.Stretches, Stretch{Stretch: s})
	}
	if n := c.movingTail(); n >= leastOf(c.largest) {
		p.Stretches = append(p.Stretches, Stretch{Stretch: result.Stretch{From: left.tail, Length: n}, Moves: true})
	}
	for _, s := range p.Stretches {
		left.add(s.Stretch)
	}
	for _, f := range fields {
		if f.End() <= min(c.smallest, left.tail) && changed.within(f) == 0 {
			left.add(f)
		}
	}
	use := func(s result.Stretch) (u Use, changes int64) {
		for from, to := range ranges(s, c.largest) {
			u.Bytes += int64(to - from)
			// A tail's counters tell of its moving, which deltas would pay for.
			changes, u.Rewritten = changes+c.changes(from, min(to, left.tail)), u.Rewritten+c.rewritten(from, to)
		}
		u.Constant, u.Spare = u.Bytes-changed.within(s), left.within(s)
		u.Changing, u.Rewritten = c.perFrame(changes), c.perFrame(u.Rewritten)
		return u, changes
	}
	for _, f := range fields {
		u, _ := use(f)
		p.Fields = append(p.Fields, u)
	}
	var all int64
	for i, n := 0, min(mapSlices, c.largest); i < n; i++ {
		from, to := int(int64(c.largest)*int64(i)/int64(n)), int(int64(c.largest)*int64(i+1)/int64(n))
		u, changes := use(result.Stretch{From: from, Length: to - from})
		p.Map, all = append(p.Map, u.ByteUse), all+changes
		p.Bytes, p.Constant, p.Spare = p.Bytes+u.Bytes, p.Constant+u.Constant, p.Spare+u.Spare
	}
	p.Changing, p.Rewritten = c.perFrame(all), c.perFrame(c.rewritten(0, c.largest))
	return p, left
}

func (s spare) inSample(offset int, moves bool) int {
	if moves {
		return offset - s.shift
	}
	return offset
}

// weigh fills in the shares of a part that has had its trial.
func (s spare) weigh(p *Part, fields []result.Stretch, in *standIn) {
	pace := evenPace(p.Sample)
	if own := p.Trial.Own; float64(own) > plainCopy*float64(p.Trial.Copy.Save) && own >= int64(shortestWatched) {
		var edges []int
		for _, stretch := range p.Stretches {
			edges = append(edges, s.inSample(stretch.From, stretch.Moves), s.inSample(stretch.End(), stretch.Moves))
		}
		if watched, ok := watchPace(in, edges, own); ok {
			pace, p.Uneven = watched, watched.uneven()
		} else {
			p.Unwatched = true
		}
	}
	share := func(from, to int) float64 {
		moves := from >= s.tail
		return pace.upTo(s.inSample(to, moves)) - pace.upTo(s.inSample(from, moves))
	}
	weigh := func(of result.Stretch) (all, spare float64) {
		for from, to := range ranges(of, s.size) {
			all += share(from, to)
			for first, end := range s.runs(from, to, true) {
				spare += share(first, end)
			}
		}
		return all, spare
	}
	for i, stretch := range p.Stretches {
		p.Stretches[i].Share, _ = weigh(stretch.Stretch)
	}
	for i, f := range fields {
		p.Fields[i].Share, p.Fields[i].SpareShare = weigh(f)
	}
	_, p.SpareShare = weigh(result.Stretch{Length: s.size})
	p.Share = 1
}
