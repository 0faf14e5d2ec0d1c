package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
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
		f.Shares, err = analysis.CriticalShares(m.Figures, m.Layout, m.Logs, f.Tick, f.Value)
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
