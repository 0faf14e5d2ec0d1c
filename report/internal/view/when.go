package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// listedFrames is how many of a recurring spike's frames a label names.
const listedFrames = 3

// when labels an incident of a run of so many ticks.
func when(in result.Incident, ticks int) string {
	switch {
	case in.AfterRestore:
		return "after each restore"
	case in.Frame == nil && in.Cause == result.CauseSustained:
		return "sustained"
	case in.Frame == nil:
		return fmt.Sprint("tick ", in.Tick)
	}
	first, last := *in.Frame, *in.Frame
	if in.LastFrame != nil {
		last = *in.LastFrame
	}
	switch burst := last > first; {
	case in.Period > 0 && burst:
		return fmt.Sprintf("%d frames in every %d from frame %d", last-first+1, in.Period, first)
	case in.Period > 1:
		return fmt.Sprintf("every %d frames from frame %d", in.Period, first)
	case len(in.Frames) > 1 && burst:
		return "bursts from frames " + frameList(in.Frames)
	case len(in.Frames) > 1:
		return "frames " + frameList(in.Frames)
	case in.Period == 1 || burst && last >= ticks-1:
		return fmt.Sprint("from frame ", first)
	case burst:
		return fmt.Sprintf("frames %d–%d", first, last)
	}
	return fmt.Sprint("frame ", first)
}

// frameList writes two or more frames as "19, 47, 90 and 3 more".
func frameList(frames []int) string {
	var words []string
	for _, frame := range format.First(frames, listedFrames+1) {
		words = append(words, strconv.Itoa(frame))
	}
	last := len(words) - 1
	if len(frames) > len(words) {
		words[last] = fmt.Sprint(len(frames)-last, " more")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Recurs reports whether the incident comes back after it has passed.
func (f Finding) Recurs() bool { return f.AfterRestore || f.Period > 0 || len(f.Frames) > 1 }

// Stretch is the ticks from the first up to, but without, the second.
type Stretch [2]int

// Recurrences returns the stretches that are over budget for an incident that
// lasts or recurs. Those with fewer than gap ticks between them are joined.
func Recurrences(incidents []result.Incident, gap int) (stretches []Stretch) {
	var ticks []int
	for _, in := range incidents {
		if (Finding{Incident: in}).Recurs() || in.LastFrame != nil {
			ticks = append(ticks, in.Ticks...)
		}
	}
	slices.Sort(ticks)
	for _, tick := range ticks {
		if n := len(stretches) - 1; n >= 0 && tick-stretches[n][1] < gap {
			stretches[n][1] = tick + 1
		} else {
			stretches = append(stretches, Stretch{tick, tick + 1})
		}
	}
	return stretches
}
