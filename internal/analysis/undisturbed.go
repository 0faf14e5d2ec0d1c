package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// A task that is blocked for over blockingPercent of its time sleeps or waits for
// other threads. Less than that may be a hypervisor's doing.
const blockingPercent = 10

// Undisturbed is the digest of a run as it would have gone with free cores. Each
// call into the game takes its own time, less its wait for a core, and each step is
// those calls put through a model of the scheduler. Its breakdowns mean nothing, and
// its zones are as they were measured.
type Undisturbed struct {
	*Run
	// Modelled says that some step had several calls.
	Modelled bool
	// Blocks says that a task or part spent much time blocked. If that was for another
	// thread, it includes that thread's waits for a core, so times may be too long.
	Blocks bool

	layout  *timing.Layout
	models  [timing.Phases]*model
	workers int
	sharing float64
	// These are by phase, and then by task or part.
	took, blocked [timing.Phases][]int64
}

func newUndisturbed(l *timing.Layout, workers int, sharing float64) (*Undisturbed, error) {
	models, err := newModels(l.Tasks, l.Parts)
	u := &Undisturbed{layout: l, models: models, workers: max(1, workers), sharing: sharing}
	for phase := range timing.Phases {
		u.took[phase], u.blocked[phase] = make([]int64, l.Width(phase)), make([]int64, l.Width(phase))
	}
	return u, err
}

// DigestUndisturbed reads timings that have the calls' waits. workers is how many calls
// can run at once, and sharing is a [SharingCost]. With one of 0, calls that ran one
// after another stay so.
func DigestUndisturbed(path string, l *timing.Layout, workers int, sharing float64) (*Undisturbed, error) {
	u, err := newUndisturbed(l, workers, sharing)
	if err != nil {
		return nil, err
	}
	u.Run, err = digest(path, l, 1, func(t *timing.Tick) {
		var end int64
		for i, m := range u.removeWaits(t) {
			end += u.timeOf(m)
			t.Steps[i].End, u.Modelled = end, u.Modelled || m.calls > 1
		}
		t.RunQueue, t.Throttled = 0, 0
	})
	var all int64
	for _, took := range slices.Concat(u.took[:]...) {
		all += took
	}
	for phase, blocked := range u.blocked {
		for i, time := range blocked {
			// What hardly matters to the tick cannot spoil its estimate.
			u.Blocks = u.Blocks || 100*time > blockingPercent*max(u.took[phase][i], all*blockingPercent/100)
		}
	}
	return u, err
}

// removeWaits shortens a tick's spans, and returns its steps.
func (u *Undisturbed) removeWaits(t *timing.Tick) []modelled {
	steps, first := make([]modelled, len(t.Steps)), 0
	for i, step := range t.Steps {
		start, end := t.Bounds(i)
		spans := t.Spans[first:step.SpanEnd]
		if len(spans) == 0 {
			spans = []scheduler.Span{{Start: start, End: end}}
		}
		m := modelled{phase: step.Phase, frame: step.Frame, calls: len(spans), shared: overlap(spans)}
		costs := make([][]int64, u.layout.Width(step.Phase))
		for i := range spans {
			cost := u.shorten(&spans[i], step.Phase, t.Waits)
			costs[spans[i].Task], m.serial = append(costs[spans[i].Task], cost), m.serial+cost
		}
		m.time = m.serial
		if m.calls > 1 {
			m.time = min(end-start, u.models[step.Phase].simulate(costs, u.workers, -1))
		}
		steps[i], first = m, step.SpanEnd
	}
	return steps
}

// timeOf is a step's time with free cores.
func (u *Undisturbed) timeOf(m modelled) int64 {
	switch {
	case m.shared || !m.gains():
		return m.time
	case u.sharing == 0:
		return m.serial
	}
	return min(m.serial, int64(float64(m.time)*u.sharing))
}

// shorten takes a call's wait for a core off its span, and returns what is left.
func (u *Undisturbed) shorten(s *scheduler.Span, phase timing.Phase, waits []timing.Wait) int64 {
	i := slices.IndexFunc(waits, func(w timing.Wait) bool { return w.Worker == int(s.Worker) && s.Start <= w.At && w.At < s.End })
	if i >= 0 {
		s.End = max(s.Start, s.End-max(0, waits[i].ForCore))
		u.blocked[phase][s.Task] += waits[i].Blocked
	}
	u.took[phase][s.Task] += length(*s)
	return length(*s)
}

// Times returns the columns that are times of the tick, its phases, tasks and parts,
// named as budgets name them.
func (r *Run) Times() []result.Column {
	field := func(name string, of func(result.Tick) int64) result.Column {
		values := make([]int64, len(r.Series))
		for n, t := range r.Series {
			values[n] = of(t)
		}
		return result.Column{Name: name, Values: values}
	}
	columns := []result.Column{
		field(budget.Tick, func(t result.Tick) int64 { return t.Total }),
		field(budget.Restore, func(t result.Tick) int64 { return t.Restore }),
		field(budget.Save, func(t result.Tick) int64 { return t.Save }),
		field(budget.CriticalPath, func(t result.Tick) int64 { return t.CriticalPath }),
	}
	for i, task := range r.layout.Tasks {
		columns = append(columns, result.Column{Name: "task." + task.Name, Values: r.tasks[i]})
	}
	for i, part := range r.layout.Parts {
		columns = append(columns,
			result.Column{Name: "part." + part.Name + ".restore", Values: r.restores[i]}, result.Column{Name: "part." + part.Name + ".save", Values: r.saves[i]})
	}
	return columns
}
