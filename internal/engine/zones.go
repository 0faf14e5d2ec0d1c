package engine

import (
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/scheduler"
)

// Everything is allocated up front, so that a zone adds no allocation to the
// game's count. Totals are exact whatever the number of spans.
const (
	maxZones     = 256  // further names are counted as otherZones
	maxZoneSpans = 2048 // kept in a tick, for the report's lanes
	maxZoneDepth = 64
	otherZones   = "(other zones)"
)

// zones numbers the names that the game uses.
type zones struct {
	nameTable
	announced int // how many names earlier ticks have recorded
}

func (z *zones) idOf(name string) int32 {
	id, found := z.id(name, maxZones-1)
	if !found {
		id, _ = z.id(otherZones, maxZones)
	}
	return int32(id)
}

// collect moves the workers' zones into the record of the tick.
func (z *zones) collect(t *timing.Tick, workers []worker) {
	t.NewZones, z.announced = z.names[z.announced:], len(z.names)
	t.ZoneTimes, t.ZoneSpans = t.ZoneTimes[:len(z.names)], t.ZoneSpans[:0]
	clear(t.ZoneTimes)
	for i := range workers {
		w := &workers[i].zones
		for id := range t.ZoneTimes {
			t.ZoneTimes[id] += w.times[id]
			w.times[id] = 0
		}
		t.ZoneSpans = append(t.ZoneSpans, w.spans[:min(len(w.spans), maxZoneSpans-len(t.ZoneSpans))]...)
		w.spans, w.open = w.spans[:0], w.open[:0]
	}
}

// workerZones records one worker's zones without locking.
type workerZones struct {
	all    *zones
	worker int16
	ids    map[string]int32
	open   []scheduler.Span
	spans  []scheduler.Span
	times  [maxZones]int64
}

func (w *workerZones) init(all *zones, worker int) {
	w.all, w.worker, w.ids = all, int16(worker), make(map[string]int32, maxZones)
	w.open, w.spans = make([]scheduler.Span, 0, maxZoneDepth), make([]scheduler.Span, 0, maxZoneSpans)
}

// ZoneID, AddZone and NeedsThreads make w a [zonesink.Sink].
func (w *workerZones) ZoneID(name string) int32 {
	id, known := w.ids[name]
	if !known {
		id = w.all.idOf(name)
		if len(w.ids) < maxZones {
			w.ids[name] = id
		}
	}
	return id
}

func (w *workerZones) AddZone(z zonesink.Zone) {
	w.add(scheduler.Span{Task: z.ID, Worker: w.worker, Start: z.Start, End: z.End})
}

func (*workerZones) NeedsThreads() bool { return false }

func (w *workerZones) add(span scheduler.Span) {
	w.times[span.Task] += span.End - span.Start
	if len(w.spans) < maxZoneSpans {
		w.spans = append(w.spans, span)
	}
}

func (w *workerZones) begin(name string) int {
	w.open = append(w.open, scheduler.Span{Task: w.ZoneID(name), Worker: w.worker, Start: scheduler.Now()})
	return len(w.open) - 1
}

func (w *workerZones) end(index int) {
	if index >= len(w.open) || w.open[index].End != 0 {
		return // ended twice
	}
	span := &w.open[index]
	span.End = scheduler.Now()
	w.add(*span)
	for n := len(w.open); n > 0 && w.open[n-1].End != 0; n-- {
		w.open = w.open[:n-1]
	}
}
