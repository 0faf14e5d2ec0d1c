package job

import (
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
)

// stepCosts holds each frame's best time in each phase of a forced run.
type stepCosts [timing.Phases][]time.Duration

func newStepCosts(frames int) *stepCosts {
	var c stepCosts
	for phase := range c {
		c[phase] = make([]time.Duration, frames+1)
	}
	return &c
}

func (c *stepCosts) add(t *timing.Tick) {
	for i, step := range t.Steps {
		start, end := t.Bounds(i)
		if best := &c[step.Phase][step.Frame]; *best == 0 || time.Duration(end-start) < *best {
			*best = time.Duration(end - start)
		}
	}
}

// at falls back on an earlier frame: a forced run's last frames are never
// resimulated, restored or confirmed.
func (c *stepCosts) at(phase timing.Phase, frame int) time.Duration {
	for _, cost := range slices.Backward(c[phase][max(0, frame-plan.MaxDepth) : frame+1]) {
		if cost > 0 {
			return cost
		}
	}
	return 0
}

func (c *stepCosts) of(_ int, p *plan.Plan) (cost time.Duration) {
	if p.Restore != plan.NoRestore {
		cost = c.at(timing.Restore, p.Restore)
	}
	for _, pass := range p.Passes {
		if pass.New {
			cost += c.at(timing.Render, pass.Frame)
		} else {
			cost += c.at(timing.Resimulate, pass.Frame)
		}
		if pass.Save {
			cost += c.at(timing.Save, pass.Frame+1)
		}
	}
	for frame := p.ConfirmFrom; frame < p.ConfirmTo; frame++ {
		cost += c.at(timing.Confirm, frame)
	}
	return cost
}
