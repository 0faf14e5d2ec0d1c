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
	// announced is the names as the ticks' records number them, and places has each id's
	// number there plus one, or 0.
	announced []string
	places    [maxZones]int32
	forgotten int // the ids below this are from before the match
}

func (z *zones) init() {
	z.nameTable.init(maxZones)
	z.announced = make([]string, 0, maxZones)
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
	t.NewZones = z.announce(workers)
	t.ZoneTimes, t.ZoneSpans = t.ZoneTimes[:len(z.announced)], t.ZoneSpans[:0]
	clear(t.ZoneTimes)
	for i := range workers {
		w := &workers[i].zones
		for id := range z.names {
			if w.ran[id] {
				t.ZoneTimes[z.places[id]-1] += w.times[id]
				w.times[id], w.ran[id] = 0, false
			}
		}
		t.ZoneSpans = append(t.ZoneSpans, w.spans[:min(len(w.spans), maxZoneSpans-len(t.ZoneSpans))]...)
		w.spans, w.open = w.spans[:0], w.open[:0]
	}
	for i := range t.ZoneSpans {
		t.ZoneSpans[i].Task = z.places[t.ZoneSpans[i].Task] - 1
	}
}

// announce returns the names that the records lack so far.
func (z *zones) announce(workers []worker) []string {
	before := len(z.announced)
	for id, name := range z.names {
		if z.places[id] == 0 && (id >= z.forgotten || ranOnAny(workers, id)) {
			z.announced = append(z.announced, name)
			z.places[id] = int32(len(z.announced))
		}
	}
	return z.announced[before:]
}

func ranOnAny(workers []worker, id int) bool {
	for i := range workers {
		if workers[i].zones.ran[id] {
			return true
		}
	}
	return false
}

// forget keeps the zones so far, such as a menu's, out of the records unless they run again.
func (z *zones) forget() {
	z.announced, z.forgotten = z.announced[:0], len(z.names)
	clear(z.places[:])
}

// workerZones records one worker's zones without locking.
type workerZones struct {
	all    *zones
	worker int16
	ids    map[string]int32
	open   []scheduler.Span
	spans  []scheduler.Span
	times  [maxZones]int64
	ran    [maxZones]bool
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
	w.ran[span.Task] = true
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
