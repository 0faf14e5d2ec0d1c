package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// mostShares is as many tasks or parts as a failed budget lists.
const mostShares = 8

// scope is the part of a tick that a quantity covers. The zero value is all of it.
type scope struct {
	phase result.Phase // a save or a restore
	task  string       // or, with a phase, the part
	zone  string
}

func scopeOf(quantity string) scope {
	kind, name, _ := strings.Cut(quantity, ".")
	switch kind {
	case budget.Restore, budget.Save:
		return scope{phase: result.Phase(kind)}
	case "task":
		return scope{task: name}
	case "zone":
		return scope{zone: name}
	case "part":
		dot := strings.LastIndex(name, ".")
		return scope{phase: partPhase(result.Phase(name[dot+1:])), task: name[:max(dot, 0)]}
	}
	return scope{}
}

// partPhase returns phase if it works on parts, and otherwise nothing. A task and
// a part may have the same name.
func partPhase(phase result.Phase) result.Phase {
	if phase == result.PhaseRestore || phase == result.PhaseSave {
		return phase
	}
	return ""
}

// holds reports whether a task or part, in a phase, lies in the scope.
func (s scope) holds(phase result.Phase, task string) bool {
	switch {
	case s.zone != "":
		return phase == protocol.ZonePhase
	case s == scope{}:
		return true
	}
	return phase != "" && partPhase(phase) == s.phase && (s.task == "" || s.task == task)
}

func (s scope) has(sample superpause.Sample) bool {
	return s.holds(result.Phase(sample.Label("phase")), sample.Label("task"))
}

// divide fills in what the timings say of a failure's tick.
func (f *failure) divide(m job.Measured) (err error) {
	f.Phase, f.Task, f.Profiled = f.scope.phase, f.scope.task, f.Value
	add := func(phase result.Phase, name, quantity string) {
		if runs := budget.EvidenceOf(m.Figures, quantity); runs.RunsTo(f.Tick+1) > 0 {
			f.Shares = append(f.Shares, result.Share{Phase: phase, Name: name, Value: runs.Best(f.Tick)})
		}
	}
	addParts := func(phase result.Phase, figure string) {
		for _, part := range m.Figures.Parts {
			add(phase, part.Name, "part."+part.Name+"."+figure)
		}
	}
	switch {
	case f.Quantity == budget.Tick:
		for _, task := range m.Figures.Tasks {
			add("", task.Name, "task."+task.Name)
		}
		addParts(result.PhaseRestore, budget.Restore)
		addParts(result.PhaseSave, budget.Save)
	case f.Quantity == budget.CriticalPath:
		f.Shares, err = criticalShares(m, f.Tick, f.Value)
	case f.Quantity == budget.Restore || f.Quantity == budget.Save:
		addParts(f.scope.phase, f.Quantity)
	case f.onSize():
		addParts("", "bytes")
	}
	if f.unit != "ns" {
		f.Profiled = 0
	}
	f.Shares = slices.DeleteFunc(f.Shares, func(s result.Share) bool { return s.Value == 0 })
	slices.SortStableFunc(f.Shares, func(a, b result.Share) int { return cmp.Compare(b.Value, a.Value) })
	f.Shares = f.Shares[:min(len(f.Shares), mostShares)]
	if len(f.Shares) == 0 || f.Task != "" {
		return err
	}
	f.Phase, f.Task = f.Shares[0].Phase, f.Shares[0].Name
	// Samples cannot tell the path from the work beside it, so only its longest task is profiled.
	if f.Quantity == budget.CriticalPath {
		f.scope, f.Profiled = scope{phase: f.Phase, task: f.Task}, f.Shares[0].Value
	}
	return err
}

func (f *failure) onAllocations() bool {
	return f.Quantity == budget.Allocs || f.Quantity == budget.AllocBytes
}

func (f *failure) onSize() bool { return f.unit == "bytes" && !f.onAllocations() }

// criticalShares divides a tick's critical path among tasks and parts, in the run
// in which it was shortest. A stored result lacks its replays' spans, so the shares
// are scaled to best, the path's length in any run.
func criticalShares(m job.Measured, tick int, best int64) (shortest []result.Share, err error) {
	details := slices.Clone(m.Figures.Details)
	// Details reads the ticks that a result's incidents name.
	wanted := &result.Result{Tasks: m.Figures.Tasks, Parts: m.Figures.Parts, Incidents: []result.Incident{{Tick: tick}}}
	for _, log := range m.Logs {
		found, err := analysis.Details(log, m.Layout, wanted)
		if err != nil {
			return nil, err
		}
		details = append(details, found...)
	}
	var least int64
	for _, d := range details {
		if d.Tick != tick || len(d.Steps) == 0 { // a short replay did not time it
			continue
		}
		if shares, length := pathOf(m.Figures, d); shortest == nil || length < least {
			shortest, least = shares, length
		}
	}
	for i, s := range shortest {
		shortest[i].Value = int64(float64(s.Value) * min(1, float64(best)/float64(max(least, 1))))
	}
	return shortest, nil
}

func pathOf(figures *result.Result, d result.Detail) (shares []result.Share, length int64) {
	places := map[result.Share]int{}
	for _, step := range d.Steps {
		for _, span := range step.Spans {
			if !span.Critical {
				continue
			}
			key := result.Share{Phase: partPhase(step.Phase), Name: spanName(figures, step.Phase, span)}
			if _, seen := places[key]; !seen {
				places[key], shares = len(shares), append(shares, key)
			}
			shares[places[key]].Value += span.End - span.Start
			length += span.End - span.Start
		}
	}
	return shares, length
}

func spanName(figures *result.Result, phase result.Phase, span result.Span) string {
	switch {
	case partPhase(phase) == "":
		return figures.Tasks[span.Index].Name
	case span.Index < len(figures.Parts):
		return figures.Parts[span.Index].Name
	}
	return timing.FixUp
}
