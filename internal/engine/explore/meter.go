package explore

import (
	"math"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/scheduler"
)

// The first measures of every game.
const (
	MeasurePass = iota
	MeasureRestore
	MeasureSave
	MeasureBytes
)

// PassName names MeasurePass, on which no budget can be set.
const PassName = "pass"

// meter turns the engine's ticks into measures.
type meter struct {
	layout *timing.Layout
	names  []string
	// These are where the measures of each kind begin. A game of one part has none for it.
	tasks, parts, zones int
	peak, least         []float32 // since the last reset; least is infinite for what did not run
	sums                []float32 // of one step
	spans               []scheduler.Span
}

// Each part has these measures, in this order.
const (
	partSave = iota
	partRestore
	partBytes
	perPart
)

func newMeter(l *timing.Layout) meter {
	m := meter{layout: l, names: []string{PassName, budget.Restore, budget.Save, budget.SnapshotBytes}}
	m.tasks = len(m.names)
	for _, t := range l.Tasks {
		m.names = append(m.names, "task."+t.Name)
	}
	m.parts = len(m.names)
	for i := 0; i < len(l.Parts) && len(l.Parts) > 1; i++ {
		name := "part." + l.Parts[i].Name
		m.names = append(m.names, name+".save", name+".restore", name+".bytes")
	}
	m.zones = len(m.names)
	m.reset()
	return m
}

func (m *meter) reset() {
	m.peak, m.least = m.peak[:0], m.least[:0]
	m.grow()
}

func (m *meter) grow() {
	for len(m.peak) < len(m.names) {
		m.peak, m.least = append(m.peak, 0), append(m.least, float32(math.Inf(1)))
	}
	m.sums = slices.Grow(m.sums[:0], len(m.names))[:len(m.names)]
}

func (m *meter) note(measure int, value float32) {
	m.peak[measure], m.least[measure] = max(m.peak[measure], value), min(m.least[measure], value)
}

// restore returns the measures of a tick that is only a restore.
func (m *meter) restore(t *timing.Tick) []float32 {
	m.reset()
	m.passes(nil, t)
	return slices.Clone(m.peak)
}

// passes notes a tick's measures, and appends its passes to list.
func (m *meter) passes(list []Pass, t *timing.Tick) []Pass {
	if len(t.NewZones) > 0 {
		for _, name := range t.NewZones {
			m.names = append(m.names, "zone."+name)
		}
		m.grow()
	}
	first, confirmed := len(list), 0
	for i, step := range t.Steps {
		start, end := t.Bounds(i)
		took := float32(end - start)
		m.spans = t.StepSpans(m.spans[:0], i)
		switch step.Phase {
		case timing.Restore:
			m.note(MeasureRestore, took)
			m.noteParts(partRestore)
		case timing.Save:
			m.note(MeasureSave, took)
			m.noteParts(partSave)
			m.noteSizes(t.PartBytes)
			list[len(list)-1].Save = max(took, 1)
		case timing.Confirm:
			m.noteTasks()
			list[first+confirmed].Once += took
			confirmed++
		default:
			once := min(m.noteTasks(), took)
			m.note(MeasurePass, took)
			list = append(list, Pass{Play: took - once, Once: once})
		}
	}
	for zone, took := range t.ZoneTimes {
		m.note(m.zones+zone, float32(took)/float32(max(1, len(list)-first)))
	}
	return list
}

// noteTasks takes in the spans of a pass, and returns the time of its render-only tasks.
func (m *meter) noteTasks() (once float32) {
	sums := m.sums[m.tasks:m.parts]
	clear(sums)
	for _, s := range m.spans {
		sums[s.Task] += float32(s.End - s.Start)
	}
	for task, took := range sums {
		if took > 0 {
			m.note(m.tasks+task, took)
		}
		if m.layout.Tasks[task].When == "render" {
			once += took
		}
	}
	return once
}

func (m *meter) noteParts(figure int) {
	for _, s := range m.spans {
		if at := m.parts + int(s.Task)*perPart + figure; at < m.zones { // a fix-up is no part
			m.note(at, float32(s.End-s.Start))
		}
	}
}

func (m *meter) noteSizes(sizes []int) {
	total := 0
	for part, size := range sizes {
		if total += size; m.parts < m.zones {
			m.note(m.parts+part*perPart+partBytes, float32(size))
		}
	}
	m.note(MeasureBytes, float32(total))
}
