package analysis

import (
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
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

const phaseBits = 3

func (s packedStep) phase() timing.Phase { return timing.Phase(s.frameAndPhase % (1 << phaseBits)) }
func (s packedStep) frame() int          { return int(s.frameAndPhase >> phaseBits) }

func (s *Steps) add(t *timing.Tick, ticks int) {
	if len(s.ends) == 100 { // by now the ticks are of their usual depth
		s.steps = slices.Grow(s.steps, max(0, ticks-100)*len(t.Steps))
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

// Fold takes in a replay of the first ticks of the same plans.
func (s *Steps) Fold(replay *Steps) {
	s.usual = nil
	for i, step := range replay.steps[:min(len(replay.steps), len(s.steps))] {
		s.steps[i].time = min(s.steps[i].time, step.time)
	}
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
// They reach two seconds either way: far enough that a burst of heavy frames
// is a minority, and near enough to follow a game that grows.
func (s *Steps) usualNear(tick int) [timing.Phases]int64 {
	const reach, stretch = 120, 16
	usual, known := s.usual[tick/stretch]
	if !known {
		middle := tick/stretch*stretch + stretch/2
		usual = s.usualIn(middle-reach, middle+reach)
		if s.usual == nil {
			s.usual = map[int][timing.Phases]int64{}
		}
		s.usual[tick/stretch] = usual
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
		if slices.Sort(t); len(t) > 0 {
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

// Step identifies one step of a tick.
type Step struct {
	Index int // its place in the tick
	Phase timing.Phase
	Frame int
}

// In lists the steps of a tick that are in phase.
func (s *Steps) In(tick int, phase timing.Phase) (steps []Step) {
	for i, step := range s.of(tick) {
		if step.phase() == phase {
			steps = append(steps, Step{i, phase, step.frame()})
		}
	}
	return steps
}

// Matching finds in a tick the steps of the same kinds and frames as others.
func (s *Steps) Matching(tick int, others []Step) (steps []Step) {
	for i, step := range s.of(tick) {
		if slices.ContainsFunc(others, func(o Step) bool { return o.Frame == step.frame() && sameKind(o.Phase, step.phase()) }) {
			steps = append(steps, Step{i, step.phase(), step.frame()})
		}
	}
	return steps
}
