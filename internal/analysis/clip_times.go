package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// A player's tick with under leastExcessShare of it beyond the usual is slow for its
// usual work, such as a deep rollback's.
const leastExcessShare = 0.25

// SlowTick is the tick that a player's clip was written for, by the player's times.
type SlowTick struct {
	Time, Usual int64
	Passes      int
	Shape       result.ExcessShape
	// Heavy are the frames of the passes that stand out, the slowest first.
	Heavy []int

	// excess is what stands out or, under ShapeUsual, the time of all the passes.
	excess    int64
	usualPass int64 // 0 if no earlier tick has a pass
	threshold int64
	// first and last are the ticks of a run that hold its passes.
	first, last int
}

// Holds reports whether a tick of a run has some of the slow tick's passes.
func (s *SlowTick) Holds(tick int) bool { return s.first <= tick && tick <= s.last }

// Ticks is the length of a run that gets through the slow tick.
func (s *SlowTick) Ticks() int { return s.last + 1 }

// passRole is what a pass takes in beside its frame: a restore, or rendering.
type passRole struct{ afterRestore, isNew bool }

// clipPass is a pass of a clip, and the tick of a run that it falls in. That is the
// tick of the next new frame.
type clipPass struct {
	passRole
	tick int
}

func clipPasses(r *replay.Recording) []clipPass {
	passes, tick := make([]clipPass, len(r.Passes)), 0
	for i, p := range r.Passes {
		passes[i] = clipPass{passRole{i > 0 && p.Frame <= r.Passes[i-1].Frame, p.Frame == tick}, tick}
		tick = max(tick, p.Frame+1)
	}
	return passes
}

// outsidePasses is the time of a tick after its last pass.
func outsidePasses(c *replay.Clip, t replay.Tick) int64 {
	rest := t.Time
	for _, time := range c.PassTimes[t.From:t.To] {
		rest -= time
	}
	return int64(max(0, rest))
}

// ClipTimes gives the player's time for each of a run's first ticks, or 0. A run has
// one new frame in every tick, so a player's tick with several is shared out by its
// passes, and one with none counts in the next.
func ClipTimes(r *replay.Recording, ticks int) []int64 {
	passes, times := clipPasses(r), make([]int64, r.Frames()+1)
	for _, t := range r.Clip.Ticks {
		for i := t.From; i < t.To; i++ {
			times[passes[i].tick] += int64(r.Clip.PassTimes[i])
		}
		times[passes[t.To-1].tick] += outsidePasses(r.Clip, t)
	}
	for _, t := range r.Clip.Ticks {
		if t.Cut {
			clear(times[passes[t.From].tick : passes[t.To-1].tick+1])
		}
	}
	return times[:min(ticks, len(times))]
}

// SlowTickOf reads a clip's last tick against those before it. It is nil for any
// recording but a slow clip.
func SlowTickOf(r *replay.Recording) *SlowTick {
	if r == nil || r.Clip == nil || r.Clip.Reason != replay.Slow || len(r.Clip.Ticks) == 0 {
		return nil
	}
	clip, passes := r.Clip, clipPasses(r)
	earlier, slow := clip.Ticks[:len(clip.Ticks)-1], clip.Ticks[len(clip.Ticks)-1]
	var all, outside []int64
	byRole := map[passRole][]int64{}
	for i, time := range clip.PassTimes[:slow.From] {
		all, byRole[passes[i].passRole] = append(all, int64(time)), append(byRole[passes[i].passRole], int64(time))
	}
	for _, t := range earlier {
		if !t.Cut {
			outside = append(outside, outsidePasses(clip, t))
		}
	}
	s := &SlowTick{
		Time: int64(slow.Time), Usual: medianOr(outside, 0), Passes: slow.To - slow.From, usualPass: medianOr(all, 0), threshold: int64(clip.Threshold),
		first: passes[slow.From].tick, last: min(passes[slow.To-1].tick, r.Frames()-1),
	}
	excesses, after := make([]int64, s.Passes), outsidePasses(clip, slow)
	afterExcess := max(0, after-s.Usual)
	for i := range excesses {
		usual := medianOr(byRole[passes[slow.From+i].passRole], s.usualPass)
		s.Usual, excesses[i] = s.Usual+usual, max(0, int64(clip.PassTimes[slow.From+i])-usual)
	}
	switch excess := s.Time - s.Usual; {
	case excess < share(s.Time, leastExcessShare) && 2*after > s.Time:
		s.Shape, s.excess = result.ShapeOutside, after
	case excess < share(s.Time, leastExcessShare):
		s.Shape, s.excess = result.ShapeUsual, s.Time-after
	case 2*afterExcess > excess:
		s.Shape, s.excess = result.ShapeOutside, afterExcess
	default:
		s.findHeavy(r.Passes[slow.From:slow.To], excesses)
	}
	return s
}

// findHeavy notes the passes that have a fair part of the largest excess.
func (s *SlowTick) findHeavy(passes []replay.Pass, excesses []int64) {
	most := slices.Max(excesses)
	for i, excess := range excesses {
		if excess < share(most, lesserShare) {
			continue
		}
		at := len(s.Heavy)
		if excess == most {
			at = 0
		}
		s.Heavy, s.excess = slices.Insert(s.Heavy, at, passes[i].Frame), s.excess+excess
	}
	switch len(s.Heavy) {
	case 1:
		s.Shape = result.ShapeOnePass
	case len(passes):
		s.Shape = result.ShapeAllPasses
	default:
		s.Shape = result.ShapeSomePasses
	}
}

func medianOr(values []int64, none int64) int64 {
	if len(values) == 0 {
		return none
	}
	return shape.Median(values)
}
