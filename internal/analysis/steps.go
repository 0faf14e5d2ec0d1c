package analysis

import (
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
)

const (
	// A step's usual time is taken over usualReach ticks either way: far enough that
	// a burst of heavy frames is a minority, and near enough to follow a game that
	// grows. It is worked out once for every usualStretch ticks.
	usualReach, usualStretch = 120, 16
	// By sizingTick the ticks have their usual depth, so room is made for the rest.
	sizingTick = 100
	phaseBits  = 3
)

// Steps holds the time of every step of a run. Folding replays in leaves each
// step's best time, which is nearly free of the machine's noise: a step is
// short enough to have escaped it in one of the runs.
type Steps struct {
	ends  []int // by tick, where its steps end
	steps []packedStep
	// usual caches the median of each phase around a stretch of ticks.
	usual map[int][timing.Phases]int64
}

// packedStep keeps a long run small. Its time stops at about four seconds.
type packedStep struct {
	frameAndPhase uint32
	time          uint32
}

func (s packedStep) phase() timing.Phase { return timing.Phase(s.frameAndPhase % (1 << phaseBits)) }
func (s packedStep) frame() int          { return int(s.frameAndPhase >> phaseBits) }

func (s *Steps) add(t *timing.Tick, ticks int) {
	if len(s.ends) == sizingTick {
		s.steps = slices.Grow(s.steps, max(0, ticks-sizingTick)*len(t.Steps))
	}
	for i, step := range t.Steps {
		start, end := t.Bounds(i)
		s.steps = append(s.steps, packedStep{uint32(step.Frame)<<phaseBits | uint32(step.Phase), uint32(min(end-start, math.MaxUint32))})
	}
	s.ends = append(s.ends, len(s.steps))
}

func (s *Steps) of(tick int) []packedStep {
	if tick == 0 {
		return s.steps[:s.ends[0]]
	}
	return s.steps[s.ends[tick-1]:s.ends[tick]]
}

// Folded returns the steps with a replay of their first ticks taken in.
func (s *Steps) Folded(replay *Steps) *Steps {
	folded := &Steps{ends: s.ends, steps: slices.Clone(s.steps), usual: map[int][timing.Phases]int64{}}
	for i, step := range replay.steps[:min(len(replay.steps), len(s.steps))] {
		folded.steps[i].time = min(s.steps[i].time, step.time)
	}
	return folded
}

// Floor returns each tick's time as the sum of its steps' best times.
func (s *Steps) Floor() []int64 {
	floor := make([]int64, len(s.ends))
	for tick := range floor {
		for _, step := range s.of(tick) {
			floor[tick] += int64(step.time)
		}
	}
	return floor
}

// usualNear returns each phase's median step in the ticks around this one.
func (s *Steps) usualNear(tick int) [timing.Phases]int64 {
	usual, known := s.usual[tick/usualStretch]
	if !known {
		middle := tick/usualStretch*usualStretch + usualStretch/2
		usual = s.usualIn(middle-usualReach, middle+usualReach)
		s.usual[tick/usualStretch] = usual
	}
	return usual
}

func (s *Steps) usualIn(from, to int) (usual [timing.Phases]int64) {
	var times [timing.Phases][]uint32
	for tick := max(0, from); tick < min(to, len(s.ends)); tick++ {
		for _, step := range s.of(tick) {
			times[step.phase()] = append(times[step.phase()], step.time)
		}
	}
	for phase, t := range times {
		slices.Sort(t)
		if len(t) > 0 {
			usual[phase] = int64(t[(len(t)-1)/2])
		}
	}
	return usual
}

// timeAt is what the tick would take if each of its steps took the usual time.
func (s *Steps) timeAt(tick int, usual [timing.Phases]int64) (total int64) {
	for _, step := range s.of(tick) {
		total += usual[step.phase()]
	}
	return total
}

// usualTime is timeAt with the usual times around the tick.
func (s *Steps) usualTime(tick int) int64 { return s.timeAt(tick, s.usualNear(tick)) }

// Step identifies one step of a tick.
type Step struct {
	Index int // its place in the tick
	Phase timing.Phase
	Frame int
}

func (s *Steps) where(tick int, keep func(Step) bool) (steps []Step) {
	for i, packed := range s.of(tick) {
		if step := (Step{i, packed.phase(), packed.frame()}); keep(step) {
			steps = append(steps, step)
		}
	}
	return steps
}

// In lists the steps of a tick that are in phase.
func (s *Steps) In(tick int, phase timing.Phase) []Step {
	return s.where(tick, func(step Step) bool { return step.Phase == phase })
}

// Matching finds in a tick the steps of the same kinds and frames as others.
func (s *Steps) Matching(tick int, others []Step) []Step {
	return s.where(tick, func(step Step) bool {
		return slices.ContainsFunc(others, func(o Step) bool { return o.Frame == step.Frame && sameKind(o.Phase, step.Phase) })
	})
}
