package analysis

import (
	"iter"
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
)

const (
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
}

// packedStep keeps a long run small. Its time stops at about four seconds.
type packedStep struct {
	frameAndPhase uint32
	time          uint32
}

func (s packedStep) phase() timing.Phase { return timing.Phase(s.frameAndPhase % (1 << phaseBits)) }
func (s packedStep) frame() int          { return int(s.frameAndPhase >> phaseBits) }

// add takes in the next tick, of so many in all.
func (s *Steps) add(steps []timing.Step, throttled int64, ticks int) {
	if len(s.ends) == sizingTick {
		s.steps = slices.Grow(s.steps, max(0, ticks-sizingTick)*len(steps))
	}
	var start int64
	for _, step := range steps {
		s.steps = append(s.steps, packedStep{uint32(step.Frame)<<phaseBits | uint32(step.Phase), uint32(min(step.End-start, math.MaxUint32))})
		start = step.End
	}
	s.ends = append(s.ends, len(s.steps))
	if throttled > 0 {
		removeThrottling(s.of(len(s.ends)-1), throttled)
	}
}

// extend takes in the ticks that follow.
func (s *Steps) extend(next *Steps) {
	for _, end := range next.ends {
		s.ends = append(s.ends, len(s.steps)+end)
	}
	s.steps = append(s.steps, next.steps...)
}

// removeThrottling takes a tick's throttled time off the step that met it. A CPU quota
// may run out in the same step in every run, which would make that look heavy.
// Throttling is one stall, so the step is the shortest that could hold it.
func removeThrottling(steps []packedStep, throttled int64) {
	var stalled *packedStep
	for i, step := range steps {
		if int64(step.time) >= throttled && (stalled == nil || step.time < stalled.time) {
			stalled = &steps[i]
		}
	}
	if stalled != nil {
		stalled.time -= uint32(throttled)
	}
}

func (s *Steps) of(tick int) []packedStep {
	if tick == 0 {
		return s.steps[:s.ends[0]]
	}
	return s.steps[s.ends[tick-1]:s.ends[tick]]
}

// Folded returns the steps with a replay of their first ticks taken in.
func (s *Steps) Folded(replay *Steps) *Steps {
	folded := &Steps{ends: s.ends, steps: slices.Clone(s.steps)}
	for i, step := range replay.steps[:min(len(replay.steps), len(s.steps))] {
		folded.steps[i].time = min(s.steps[i].time, step.time)
	}
	return folded
}

// FoldedAt is Folded for only some of the replay's ticks.
func (s *Steps) FoldedAt(replay *Steps, ticks []int) *Steps {
	folded := &Steps{ends: s.ends, steps: slices.Clone(s.steps)}
	for _, tick := range ticks {
		steps := folded.of(tick)
		for i, step := range replay.of(tick) {
			steps[i].time = min(steps[i].time, step.time)
		}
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

// Step identifies one step of a tick.
type Step struct {
	Index int // its place in the tick
	Phase timing.Phase
	Frame int
	// AfterRestore marks the first pass of a tick that has restored.
	AfterRestore bool
	Time         int64 // its best
}

// origin is the frame that a step's cost is charged to: the one that it
// simulates, or the one that produced its snapshot.
func (s Step) origin() int {
	if s.Phase.OnParts() {
		return max(0, s.Frame-1)
	}
	return s.Frame
}

func isPass(p timing.Phase) bool { return p == timing.Resimulate || p == timing.Render }

// sameKind treats resimulated and rendered passes alike.
func sameKind(a, b timing.Phase) bool { return a == b || isPass(a) && isPass(b) }

// All yields the steps of a tick.
func (s *Steps) All(tick int) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		restored := false
		for i, packed := range s.of(tick) {
			step := Step{i, packed.phase(), packed.frame(), restored && isPass(packed.phase()), int64(packed.time)}
			restored = step.Phase == timing.Restore || restored && !step.AfterRestore
			if !yield(step) {
				return
			}
		}
	}
}

func (s *Steps) where(tick int, keep func(Step) bool) (steps []Step) {
	for step := range s.All(tick) {
		if keep(step) {
			steps = append(steps, step)
		}
	}
	return steps
}

// Matching finds in a tick the steps of the same kinds and frames as others.
func (s *Steps) Matching(tick int, others []Step) []Step {
	return s.where(tick, func(step Step) bool {
		return slices.ContainsFunc(others, func(o Step) bool { return o.Frame == step.Frame && sameKind(o.Phase, step.Phase) })
	})
}
