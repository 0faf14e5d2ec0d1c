// Package analysis turns raw timings into figures, critical paths, incidents
// and trends.
package analysis

import (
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
	spans  []scheduler.Span

	// Each of these is indexed by task, part or zone, and then by tick.
	tasks, zones           [][]int64
	saves, restores, sizes [][]int64
	zoneNames              []string
	// These are by task.
	passes, critical []int
	criticalTime     []int64
}

// Digest reads the timings at path. ticks is how many to make room for.
func Digest(path string, l *timing.Layout, ticks int) (*Run, error) {
	r := NewRun(l, ticks)
	return r, timing.Read(path, l, nil, r.add)
}

// NewRun returns the digest of a run that has had no tick yet.
func NewRun(l *timing.Layout, ticks int) *Run {
	columns := func(n int) [][]int64 {
		c := make([][]int64, n)
		for i := range c {
			c[i] = make([]int64, 0, ticks)
		}
		return c
	}
	return &Run{
		Series: make([]result.Tick, 0, ticks), layout: l, graphs: newGraphs(l),
		tasks: columns(len(l.Tasks)), saves: columns(len(l.Parts)), restores: columns(len(l.Parts)), sizes: columns(len(l.Parts)),
		passes: make([]int, len(l.Tasks)), critical: make([]int, len(l.Tasks)), criticalTime: make([]int64, len(l.Tasks)),
	}
}

func (r *Run) add(n int, t *timing.Tick) {
	for _, name := range t.NewZones {
		r.zoneNames, r.zones = append(r.zoneNames, name), append(r.zones, make([]int64, n))
	}
	for _, group := range [][][]int64{r.tasks, r.zones, r.saves, r.restores, r.sizes} {
		for i := range group {
			group[i] = append(group[i], 0)
		}
	}
	tick := result.Tick{Total: t.Total(), Late: t.Late, RunQueue: t.RunQueue, Throttled: t.Throttled, GC: t.GC, Checksum: t.Checksum}
	for i := range t.Steps {
		r.addStep(n, &tick, t, i)
	}
	for zone, time := range t.ZoneTimes[:min(len(t.ZoneTimes), len(r.zones))] {
		r.zones[zone][n] = time
	}
	for part, size := range t.PartBytes {
		r.sizes[part][n] = int64(size)
		tick.SnapshotBytes += int64(size)
	}
	r.Series = append(r.Series, tick)
	r.Steps.add(t, cap(r.Series))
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
	r.spans = t.StepSpans(r.spans[:0], i)
	for _, s := range r.spans {
		tick.Work += length(s)
		if int(s.Task) < len(columns) { // the fix-up has no column
			columns[s.Task][n] += length(s)
		}
		if !phase.OnParts() && s.Chunk == 0 {
			r.passes[s.Task]++
		}
	}
	r.graphs[phase].addBreakdown(&tick.Breakdown, r.spans, start, end)
	tick.CriticalPath += r.graphs[phase].criticalPath(r.spans, func(span int) {
		if !phase.OnParts() {
			r.critical[r.spans[span].Task]++
			r.criticalTime[r.spans[span].Task] += length(r.spans[span])
		}
	})
	// A program with several parts need not say how long each took.
	if ownJobs(r.layout) || phase.OnParts() && len(r.spans) == 1 && length(r.spans[0]) == 0 {
		tick.CriticalPath += outsideSpans(r.spans, start, end)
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
	for i, task := range r.layout.Tasks {
		task.Time, task.Critical = result.Summarize(r.tasks[i]), float64(r.critical[i])/float64(max(1, r.passes[i]))
		task.CriticalTime = r.criticalTime[i] / int64(max(1, res.Ticks))
		res.Tasks = append(res.Tasks, task)
	}
	for i, part := range r.layout.Parts {
		part.Bytes, part.Save = result.Summarize(r.sizes[i]), result.Summarize(r.saves[i])
		part.Restore = over(restoring, func(n int, _ *result.Tick) int64 { return r.restores[i][n] })
		res.Parts = append(res.Parts, part)
	}
	for i, name := range r.zoneNames {
		res.Zones = append(res.Zones, result.Zone{Name: name, Time: result.Summarize(r.zones[i])})
	}
}
