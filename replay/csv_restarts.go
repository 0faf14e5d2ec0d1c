package replay

import (
	"bytes"
	"fmt"
	"math/bits"
)

// A frame number also goes back where its counter wraps, and where a second
// match starts. This file tells those from rollbacks.

const (
	// usualDepth is the prediction window of most netcode. A step back that is
	// shallower is a rollback.
	usualDepth = 8

	// doubtfulDepth is where a step back may be refused. Below it, a short log
	// could well end inside a rollback to its first frame.
	doubtfulDepth = 2 * usualDepth

	// suspectDepth is ten seconds at 60 Hz, far beyond any netcode's window.
	suspectDepth = 600

	wholeCounter = "log a frame number that does not wrap"
)

// stepBack is a frame number that went back further than any before it.
type stepBack struct {
	line, pass int
	from, to   int64 // in the file's numbers
}

func (s stepBack) depth() int { return int(s.from - s.to + 1) }

// counterBits returns the size of the counter, signed or not, that wraps as
// this step goes, or 0 if none does.
func (s stepBack) counterBits() int {
	span := s.depth()
	if span < usualDepth || bits.OnesCount(uint(span)) != 1 || s.to != 0 && s.to != -s.from-1 {
		return 0
	}
	return bits.TrailingZeros(uint(span))
}

// causes words what else than a rollback the step can be, with the cures.
func (s stepBack) causes() string {
	if size := s.counterBits(); size > 0 {
		return fmt.Sprintf("if a counter of %d bits wraps here, %s; if a second match starts, %s", size, wholeCounter, oneMatchAFile)
	}
	return fmt.Sprintf("if a second match starts here, %s; if the counter wraps, %s", oneMatchAFile, wholeCounter)
}

// noteStep is called for each row, before its pass is added.
func (c *csvReader) noteStep(line int, frame int64) {
	if len(c.Passes) == 0 {
		return
	}
	step := stepBack{line, len(c.Passes), c.order.previous, frame}
	depth := step.depth()
	if depth < 1 {
		return
	}
	// Forced rollbacks go back to one frame again and again, a little deeper each time.
	ramp := c.deepest > 0 && step.to == c.latestStep.to && depth < c.latestStep.depth()+usualDepth
	if depth >= usualDepth && depth > c.deepest+1 && !ramp {
		c.steps = append(c.steps, step)
	}
	c.latestStep, c.deepest = step, max(c.deepest, depth)
}

// checkSteps refuses a step back to the start that cannot be a rollback, and
// gives a notice for the first other step that may not be one.
func (c *csvReader) checkSteps(path string) error {
	noticed := false
	for _, s := range c.steps {
		if s.pass == len(c.Passes) { // the row was refused for its number
			if s.depth() < doubtfulDepth && s.counterBits() == 0 {
				break // likely a rollback behind the start of the log
			}
			return fmt.Errorf("%s:%d: frame %d is before the first frame, %d, and follows frame %d: %s", path, s.line, s.to, c.order.first, s.from, s.causes())
		}
		before, frame := c.Passes[s.pass-1], c.Passes[s.pass].Frame
		predicted := before.HasConfirmed && before.Confirmed < frame
		end := c.endOfRerun(s)
		if predicted && c.corrects(s, end) {
			continue
		}
		restarts := frame <= 1 && !predicted // matches may be numbered from 0 or from 1
		deep := s.depth() >= doubtfulDepth
		doubt, conclusive := c.doubt(s, end)
		if restarts && deep && conclusive {
			return fmt.Errorf("%s:%d: frame %d follows frame %d, and is no rollback, as %s: %s", path, s.line, s.to, s.from, doubt, s.causes())
		}
		if !noticed && (restarts && deep || (restarts || deep) && doubt != "") {
			c.noticef("line %d goes back from frame %d to %d, which is read as a rollback %d frames deep: %s", s.line, s.from, s.to, s.depth(), s.causes())
			noticed = true
		}
	}
	return nil
}

// endOfRerun returns the pass at which the file gets past the frame that a step
// went back from, or starts over again, or ends.
func (c *csvReader) endOfRerun(s stepBack) int {
	start, latest := c.Passes[s.pass].Frame, c.Passes[s.pass-1].Frame
	end := s.pass + 1
	for ; end < len(c.Passes) && c.Passes[end].Frame <= latest; end++ {
		frame := c.Passes[end].Frame
		if frame <= start && c.Passes[end-1].Frame-frame+1 >= usualDepth { // it starts over again
			break
		}
	}
	return end
}

// getsPast reports whether the pass at the end of a step's rerun is a new frame.
func (c *csvReader) getsPast(s stepBack, end int) bool {
	return end < len(c.Passes) && c.Passes[end].Frame > c.Passes[s.pass-1].Frame
}

// corrects reports whether a step to an unconfirmed frame runs all its frames
// again. If no new frame follows, the confirmed column must show some news.
func (c *csvReader) corrects(s stepBack, end int) bool {
	before, last := c.Passes[s.pass-1], c.Passes[end-1]
	// A last correction may also take in the newest frame, and so be one deeper.
	return s.depth() <= suspectDepth+1 && (c.getsPast(s, end) || last.Frame == before.Frame && !sameConfirmed(before, last))
}

func sameConfirmed(a, b Pass) bool {
	return a.HasConfirmed == b.HasConfirmed && a.Confirmed == b.Confirmed
}

// doubt says how the passes from a step up to end differ from a rollback's, if they do.
func (c *csvReader) doubt(s stepBack, end int) (reason string, conclusive bool) {
	if !c.getsPast(s, end) {
		return fmt.Sprintf("the file never gets to frame %d from there", s.from+1), true
	}
	if s.depth() > suspectDepth {
		return "no netcode goes back so far", true
	}
	start := c.Passes[s.pass].Frame
	changed, idle := c.knownInputsChange(c.lastPasses(start, s.pass), c.lastPasses(start, end))
	if !changed {
		return "", false
	}
	return "the inputs are not those of the frames before", !idle
}

// lastPasses returns the latest pass before end of each frame, from the frame
// that ran just before end down to the frame start.
func (c *csvReader) lastPasses(start, end int) []int {
	passes := []int{end - 1}
	for pass, want := end-1, c.Passes[end-1].Frame-1; want >= start; pass-- {
		if c.Passes[pass].Frame == want {
			passes, want = append(passes, pass), want-1
		}
	}
	return passes
}

// knownInputsChange compares two runs of the same frames, each latest first. A
// prediction repeats one input, so inputs that varied after the runs part were
// known. A rollback leaves at least one player as they were: the local one.
// idle says that a player who never moved could be that one.
func (c *csvReader) knownInputsChange(first, second []int) (changed, idle bool) {
	for player := range c.Players {
		input := func(pass int) []byte { return c.inputs[pass*c.stride()+player*c.InputSize:][:c.InputSize] }
		varied, same := false, true
		for i, pass := range first {
			varied = varied || !bytes.Equal(input(pass), input(first[0]))
			if !bytes.Equal(input(pass), input(second[i])) {
				same, changed = false, changed || varied
			}
		}
		if varied && same {
			return false, false
		}
		idle = idle || same
	}
	return changed, idle
}
