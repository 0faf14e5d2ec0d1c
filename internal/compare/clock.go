package compare

import (
	"fmt"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// The two clocks' steps together may be clockShare of the change that is to be
	// seen. Rounding moves the typical tick by up to half a step, in every pair alike,
	// so more pairs do not make up for it.
	clockShare = 0.5
	// A threshold under finestThreshold asks no more of a clock than that one does.
	finestThreshold = 0.01
)

// coarseClocks ends a comparison that its clocks cannot decide.
type coarseClocks struct {
	steps [2]int64 // 0 for a fine clock
	tick  int64    // the median
}

func (c *coarseClocks) Error() string {
	purpose := "to compare ticks as short as these"
	if c.tick > 0 {
		purpose = "to compare ticks of about " + wording.Duration(c.tick)
	}
	if c.steps[head] > 0 {
		return wording.CoarseClock(c.steps[head], purpose)
	}
	return fmt.Sprintf("the base's clock moves in steps of %s, too coarse %s: build the base with this release of rbbench", wording.Duration(c.steps[base]), purpose)
}

// checkClocks fails with a *coarseClocks if a pair's ticks are too short for either
// side's clock to show a change of the threshold's size.
func (p played) checkClocks(threshold float64) error {
	if p.sides[base].TellsClock && p.sides[head].TellsClock && p.sides[base].ClockStep+p.sides[head].ClockStep == 0 {
		return nil
	}
	var c coarseClocks
	var ticks []int64
	err := inTurn(func(side int) error {
		var seen readings
		err := timing.Read(p.logs[side], p.sides[side].Layout, nil, func(_ int, t *timing.Tick) {
			seen.add(t)
			ticks = append(ticks, t.Total())
		})
		c.steps[side] = p.sides[side].ClockStep
		if !p.sides[side].TellsClock {
			c.steps[side] = seen.clockStep(int64(p.playing))
		}
		return err
	})
	if err != nil {
		return err
	}
	c.tick = result.Summarize(ticks).P50
	if float64(c.steps[base]+c.steps[head]) > clockShare*max(threshold, finestThreshold)*float64(c.tick) {
		return &c
	}
	return nil
}

// readings shows the clock of a build that does not measure its own: a coarse one
// often stands still between two readings, and never moves by a little.
type readings struct {
	count      int
	last       int64
	stoodStill bool
	leastMove  int64 // 0 until it has moved
}

func (r *readings) add(t *timing.Tick) {
	r.note(t.Start)
	for _, step := range t.Steps {
		r.note(t.Start + step.End)
	}
}

func (r *readings) note(reading int64) {
	switch move := reading - r.last; {
	case r.count == 0:
	case move == 0:
		r.stoodStill = true
	case move > 0 && (r.leastMove == 0 || move < r.leastMove):
		r.leastMove = move
	}
	r.count, r.last = r.count+1, reading
}

// clockStep is as machine.ClockStep. elapsed is the time that the readings span,
// which stands for the step of a clock that never moved.
func (r *readings) clockStep(elapsed int64) int64 {
	switch {
	case !r.stoodStill:
		return 0
	case r.leastMove == 0:
		return elapsed
	case r.leastMove <= machine.FineStep:
		return 0
	}
	return r.leastMove
}
