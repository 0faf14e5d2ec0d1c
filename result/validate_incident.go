package result

import (
	"cmp"
	"errors"
	"fmt"
)

// These are far more than a short chain and its costly lines come to.
const (
	maxLinks       = 32
	maxSourceLines = 1000 // of a link
)

func (r *Result) validateIncident(in *Incident) error {
	for _, tick := range append([]int{in.Tick}, in.Ticks...) {
		if err := r.validateTick(tick); err != nil {
			return err
		}
	}
	return cmp.Or(in.validateFrames(min(0, r.Settings.StartFrame)), in.validateTimes(), validateChain(in.Chain),
		validatePaths(in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile))
}

// validateFrames allows none before least.
func (in *Incident) validateFrames(least int) error {
	if in.Frame == nil {
		if in.Period != 0 || len(in.Frames) > 0 {
			return errors.New("it has a period or frames, but no frame to count from")
		}
		return nil
	}
	first, last := *in.Frame, *cmp.Or(in.LastFrame, in.Frame)
	if err := validateCounts(count{"frame", first - least}, count{"last_frame", last - least}, count{"period", in.Period}); err != nil {
		return err
	}
	if last < first {
		return fmt.Errorf("last_frame is %d: want frame, %d, or a later one", last, first)
	}
	before := first - 1
	for _, frame := range in.Frames {
		if frame <= before {
			return fmt.Errorf("frames has %d out of order: want them rising from frame, %d", frame, first)
		}
		before = frame
	}
	return nil
}

func (in *Incident) validateTimes() error {
	loop := cmp.Or(in.Loop, new(Loop))
	for _, f := range []struct {
		name         string
		value, least int64
	}{
		{"excess_ns", in.Excess, -maxValue}, // a collection may fall in a quick tick
		{"rest_ns", in.Rest, 0},
		{"page_faults", loop.PageFaults, 0},
		{"kernel_ns", loop.Kernel, 0},
	} {
		if f.value < f.least || f.value > maxValue {
			return fmt.Errorf("%s is %d: want %d to %d", f.name, f.value, f.least, int64(maxValue))
		}
	}
	return nil
}

func validateChain(chain []Link) error {
	if len(chain) > maxLinks {
		return fmt.Errorf("chain has %d links, over the limit of %d", len(chain), maxLinks)
	}
	for i, link := range chain {
		if err := cmp.Or(validateShare(link.Share), validateSource(link.Source)); err != nil {
			return fmt.Errorf("link %d of the chain: %w", i+1, err)
		}
	}
	return nil
}

func validateSource(lines []SourceLine) error {
	if len(lines) > maxSourceLines {
		return fmt.Errorf("source has %d lines, over the limit of %d", len(lines), maxSourceLines)
	}
	before := 0
	for _, l := range lines {
		if l.Line <= before {
			return fmt.Errorf("source has line %d out of order: want them rising from 1", l.Line)
		}
		if err := validateShare(l.Share); err != nil {
			return fmt.Errorf("line %d: %w", l.Line, err)
		}
		before = l.Line
	}
	return nil
}

func validateShare(share float64) error {
	const rounding = 1e-9 // a sum of shares may pass 1 by this
	if share < 0 || share > 1+rounding {
		return fmt.Errorf("share is %g: want 0 to 1", share)
	}
	return nil
}
