package trace

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
)

// slice is a stretch of one track, in nanoseconds from the start of its tick.
type slice struct {
	name, category string
	start, end     int64
	args           *eventArgs
}

func tickLength(d result.Detail) int64 {
	var end int64
	for _, step := range d.Steps {
		end = max(end, step.End)
	}
	return min(end, int64(time.Hour))
}

// tickSlices returns a tick's slices by track. Of two with the same bounds, the
// outer comes first.
func tickSlices(r *result.Result, d result.Detail, mark mark) map[int][]slice {
	tracks, length := map[int][]slice{}, tickLength(d)
	add := func(track int, s slice) {
		s.start, s.end = min(max(s.start, 0), length), min(max(s.end, 0), length)
		tracks[track] = append(tracks[track], s)
	}
	add(tickTrack, slice{name: fmt.Sprint("tick ", d.Tick), category: "tick", end: length})
	if mark.text != "" {
		add(incidentTrack, slice{name: mark.text, category: "incident", end: length})
	}
	for _, step := range d.Steps {
		add(tickTrack, slice{string(step.Phase), "step", step.Start, step.End, &eventArgs{Frame: &step.Frame}})
		for _, s := range step.Spans {
			name, category := spanName(r, step.Phase, s.Index)
			if s.Critical {
				category += ",critical"
			}
			add(workerTrack+s.Worker, slice{name: eventName(name), category: category, start: s.Start, end: s.End})
		}
	}
	for _, s := range d.Zones {
		if s.Index < len(r.Zones) {
			add(workerTrack+s.Worker, slice{name: eventName(r.Zones[s.Index].Name), category: "zone", start: s.Start, end: s.End})
		}
	}
	return tracks
}

func spanName(r *result.Result, phase result.Phase, index int) (name, category string) {
	ofParts := phase == result.PhaseRestore || phase == result.PhaseSave
	switch {
	case ofParts && index < len(r.Parts):
		return string(phase) + " " + r.Parts[index].Name, "part"
	case ofParts:
		return "fix-up", "part"
	case index < len(r.Tasks):
		return r.Tasks[index].Name, "task"
	}
	return fmt.Sprint("task ", index), "task"
}

// nested orders a track's slices and makes them nest, as viewers demand: one
// that outlasts the slice in which it began is cut there.
//
// A viewer adds start and duration in floating point, so slices that touch
// could seem to overlap. Each ends a hair early for every level of its depth.
func nested(track []slice) []slice {
	const hair = 2
	slices.SortStableFunc(track, func(a, b slice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var kept []slice
	var ends []int64 // of the open slices
	for _, s := range track {
		for len(ends) > 0 && ends[len(ends)-1] <= s.start {
			ends = ends[:len(ends)-1]
		}
		if len(ends) > 0 {
			s.end = min(s.end, ends[len(ends)-1])
		}
		ends = append(ends, s.end)
		s.end -= hair * int64(len(ends))
		if s.end > s.start {
			kept = append(kept, s)
		}
	}
	return kept
}
