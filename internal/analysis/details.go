package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	// The details hold about detailSpans spans, which bounds their file, but have
	// room for leastTicks ticks however large the graph.
	detailSpans, leastTicks = 60_000, 20
	// The first incidentTicks ticks of the worstIncidents come before the sample.
	worstIncidents, incidentTicks = 5, 10
	// The sample takes what room is left, within these bounds.
	leastSampled, mostSampled = 5, 100
)

// Details reads from the timings at path the ticks that res's incidents refer
// to, and an even sample of the rest.
func Details(path string, l *timing.Layout, res *result.Result) ([]result.Detail, error) {
	want, graphs := detailed(res), newGraphs(l)
	var details []result.Detail
	err := timing.Read(path, l, func(tick int) bool { return want[tick] }, func(tick int, t *timing.Tick) {
		d := result.Detail{Tick: tick, Zones: convert(t.ZoneSpans)}
		for i, step := range t.Steps {
			spans := t.StepSpans(nil, i)
			s := result.Step{Phase: step.Phase.Name(), Frame: res.Settings.FrameOf(step.Frame), Spans: convert(spans)}
			s.Start, s.End = t.Bounds(i)
			graphs[step.Phase].criticalPath(spans, func(span int) { s.Spans[span].Critical = true })
			d.Steps = append(d.Steps, s)
		}
		details = append(details, d)
	})
	return details, err
}

// callsPerTick is about how many spans the deepest tick has.
func callsPerTick(res *result.Result) int {
	calls := len(res.Parts)
	for _, task := range res.Tasks {
		calls += task.Chunks
	}
	return calls * (res.Settings.Rollback + 1)
}

func detailed(res *result.Result) map[int]bool {
	room := max(leastTicks, detailSpans/callsPerTick(res))
	want := map[int]bool{}
	add := func(tick int) {
		if len(want) < room {
			want[tick] = true
		}
	}
	add(slices.IndexFunc(res.Series, func(t result.Tick) bool { return t.Total == res.Tick.Max }))
	incidents := res.Incidents
	if res.Slowest != nil {
		incidents = append([]result.Incident{*res.Slowest}, incidents...)
	}
	for _, incident := range incidents {
		add(incident.Tick)
		if incident.Loop != nil && incident.Loop.OrdinaryTick != nil {
			add(*incident.Loop.OrdinaryTick)
		}
	}
	for _, incident := range incidents[:min(len(incidents), worstIncidents)] {
		for _, tick := range incident.Ticks[:min(len(incident.Ticks), incidentTicks)] {
			add(tick)
		}
	}
	samples := min(max(room-len(want), leastSampled), mostSampled, res.Ticks)
	for i := range samples {
		want[(2*i+1)*res.Ticks/(2*samples)] = true
	}
	return want
}

func convert(spans []scheduler.Span) []result.Span {
	converted := make([]result.Span, len(spans))
	for i, s := range spans {
		converted[i] = result.Span{Index: int(s.Task), Worker: int(s.Worker), Start: s.Start, End: s.End}
	}
	return converted
}
