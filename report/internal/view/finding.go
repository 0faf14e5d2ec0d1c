package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Finding is an incident, or the slowest tick, in the words that the terminal
// and the page share.
type Finding struct {
	result.Incident
	Slowest bool
	// Label says when, such as "frame 312", and Summary how much and where,
	// such as "+13.4 ms in task particles".
	Label, Summary string
	// Recorded gives the recording's own number for the frame, if it differs.
	Recorded string
}

// Findings returns the first most incidents, then the slowest tick.
func Findings(r *result.Result, most int) []Finding {
	var list []Finding
	for _, in := range format.First(r.Incidents, most) {
		list = append(list, NewFinding(r, in))
	}
	if in := r.Slowest; in != nil {
		f := Finding{Incident: *in, Slowest: true, Label: "slowest", Summary: fmt.Sprintf("tick %d took %s", in.Tick, wording.Duration(in.Worst))}
		if f.Scaled() && float64(f.Worst) > driftFactor*float64(f.Best()) {
			f.Summary += fmt.Sprintf(" (%s at its best)", wording.Duration(f.Best()))
		}
		list = append(list, f)
	}
	return list
}

// NewFinding words one incident of r.
func NewFinding(r *result.Result, in result.Incident) Finding {
	f := Finding{Incident: in, Label: when(in, r.Ticks), Summary: "+" + wording.Duration(in.Excess)}
	if first := r.Settings.FirstFrame; in.Frame != nil && first != 0 {
		f.Recorded = fmt.Sprintf("frame %d of the recording", *in.Frame+first)
	}
	if in.Cause == result.CauseSustained && in.Clip {
		f.Label, f.Summary = fmt.Sprint("tick ", in.Tick), "its usual work takes "+wording.Duration(f.Best())
		if in.Task != "" {
			f.Summary += ", most" + Where(in.Phase, in.Task)
		}
	} else if in.Cause == result.CauseSustained {
		ordinary := r.Tick.P50
		if f.Scaled() {
			ordinary = f.Best()
		} else if ordinary <= r.Settings.Budget && in.Tick < len(r.Series) { // over for only part of the run
			ordinary = r.Series[in.Tick].Total
		}
		f.Summary = "an ordinary tick takes " + wording.Duration(ordinary)
		if in.Task != "" {
			f.Summary += ", most" + Where(in.Phase, in.Task)
		}
	} else if in.Excess <= 0 {
		f.Summary = "over budget" + Where(in.Phase, in.Task)
	} else {
		f.Summary += cmp.Or(Where(in.Phase, in.Task), " over an ordinary tick")
	}
	return f
}

// Where writes " in task particles", " restoring part world" or nothing.
func Where(phase result.Phase, task string) string {
	switch {
	case task == wording.BotTask:
		return " in " + task
	case task != "" && phase == result.PhaseRestore:
		return " restoring part " + task
	case task != "" && phase == result.PhaseSave:
		return " saving part " + task
	case task != "":
		return " in task " + task
	case phase != "":
		return fmt.Sprintf(" in the %s phase", phase)
	}
	return ""
}

// Culprit names the guilty function and its place, or is empty.
func (f Finding) Culprit() string { return wording.FunctionAt(f.Function, f.File, f.Line) }

// Headline gives the summary and the culprit.
func (f Finding) Headline() string { return strings.TrimSuffix(f.Summary+": "+f.Culprit(), ": ") }

// Extent says which ticks were over budget, and by how much.
func (f Finding) Extent() string {
	switch {
	case f.Slowest || len(f.Ticks) == 0:
		return ""
	case len(f.Ticks) == 1:
		return fmt.Sprintf("tick %d took %s", f.Ticks[0], wording.Duration(f.Worst))
	}
	return fmt.Sprintf("ticks %s took up to %s", format.TickRanges(f.Ticks), wording.Duration(f.Worst))
}

// Spread reports whether the costs say more than the one function does.
func (f Finding) Spread() bool {
	return f.Slowest || f.Cause == result.CauseSustained || f.Cause == result.CauseGC
}

// Repeatable reports whether looping the tick is of any use.
func (f Finding) Repeatable() bool { return f.Cause != result.CauseMachine }

// Doubt warns that the function was named on thin evidence, or is empty.
func (f Finding) Doubt() string {
	if f.Loop == nil || f.Loop.Firm || f.Function == "" || f.Spread() {
		return ""
	}
	return bestGuess
}

const bestGuess = "the function is a best guess: time ran out before chance was ruled out"

// CauseText gives the cause and its evidence.
func (f Finding) CauseText() string {
	return strings.TrimSuffix(fmt.Sprintf("cause %s: %s", f.Cause, f.Evidence), ": ")
}

// NeedsEvidence reports whether a function would mislead, or be missing, without
// the evidence. The briefest outputs give it only then.
func (f Finding) NeedsEvidence() bool {
	return f.Evidence != "" && (f.Cause == result.CauseUnknown || f.Loop != nil && (f.Loop.PageFaults > 0 || f.Loop.Kernel > 0))
}

// Profiles lists the profiles that were taken.
func (f Finding) Profiles() []ProfileFile {
	all := []ProfileFile{
		{"CPU", f.CPUProfile}, {"wall clock", f.WallProfile},
		{"difference from an ordinary tick", f.DiffProfile}, {"allocations", f.HeapProfile},
	}
	return slices.DeleteFunc(all, func(p ProfileFile) bool { return p.Path == "" })
}

// ProfileFile is a profile in a result's folder.
type ProfileFile struct{ Name, Path string }

// CostAmount writes a cost's time, or else its bytes or its allocations.
func CostAmount(c result.Cost) string {
	switch {
	case c.Time != 0:
	case c.Bytes != 0:
		return wording.Bytes(c.Bytes)
	case c.Allocs != 0:
		return fmt.Sprint(c.Allocs, "×")
	}
	return wording.Duration(c.Time)
}

// CostLines gives each of the largest costs a line.
func CostLines(costs []result.Cost) (lines []string) {
	for _, c := range format.First(costs, BriefCosts) {
		lines = append(lines, amountLine(CostAmount(c), wording.FunctionAt(c.Function, c.File, c.Line)))
	}
	return lines
}

func amountLine(figure, name string) string { return fmt.Sprintf("%10s  %s", figure, name) }

// Guilty returns the function that most accounts for the verdict, in full and
// as it is shown with its place. Both are empty if there is none.
func Guilty(r *result.Result) (function, shown string) {
	if c := r.Comparison; c != nil && c.Function != "" {
		return c.Function, wording.FunctionAt(c.Function, c.File, c.Line)
	}
	if t := r.Triage; t != nil && len(t.Groups) > 0 {
		g := t.Groups[0]
		return g.Function, wording.FunctionAt(g.Function, g.File, g.Line)
	}
	if failures := Spotlit(r); len(failures) > 0 {
		// The verdict's reason is about the first, so another's function would mislead.
		c := failures[0].Guilty()
		return c.Function, wording.FunctionAt(c.Function, c.File, c.Line)
	}
	for _, in := range r.Incidents {
		if in.Function != "" {
			return in.Function, wording.FunctionAt(in.Function, in.File, in.Line)
		}
	}
	return "", ""
}
