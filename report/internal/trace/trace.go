// Package trace writes a result's spans for trace viewers, in Chrome's format.
package trace

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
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

// Write writes the ticks of r.Details end to end: at their true distances,
// a sample of a long run would be specks.
func Write(w io.Writer, r *result.Result) error {
	t := &tracer{Result: r, marks: incidentMarks(r), names: newNames(r)}
	e := &events{quoted: map[string][]byte{}}
	ticks, size := t.tracedTicks(e)
	if buffer, ok := w.(*bytes.Buffer); ok {
		buffer.Grow(size)
	}
	e.text = []byte(`{"displayTimeUnit":"ns","traceEvents":[`)
	e.name("process_name", tickTrack, eventName(view.Subject(r)))

	named := map[int]bool{}
	var origin int64
	for _, d := range ticks {
		// The last comma stays behind, as no event may follow it.
		if _, err := w.Write(e.text[:len(e.text)-1]); err != nil {
			return err
		}
		e.text = append(e.text[:0], ',')
		for track, all := range t.tickSlices(d) {
			if len(all) > 0 && !named[track] {
				named[track] = true
				e.name("thread_name", track, trackName(r, track))
			}
			for _, s := range nested(all) {
				e.slice(track, origin, s)
			}
		}
		origin += tickLength(d) + tickLength(d)/20
	}
	_, err := w.Write(append(e.text[:len(e.text)-1], "\n]}\n"...))
	return err
}

// tracer lays out the ticks of a result.
type tracer struct {
	*result.Result
	marks  map[int]mark
	names  names
	tracks [][]slice // of the tick that was last laid out
}

// names are those of the events, by the index of a span.
type names struct{ tasks, saves, restores, zones []string }

func newNames(r *result.Result) (n names) {
	for _, t := range r.Tasks {
		n.tasks = append(n.tasks, eventName(t.Name))
	}
	for _, p := range r.Parts {
		n.saves, n.restores = append(n.saves, eventName("save "+p.Name)), append(n.restores, eventName("restore "+p.Name))
	}
	for _, z := range r.Zones {
		n.zones = append(n.zones, eventName(z.Name))
	}
	return n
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
// It also returns the most bytes that the trace can take.
func (t *tracer) tracedTicks(e *events) ([]result.Detail, int) {
	// The most that an event takes beside its name, and a track's name in all.
	const eventBytes, trackBytes = 110, 100
	details := slices.Clone(t.Details)
	slices.SortStableFunc(details, func(a, b result.Detail) int { return cmp.Compare(t.marks[a.Tick].rank, t.marks[b.Tick].rank) })
	room := mostBytes - 4096
	details = slices.DeleteFunc(details, func(d result.Detail) bool {
		size := 0
		for _, track := range t.tickSlices(d) {
			size += trackBytes * min(len(track), 1)
			for _, s := range track {
				size += eventBytes + len(e.quote(s.name))
			}
		}
		if size > room {
			return true
		}
		room -= size
		return false
	})
	slices.SortStableFunc(details, func(a, b result.Detail) int { return cmp.Compare(a.Tick, b.Tick) })
	return details, mostBytes - room
}

// slice is a stretch of one track, in nanoseconds from the start of its tick.
type slice struct {
	name, category string
	start, end     int64
	frame          *int // of a step
	critical       bool
}

func tickLength(d result.Detail) int64 {
	var end int64
	for _, step := range d.Steps {
		end = max(end, step.End)
	}
	return min(end, int64(time.Hour))
}

// tickSlices returns a tick's slices by track, which are valid until the next call.
// Of two with the same bounds, the outer comes first.
func (t *tracer) tickSlices(d result.Detail) [][]slice {
	for track := range t.tracks {
		t.tracks[track] = t.tracks[track][:0]
	}
	length := tickLength(d)
	add := func(track int, s slice) {
		s.start, s.end = min(max(s.start, 0), length), min(max(s.end, 0), length)
		for len(t.tracks) <= track {
			t.tracks = append(t.tracks, nil)
		}
		t.tracks[track] = append(t.tracks[track], s)
	}
	add(tickTrack, slice{name: fmt.Sprint("tick ", d.Tick), category: "tick", end: length})
	if text := t.marks[d.Tick].text; text != "" {
		add(incidentTrack, slice{name: text, category: "incident", end: length})
	}
	for i, step := range d.Steps {
		add(tickTrack, slice{name: string(step.Phase), category: "step", start: step.Start, end: step.End, frame: &d.Steps[i].Frame})
		for _, s := range step.Spans {
			name, category := t.names.of(step.Phase, s.Index)
			add(workerTrack+s.Worker, slice{name: name, category: category, start: s.Start, end: s.End, critical: s.Critical})
		}
	}
	for _, s := range d.Zones {
		if s.Index < len(t.names.zones) {
			add(workerTrack+s.Worker, slice{name: t.names.zones[s.Index], category: "zone", start: s.Start, end: s.End})
		}
	}
	return t.tracks
}

func (n *names) of(phase result.Phase, index int) (name, category string) {
	switch {
	case phase == result.PhaseSave && index < len(n.saves):
		return n.saves[index], "part"
	case phase == result.PhaseRestore && index < len(n.restores):
		return n.restores[index], "part"
	case phase == result.PhaseSave || phase == result.PhaseRestore:
		return "fix-up", "part"
	case index < len(n.tasks):
		return n.tasks[index], "task"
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
	kept := track[:0]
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
