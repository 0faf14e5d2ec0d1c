package engine

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/playback"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/scheduler"
)

// maxRemoteNames is how many of a program's names are kept. Further ones are copied
// each time.
const maxRemoteNames = 4096

// collectorPause is the observation of a program's pauses for its garbage collector.
const collectorPause = "collector pause (ms)"

// Follower is told of a program's ticks, for a profiler. What ran when is known only
// once a tick is over. Threads are the system's ids, and times are scheduler.Now's.
type Follower interface {
	// BeginTick comes a little before a tick, and EndTickBetween after all of its work
	// has been added.
	BeginTick()
	Add(thread int, start, end int64, phase string, frame int, task string)
	EndTickBetween(start, end int64)
}

// ZonePhase is the phase of a zone's time, for a Follower.
const ZonePhase = "zone"

// Follow reports a program's ticks to f until labels are turned off. With a zone's name,
// the work that it adds is that zone's, in place of the steps and tasks.
func (e *Engine) Follow(f Follower, zone string) { e.remote.follower, e.remote.zone = f, zone }

// record fills in the tick from a program's answers, the first so many of which are steps.
func (e *Engine) record(answers []link.Answer, steps int) error {
	r, t := e.remote, &e.tick
	t.Start = r.clock.Local(answers[0].Done.A)
	for i, answer := range answers[:steps] {
		phase, frame := stepOf(r.requests[i])
		// As in this process, the end of one step is the start of the next.
		step := reportedStep{phase: phase, frame: frame, start: t.Start + t.Total(), end: r.clock.Local(answer.Done.B), first: len(t.Spans)}
		r.chunks = append(r.chunks[:0], make([]int16, e.layout.Width(phase))...)
		for _, caused := range answer.Caused {
			if err := e.take(caused, &step); err != nil {
				return err
			}
		}
		if phase == timing.Save {
			e.ring.noteSizes(answer)
		}
		if err := e.endStep(&step); err != nil {
			return err
		}
	}
	for _, answer := range answers {
		for _, c := range answer.Caused {
			if c.Kind == link.Collector && c.A > 0 {
				r.last.Collected = true
				if c.B > 0 {
					e.workers[0].observations.observe(collectorPause, float64(c.B)/1e6)
				}
			}
		}
	}
	return nil
}

// reportedStep is a step whose records are being read. Its times are local.
type reportedStep struct {
	phase      timing.Phase
	frame      int // as the game numbers it
	start, end int64
	first      int // of its spans, in the tick's
}

// take passes on a record that a step caused.
func (e *Engine) take(c link.Record, step *reportedStep) error {
	r, w := e.remote, &e.workers[0]
	switch c.Kind {
	case link.Zone:
		span, name := r.spanOf(c, step), r.name(c.Data)
		span.Task = w.zones.ZoneID(name)
		w.zones.add(span)
		if r.follower != nil && name == r.zone {
			r.follower.Add(r.threadOf(c), span.Start, span.End, ZonePhase, step.frame, name)
		}
	case link.Span:
		return e.takeSpan(c, step)
	case link.Fencepost:
		if seen := e.tracer.marking; seen != nil && len(seen.Fenceposts) < maxFenceposts {
			seen.Fenceposts = append(seen.Fenceposts, Mark{Task: -1, Name: r.name(c.Data), Sum: uint64(c.A)})
		}
	case link.Observe:
		w.observations.observe(r.name(c.Data), math.Float64frombits(uint64(c.A)))
	case link.StartEffect, link.StopEffect:
		request, err := r.effectOf(c, step)
		request.Frame -= e.origin
		w.requests = append(w.requests, request)
		return err
	}
	return nil
}

func (e *Engine) takeSpan(c link.Record, step *reportedStep) error {
	r, declared, what := e.remote, len(e.spec.Tasks), "task"
	if step.phase.OnParts() {
		declared, what = len(e.ring.parts), "part"
	}
	if c.D < 0 || c.D >= int64(declared) {
		return link.Violationf("a span in frame %d is of %s %d, and it declared %d, which count from 0", step.frame, what, c.D, declared)
	}
	span := r.spanOf(c, step)
	span.Task, span.Chunk = int32(c.D), r.chunks[c.D]
	r.chunks[c.D] = min(r.chunks[c.D], math.MaxInt16-1) + 1
	e.tick.Spans = append(e.tick.Spans, span)
	if r.follower != nil && r.zone == "" {
		r.follower.Add(r.threadOf(c), span.Start, span.End, string(step.phase.Name()), step.frame, e.layout.Name(step.phase, int(c.D)))
	}
	return nil
}

// spanOf keeps a zone or a span within its step.
func (r *remote) spanOf(c link.Record, step *reportedStep) scheduler.Span {
	thread := r.threadOf(c)
	lane, known := r.lanes[thread]
	if !known {
		lane = int16(min(len(r.lanes), flight.MaxWorkers-1))
		if len(r.lanes) < flight.MaxWorkers {
			r.lanes[thread] = lane
		}
	}
	start := min(max(r.clock.Local(c.A), step.start), step.end)
	return scheduler.Span{Worker: lane, Start: start, End: min(max(r.clock.Local(c.B), start), step.end)}
}

func (r *remote) threadOf(c link.Record) int { return cmp.Or(int(c.C), r.thread) }

func (r *remote) name(text []byte) string {
	name, known := r.names[string(text)]
	if !known {
		name = cmp.Or(strings.ToValidUTF8(string(text), "\ufffd"), "(unnamed)")
		if len(r.names) < maxRemoteNames {
			r.names[string(text)] = name
		}
	}
	return name
}

func (r *remote) effectOf(c link.Record, step *reportedStep) (playback.Request, error) {
	request := playback.Request{Frame: step.frame, Stop: c.Kind == link.StopEffect, Once: c.C&link.AskedOnce != 0}
	request.Effect = game.Effect{ID: uint64(c.A), ConfirmedOnly: c.C&link.ConfirmedOnly != 0 || step.phase == timing.Confirm}
	name := c.Data
	if !request.Stop {
		if _, err := binary.Decode(c.Data, binary.LittleEndian, request.At[:]); err != nil {
			return request, link.Violationf("a start effect in frame %d has %d bytes of data: want %d for its place, and then its name", step.frame, len(c.Data), link.PlaceBytes)
		}
		request.Frames, name = int(c.B), c.Data[link.PlaceBytes:]
	}
	request.Name = r.name(name)
	return request, nil
}

// endStep adds a step to the tick, once its spans are there.
func (e *Engine) endStep(step *reportedStep) error {
	r, t := e.remote, &e.tick
	spans := t.Spans[step.first:]
	if r.follower != nil && r.zone == "" {
		e.followRest(step, spans)
	}
	// A step with no span would count as the first task's or part's.
	if len(spans) == 0 && (step.phase.OnParts() && len(e.ring.parts) > 1 || !step.phase.OnParts() && len(e.spec.Tasks) > 0) {
		t.Spans = append(t.Spans, scheduler.Span{Start: step.start, End: step.start})
	}
	t.Steps = append(t.Steps, timing.Step{Phase: step.phase, Frame: step.frame - e.origin, End: step.end - t.Start, SpanEnd: len(t.Spans)})
	return e.checkOrder(step, spans)
}

// followRest tells the follower of the step's own thread, for the time when that ran no span.
func (e *Engine) followRest(step *reportedStep, spans []scheduler.Span) {
	r, name, from := e.remote, "", step.start
	if len(spans) == 0 {
		name = e.layout.Name(step.phase, 0)
	}
	own := slices.DeleteFunc(slices.Clone(spans), func(s scheduler.Span) bool { return s.Worker != 0 })
	slices.SortFunc(own, func(a, b scheduler.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range append(own, scheduler.Span{Start: step.end, End: step.end}) {
		if from < s.Start {
			r.follower.Add(r.thread, from, s.Start, string(step.phase.Name()), step.frame, name)
		}
		from = max(from, s.End)
	}
}

// checkOrder refuses spans that contradict the declared graph, whose critical path
// would then be longer than the step.
func (e *Engine) checkOrder(step *reportedStep, spans []scheduler.Span) error {
	edges := e.layout.Edges[step.phase]
	if len(edges) == 0 || len(spans) < 2 {
		return nil
	}
	began, ended := slices.Repeat([]int64{math.MaxInt64}, len(e.spec.Tasks)), make([]int64, len(e.spec.Tasks))
	for _, s := range spans {
		began[s.Task], ended[s.Task] = min(began[s.Task], s.Start), max(ended[s.Task], s.End)
	}
	for _, edge := range edges {
		if began[edge.To] < ended[edge.From] {
			return link.Violationf("in frame %d, task %q began before %q had ended, which it is declared to follow",
				step.frame, e.spec.Tasks[edge.To].Name, e.spec.Tasks[edge.From].Name)
		}
	}
	return nil
}
