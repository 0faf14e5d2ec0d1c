package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

// A trial that is still taking a variable to new extremes at its end is pressed on: played again
// from there, for twice as long, and so on. That climbs a pile-up in a few strides.
const (
	// It goes on for freeFrames, and after that only while one stride in lives makes a pass costlier
	// by costGain, and nearRecord of the costliest at least.
	freeFrames, lives    = 500, 3
	costGain, nearRecord = 1.08, 0.7
	// A pass must also take overUsual times the usual, which is more than a shared core explains.
	overUsual = 2
	// No stride is to take longer than longestStride.
	longestStride = 250 * time.Millisecond
	// They get pressShare of the time, or up to costlyShare if they raise the cost, and mostPressing wait for it.
	pressShare, costlyShare, mostPressing = 0.06, 0.6, 4
)

// pressing is a trial to go on with.
type pressing struct {
	from    *node
	pattern []byte
	frames  int // of its last stride
	total   int
	// lives is how many more strides may fail to raise the cost. It is 0 until one has.
	lives int
	// end names the snapshot that its stride is to end in.
	end explore.Snapshot
}

// pressOn has a trial gone on with, if that is worth it.
func (s *Search) pressOn(by *searcher, e errand, t *explore.Trial, end *node) {
	p := pressing{from: end, pattern: e.trials[0], frames: len(t.Passes), total: len(t.Passes)}
	if last := e.pressing; last != nil {
		p.pattern, p.total, p.lives = last.pattern, last.total+p.frames, max(0, last.lives-1)
		if !t.Cut {
			end.name, by.kept[last.end] = last.end, s.memory.keeps
		}
	}
	if end.pace > max(costGain*e.from.pace, overUsual*s.usualPass.usual) && end.pace > nearRecord*s.usualPass.bar {
		p.lives = lives
	}
	if t.Cut || !s.usable(end) || p.lives == 0 && (p.total > freeFrames || !s.memory.keeps) {
		return
	}
	by.pressed = append(by.pressed, p)
	slices.SortStableFunc(by.pressed, func(a, b pressing) int { return cmp.Compare(a.rank(), b.rank()) })
	by.pressed = by.pressed[max(0, len(by.pressed)-mostPressing):]
}

// rank puts the costliest first, and then the longest.
func (p pressing) rank() float32 {
	if p.lives > 0 {
		return freeFrames + p.from.pace
	}
	return float32(p.total)
}

func (s *Search) pressingErrand(by *searcher) errand {
	p := by.pressed[len(by.pressed)-1]
	by.pressed = by.pressed[:len(by.pressed)-1]
	s.named++
	p.end = s.named
	affordable := int(float64(longestStride) / float64(max(p.from.pace, leastCost)))
	frames := min(2*p.frames, max(affordable, len(p.pattern)/s.width), s.o.Longest-p.from.frames)
	return s.timed(errand{from: p.from, trials: [][]byte{s.hands.again(p.from, p.pattern, frames)}, moves: []move{movePress}, pressing: &p})
}
