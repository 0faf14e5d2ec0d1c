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
	// coarsestStep, in nanoseconds, is that of Windows's clock at its default rate.
	coarsestStep = 15_625_000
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
	return fmt.Sprintf("the base's clock moves in steps of up to %s, too coarse %s: build the base with this release of rbbench", wording.Duration(c.steps[base]), purpose)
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
		seen := shortSteps{shortest: coarsestStep}
		err := timing.Read(p.logs[side], p.sides[side].Layout, nil, func(_ int, t *timing.Tick) {
			seen.add(t)
			ticks = append(ticks, t.Total())
		})
		c.steps[side] = p.sides[side].ClockStep
		if !p.sides[side].TellsClock {
			c.steps[side] = seen.clockStep()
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

// shortSteps shows the clock of a build that does not measure its own: on a coarse
// one, many of a tick's steps take no time, and none takes a little.
type shortSteps struct {
	someTookNoTime bool
	shortest       int64 // of the others
}

func (s *shortSteps) add(t *timing.Tick) {
	for i := range t.Steps {
		if start, end := t.Bounds(i); start == end {
			s.someTookNoTime = true
		} else {
			s.shortest = min(s.shortest, end-start)
		}
	}
}

// clockStep is the most that a coarse clock's step can be, or 0 for a fine clock.
func (s *shortSteps) clockStep() int64 {
	if !s.someTookNoTime || s.shortest <= machine.FineStep {
		return 0
	}
	return s.shortest
}
