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
	// A fine clock can read nothing for a step too, but it moves during one in
	// nonePerLittle of those at least, since reading it takes time.
	nonePerLittle = 20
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
		var lengths []int64
		err := timing.Read(p.logs[side], p.sides[side].Layout, nil, func(_ int, t *timing.Tick) {
			for i := range t.Steps {
				start, end := t.Bounds(i)
				lengths = append(lengths, end-start)
			}
			ticks = append(ticks, t.Total())
		})
		c.steps[side] = p.sides[side].ClockStep
		if !p.sides[side].TellsClock {
			c.steps[side] = clockStepIn(lengths)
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

// clockStepIn estimates the step of a build's clock from the lengths of its ticks'
// steps, and is 0 for a fine clock. On a coarse one many take no time, and hardly any
// a little. Windows's moves unevenly, so the shortest would say too little of it.
func clockStepIn(lengths []int64) int64 {
	var none, little int
	var longer []int64
	for _, length := range lengths {
		switch {
		case length == 0:
			none++
		case length <= machine.FineStep:
			little++
		default:
			longer = append(longer, length)
		}
	}
	switch {
	case none <= little*nonePerLittle:
		return 0
	case len(longer) == 0:
		return coarsestStep
	}
	return min(result.Summarize(longer).P50, coarsestStep)
}
