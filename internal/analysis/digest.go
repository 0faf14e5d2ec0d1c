// Package analysis turns raw timings into figures, critical paths, incidents
// and trends.
package analysis

import (
	"runtime"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// Run is the digest of one file of timings. It keeps sums by tick, and leaves
// the spans on disk, so that a long run fits in memory.
type Run struct {
	Series []result.Tick
	Steps  Steps

	layout *timing.Layout
	graphs [timing.Phases]*graph
	spare  [1]scheduler.Span
	// In a piece, these are the ticks that it covers.
	first, ticks int

	// Each of these is indexed by task, part or zone, and then by tick.
	tasks, zones           [][]int64
	saves, restores, sizes [][]int64
	zoneNames              []string
	// These are by task.
	passes, critical []int
	criticalTime     []int64
}

// Digest reads the log at path, on all cores.
func Digest(path string, l *timing.Layout) (*Run, error) {
	return digest(path, l, runtime.GOMAXPROCS(0), func(*timing.Tick) {})
}

// digest reads a log in so many pieces at most, and first lets adjust change each tick.
func digest(path string, l *timing.Layout, most int, adjust func(*timing.Tick)) (*Run, error) {
	stretches, err := timing.Split(path, most)
	if err != nil {
		return nil, err
	}
	last := stretches[len(stretches)-1]
	r := NewRun(l, last.First+last.Ticks)
	pieces := make([]*Run, len(stretches))
	err = atOnce(len(stretches), func(i int) error {
		pieces[i] = r.piece(stretches[i].First, stretches[i].Ticks)
		return stretches[i].Read(l, nil, func(n int, t *timing.Tick) {
			adjust(t)
			pieces[i].add(n, t)
		})
	})
	for _, piece := range pieces {
		r.join(piece)
	}
	return r, err
}

// NewRun returns the digest of a run of so many ticks, with every figure 0.
func NewRun(l *timing.Layout, ticks int) *Run {
	columns := func(n int) [][]int64 {
		c := make([][]int64, n)
		for i := range c {
			c[i] = make([]int64, ticks)
		}
		return c
	}
	return &Run{
		Series: make([]result.Tick, ticks), layout: l,
		tasks: columns(len(l.Tasks)), saves: columns(len(l.Parts)), restores: columns(len(l.Parts)), sizes: columns(len(l.Parts)),
		passes: make([]int, len(l.Tasks)), critical: make([]int, len(l.Tasks)), criticalTime: make([]int64, len(l.Tasks)),
	}
}

// piece returns a digest for some of r's ticks, which writes into r's series and columns.
// It has the rest to itself until it is joined: its steps, its zones and its counts.
func (r *Run) piece(first, ticks int) *Run {
	p := NewRun(r.layout, 0)
	p.Series, p.tasks, p.saves, p.restores, p.sizes = r.Series, r.tasks, r.saves, r.restores, r.sizes
	p.graphs, p.first, p.ticks = newGraphs(r.layout), first, ticks
	return p
}

// join takes in the pieces in their order.
func (r *Run) join(piece *Run) {
	r.Steps.extend(&piece.Steps)
	for task := range r.passes {
		r.passes[task] += piece.passes[task]
		r.critical[task] += piece.critical[task]
		r.criticalTime[task] += piece.criticalTime[task]
	}
	for _, name := range piece.zoneNames {
		r.zoneNames, r.zones = append(r.zoneNames, name), append(r.zones, make([]int64, len(r.Series)))
	}
	for zone, times := range piece.zones[:min(len(piece.zones), len(r.zones))] {
		copy(r.zones[zone][piece.first:], times)
	}
}

func (r *Run) add(n int, t *timing.Tick) {
	tick := result.Tick{Total: t.Total(), Late: t.Late, RunQueue: t.RunQueue, Throttled: t.Throttled, GC: t.GC, Checksum: t.Checksum}
	for i := range t.Steps {
		r.addStep(n, &tick, t, i)
	}
	r.zoneNames = append(r.zoneNames, t.NewZones...)
	for zone, time := range t.ZoneTimes {
		if zone == len(r.zones) {
			r.zones = append(r.zones, make([]int64, r.ticks))
		}
		r.zones[zone][n-r.first] = time
	}
	for part, size := range t.PartBytes {
		r.sizes[part][n] = int64(size)
		tick.SnapshotBytes += int64(size)
	}
	r.Series[n] = tick
	r.Steps.add(t.Steps, t.Throttled, r.ticks)
}

func (r *Run) addStep(n int, tick *result.Tick, t *timing.Tick, i int) {
	phase := t.Steps[i].Phase
	start, end := t.Bounds(i)
	columns := r.tasks
	switch phase {
	case timing.Restore:
		tick.Restore, columns = tick.Restore+end-start, r.restores
	case timing.Save:
		tick.Save, columns = tick.Save+end-start, r.saves
	case timing.Resimulate:
		tick.Resimulation += end - start
		tick.Depth++
	case timing.Render:
		tick.Render += end - start
	default:
		tick.Confirm += end - start
	}
	g, spans := r.graphs[phase], t.SpansOf(i, &r.spare)
	g.gather(spans)
	for index := range g.tasks {
		sum := &g.tasks[index]
		tick.Work += sum.time
		if index < len(columns) { // the fix-up has no column
			columns[index][n] += sum.time
		}
		if !phase.OnParts() {
			r.passes[index] += sum.passes
		}
	}
	g.addBreakdown(&tick.Breakdown, spans, start, end)
	tick.CriticalPath += g.gatheredPath(spans, func(span int) {
		if !phase.OnParts() {
			r.critical[spans[span].Task]++
			r.criticalTime[spans[span].Task] += length(spans[span])
		}
	})
	// A program with several parts need not say how long each took.
	if ownJobs(r.layout) || phase.OnParts() && len(spans) == 1 && length(spans[0]) == 0 {
		tick.CriticalPath += outsideSpans(spans, start, end)
	}
}

// Columns returns the figures by task, part and zone.
func (r *Run) Columns() (columns []result.Column) {
	add := func(name string, values []int64) {
		columns = append(columns, result.Column{Name: name, Values: values})
	}
	for i, task := range r.layout.Tasks {
		add("task."+task.Name, r.tasks[i])
	}
	for i, part := range r.layout.Parts {
		add("part."+part.Name+".restore", r.restores[i])
		add("part."+part.Name+".save", r.saves[i])
		add("part."+part.Name+".bytes", r.sizes[i])
	}
	for i, name := range r.zoneNames {
		add("zone."+name, r.zones[i])
	}
	return columns
}

// Summarize fills in res's figures.
func (r *Run) Summarize(res *result.Result) {
	res.Ticks, res.Series, res.Columns = len(r.Series), r.Series, r.Columns()
	res.Abilities = slices.Clone(r.layout.Abilities)
	if len(r.zones) > 0 {
		res.Abilities = append(res.Abilities, "zones")
	}
	for _, t := range r.Series {
		res.ResimulatedFrames += t.Depth
		if t.Depth > 0 {
			res.Rollbacks++
		}
		if budget := res.Settings.Budget; budget > 0 && t.Total > budget {
			res.TicksOverBudget++
		}
	}
	over := func(keep func(*result.Tick) bool, value func(n int, t *result.Tick) int64) result.Stats {
		values := make([]int64, 0, len(r.Series))
		for n := range r.Series {
			if t := &r.Series[n]; keep(t) {
				values = append(values, value(n, t))
			}
		}
		return result.Summarize(values)
	}
	all := func(*result.Tick) bool { return true }
	restoring := func(t *result.Tick) bool { return t.Depth > 0 }
	res.Breakdown = result.Breakdown{
		Work:          over(all, func(_ int, t *result.Tick) int64 { return t.Breakdown.Work }).Mean,
		WorkerWait:    over(all, func(_ int, t *result.Tick) int64 { return t.Breakdown.WorkerWait }).Mean,
		ExclusiveWait: over(all, func(_ int, t *result.Tick) int64 { return t.Breakdown.ExclusiveWait }).Mean,
		Overhead:      over(all, func(_ int, t *result.Tick) int64 { return t.Breakdown.Overhead }).Mean,
	}
	res.Tick = over(all, func(_ int, t *result.Tick) int64 { return t.Total })
	res.Restore = over(restoring, func(_ int, t *result.Tick) int64 { return t.Restore })
	res.Resimulation = over(all, func(_ int, t *result.Tick) int64 { return t.Resimulation })
	res.Save = over(all, func(_ int, t *result.Tick) int64 { return t.Save })
	res.Render = over(all, func(_ int, t *result.Tick) int64 { return t.Render })
	res.CriticalPath = over(all, func(_ int, t *result.Tick) int64 { return t.CriticalPath })
	res.SnapshotBytes = over(all, func(_ int, t *result.Tick) int64 { return t.SnapshotBytes })
	times, sizes, saves, zones := summarizeEach(r.tasks), summarizeEach(r.sizes), summarizeEach(r.saves), summarizeEach(r.zones)
	for i, task := range r.layout.Tasks {
		task.Time, task.Critical = times[i], float64(r.critical[i])/float64(max(1, r.passes[i]))
		task.CriticalTime = r.criticalTime[i] / int64(max(1, res.Ticks))
		res.Tasks = append(res.Tasks, task)
	}
	for i, part := range r.layout.Parts {
		part.Bytes, part.Save = sizes[i], saves[i]
		part.Restore = over(restoring, func(n int, _ *result.Tick) int64 { return r.restores[i][n] })
		res.Parts = append(res.Parts, part)
	}
	for i, name := range r.zoneNames {
		res.Zones = append(res.Zones, result.Zone{Name: name, Time: zones[i]})
	}
}

// summarizeEach returns the statistics of each column, worked out on all cores.
func summarizeEach(columns [][]int64) []result.Stats {
	stats, shares := make([]result.Stats, len(columns)), min(runtime.GOMAXPROCS(0), len(columns))
	_ = atOnce(shares, func(share int) error { // it cannot fail
		for i := share; i < len(columns); i += shares {
			stats[i] = result.Summarize(columns[i])
		}
		return nil
	})
	return stats
}
