// Package trace writes a result's spans for trace viewers, in Chrome's format.
package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// mostBytes bounds trace.json. Ticks are left out whole to stay under it.
const mostBytes = 8 << 20

// The tracks, as thread ids. Worker 0 has the last, and the others follow.
const (
	tickTrack = 1 + iota
	incidentTrack
	workerTrack
)

// event is an event of Chrome's Trace Event Format, in microseconds.
// speedscope adds args to an event's name, so tasks have none and add up.
type event struct {
	Name     string     `json:"name"`
	Category string     `json:"cat,omitempty"`
	Type     string     `json:"ph"`
	Time     float64    `json:"ts"`
	Duration float64    `json:"dur,omitempty"`
	Process  int        `json:"pid"`
	Track    int        `json:"tid"`
	Args     *eventArgs `json:"args,omitempty"`
}

type eventArgs struct {
	Name  string `json:"name,omitempty"`
	Frame *int   `json:"frame,omitempty"`
}

// Write writes the ticks of r.Details end to end: at their true distances,
// a sample of a long run would be specks.
func Write(w io.Writer, r *result.Result) error {
	marks := incidentMarks(r)
	text := fmt.Appendf(nil, `{"displayTimeUnit":"ns","traceEvents":[`)
	add := func(e event) {
		e.Process = 1
		line, _ := json.Marshal(e) // it holds only strings and finite numbers
		text = append(append(append(text, '\n'), line...), ',')
	}
	name := func(what string, track int, name string) {
		add(event{Name: what, Type: "M", Track: track, Args: &eventArgs{Name: name}})
	}
	name("process_name", tickTrack, eventName(view.Subject(r)))

	named := map[int]bool{}
	var origin int64
	for _, d := range tracedTicks(r, marks) {
		tracks := tickSlices(r, d, marks[d.Tick])
		for _, track := range slices.Sorted(maps.Keys(tracks)) {
			if !named[track] {
				named[track] = true
				name("thread_name", track, trackName(r, track))
			}
			for _, s := range nested(tracks[track]) {
				add(event{
					Name: s.name, Category: s.category, Type: "X", Track: track, Args: s.args,
					Time: float64(origin+s.start) / 1e3, Duration: float64(s.end-s.start) / 1e3,
				})
			}
		}
		origin += tickLength(d) + tickLength(d)/20
	}
	_, err := w.Write(append(text[:len(text)-1], "\n]}\n"...))
	return err
}

func trackName(r *result.Result, track int) string {
	switch track {
	case tickTrack:
		return "ticks"
	case incidentTrack:
		return "incidents"
	}
	return fmt.Sprint(view.Worker(r.Settings), " ", track-workerTrack)
}

func eventName(name string) string { return format.OneLine(name, format.LongestName) }

// mark is what the incidents' track says of a tick.
type mark struct {
	text string
	rank int // the lowest are the last to be left out
}

// incidentMarks gives each tick its worst incident.
func incidentMarks(r *result.Result) map[int]mark {
	marks, found := map[int]mark{}, view.Findings(r, len(r.Incidents))
	for i, f := range slices.Backward(found) {
		text := f.Label + ": " + f.Headline()
		if !f.Slowest {
			text += ", cause " + string(f.Cause)
		}
		// In the name, since speedscope has no other place for them.
		more := format.NonEmpty(eventName(text), f.HolderText(view.LineWidth), f.ChainText())
		text = format.Shorten(strings.Join(more, "; "), format.LongestText)
		for _, tick := range f.Ticks {
			marks[tick] = mark{text, -1}
		}
		marks[f.Tick] = mark{text, i - len(found) - 1}
	}
	return marks
}

// tracedTicks returns, in order, the details that there is room for: first the
// tick that shows each incident, then the incidents' others, then the sample.
func tracedTicks(r *result.Result, marks map[int]mark) []result.Detail {
	// The most that an event takes beside its name, and a track's name in all.
	const eventBytes, trackBytes = 110, 100
	details := slices.Clone(r.Details)
	slices.SortStableFunc(details, func(a, b result.Detail) int { return cmp.Compare(marks[a.Tick].rank, marks[b.Tick].rank) })
	room, nameBytes := mostBytes-4096, map[string]int{}
	details = slices.DeleteFunc(details, func(d result.Detail) bool {
		size := 0
		for _, track := range tickSlices(r, d, marks[d.Tick]) {
			size += trackBytes
			for _, s := range track {
				if nameBytes[s.name] == 0 {
					quoted, _ := json.Marshal(s.name) // a string always can be
					nameBytes[s.name] = len(quoted)
				}
				size += eventBytes + nameBytes[s.name]
			}
		}
		if size > room {
			return true
		}
		room -= size
		return false
	})
	slices.SortStableFunc(details, func(a, b result.Detail) int { return cmp.Compare(a.Tick, b.Tick) })
	return details
}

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
