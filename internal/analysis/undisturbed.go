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

	models  [timing.Phases]*model
	workers int
	// These are by phase, and then by task or part.
	took, blocked [timing.Phases][]int64
}

// DigestUndisturbed reads timings that have the calls' waits. workers is how many
// calls can run at once.
func DigestUndisturbed(path string, l *timing.Layout, ticks, workers int) (*Undisturbed, error) {
	models, err := newModels(l.Tasks, l.Parts)
	if err != nil {
		return nil, err
	}
	u := &Undisturbed{Run: NewRun(l, ticks), models: models, workers: max(1, workers)}
	for phase := range timing.Phases {
		u.took[phase], u.blocked[phase] = make([]int64, l.Width(phase)), make([]int64, l.Width(phase))
	}
	err = timing.Read(path, l, nil, func(n int, t *timing.Tick) {
		u.removeWaits(t)
		u.add(n, t)
	})
	var all int64
	for _, tick := range u.Series {
		all += tick.Total
	}
	for phase, blocked := range u.blocked {
		for i, time := range blocked {
			// What hardly matters to the tick cannot spoil its estimate.
			u.Blocks = u.Blocks || 100*time > blockingPercent*max(u.took[phase][i], all*blockingPercent/100)
		}
	}
	return u, err
}

// removeWaits rewrites a tick.
func (u *Undisturbed) removeWaits(t *timing.Tick) {
	var start, end int64 // of the step as measured, and of the one before it as rewritten
	first := 0
	for i := range t.Steps {
		step := &t.Steps[i]
		took := step.End - start
		if spans := t.Spans[first:step.SpanEnd]; len(spans) == 0 {
			only := scheduler.Span{Start: start, End: step.End}
			took = u.shorten(&only, step.Phase, t.Waits)
		} else {
			costs := make([][]int64, u.layout.Width(step.Phase))
			for i := range spans {
				costs[spans[i].Task] = append(costs[spans[i].Task], u.shorten(&spans[i], step.Phase, t.Waits))
			}
			took = min(took, u.models[step.Phase].simulate(costs, u.workers, -1))
			u.Modelled = u.Modelled || len(spans) > 1
		}
		start, first, end = step.End, step.SpanEnd, end+took
		step.End = end
	}
	t.RunQueue = 0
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
