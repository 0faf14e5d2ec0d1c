package network

import (
	"math"

	"github.com/rbbench/rbbench/result"
)

// corrections logs a client's corrections, and works out what a player saw of them.
type corrections struct {
	frames, bytes []int64 // by tick
	moved         []float64
}

func newCorrections(ticks int) *corrections {
	return &corrections{frames: make([]int64, ticks), bytes: make([]int64, ticks), moved: make([]float64, ticks)}
}

func (l *corrections) add(tick, frames int, c Change) {
	l.frames[tick], l.bytes[tick], l.moved[tick] = int64(frames), int64(c.Bytes), c.Moved
}

// describe fills in c and returns the columns.
func (l *corrections) describe(spec *Spec, oracle Oracle, c *result.Client) []result.Column {
	c.Smoothing = 1
	if spec.Smooth {
		c.Smoothing = spec.Smoothing
	}
	var frames, bytes []int64
	shownBy := 0 // the tick that shows the last of the corrections so far
	for tick, replayed := range l.frames {
		if replayed > 0 {
			frames, bytes, shownBy = append(frames, replayed), append(bytes, l.bytes[tick]), tick+c.Smoothing-1
		}
		if tick < shownBy {
			c.SmoothedTicks++
		}
	}
	c.Corrections, c.CorrectionFrames = len(frames), result.Summarize(frames)
	columns := []result.Column{{Name: result.ColumnCorrectionFrames, Values: l.frames}}
	if oracle.Game != nil && !oracle.Slots {
		c.CorrectionBytes = new(result.Summarize(bytes))
		columns = append(columns, result.Column{Name: result.ColumnCorrectionBytes, Values: l.bytes})
	}
	if oracle.Game != nil && spec.Track != "" {
		c.Tracked = &result.Tracked{Field: spec.Track}
		columns = append(columns, l.show(c.Smoothing, c.Tracked)...)
	}
	return columns
}

// show spreads each move of the tracked field evenly over some frames. Moves
// that overlap add up, or cancel.
func (l *corrections) show(frames int, t *result.Tracked) []result.Column {
	errs, jumps := make([]int64, len(l.moved)), make([]int64, len(l.moved))
	for tick, moved := range l.moved {
		var jump, offset float64
		for age := range min(frames, tick+1) {
			share := l.moved[tick-age] / float64(frames)
			jump, offset = jump+share, offset+share*float64(frames-1-age)
		}
		if moved != 0 {
			t.Corrections++
			t.MeanError += (math.Abs(moved) - t.MeanError) / float64(t.Corrections)
		}
		t.MaxError, t.MaxJump, t.MaxOffset = max(t.MaxError, math.Abs(moved)), max(t.MaxJump, math.Abs(jump)), max(t.MaxOffset, math.Abs(offset))
		errs[tick], jumps[tick] = thousandths(moved), thousandths(jump)
	}
	return []result.Column{{Name: result.ColumnCorrectionError, Values: errs}, {Name: result.ColumnCorrectionJump, Values: jumps}}
}

// thousandths is a number's size, up to what a column holds.
func thousandths(x float64) int64 { return int64(min(math.Round(math.Abs(x)*1000), 1<<53)) }
