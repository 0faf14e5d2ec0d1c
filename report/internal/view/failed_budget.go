package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// FailedBudget is a failed budget with its own evidence, in the words that every output shares.
type FailedBudget struct {
	Check result.Check
	// Evidence is empty unless Found is set.
	result.Evidence
	Found bool
	// Incidents stand in for evidence: of the longest tick, or in an older result.
	Incidents []Finding

	quantity string
}

// unknownTick is the tick of the allocation sites of an older result.
const unknownTick = -1

// failedBudgets returns the budgets that r failed, in the order of its checks.
func failedBudgets(r *result.Result) (list []FailedBudget) {
	for _, c := range r.Checks {
		if c.Verdict == result.Fail {
			list = append(list, NewFailedBudget(r, c))
		}
	}
	return list
}

// NewFailedBudget words one of r's failed checks.
func NewFailedBudget(r *result.Result, c result.Check) FailedBudget {
	f := FailedBudget{Check: c, Evidence: *cmp.Or(c.Evidence, new(result.Evidence)), Found: c.Evidence != nil}
	f.quantity, _ = splitCheck(c)
	// An older result has the sites in a list of its own.
	if sites := r.AllocationSites; f.quantity == budget.AllocBytes && len(f.Costs) == 0 && len(sites) > 0 && (!f.Found || f.Gap == result.GapOtherBuild) {
		f.Evidence, f.Found = result.Evidence{Tick: unknownTick, Function: sites[0].Function, File: sites[0].File, Line: sites[0].Line, Costs: sites}, true
	}
	if !f.Found {
		f.Incidents = slices.DeleteFunc(Findings(r, BriefIncidents), func(in Finding) bool {
			return !f.explainedBy(in) || in.Clip && f.quantity == budget.Tick && in.Worst <= c.Limit
		})
	}
	return f
}

// splitCheck returns the quantity and the statistic that a check limits.
func splitCheck(c result.Check) (quantity, stat string) {
	dot := strings.LastIndex(c.Name, ".")
	return c.Name[:max(dot, 0)], c.Name[dot+1:]
}

// explainedBy reports whether an incident is about the time that the budget limits.
func (f FailedBudget) explainedBy(in Finding) bool {
	if in.Cause == result.CauseMachine || in.Slowest {
		return false
	}
	onPart := in.Phase == result.PhaseSave || in.Phase == result.PhaseRestore
	return f.quantity == budget.Tick || f.quantity == "task."+in.Task && !onPart
}

// Spotlit returns the failures that come straight after the verdict. There are none
// if the only one has no evidence but the incidents, which then lead by themselves.
func Spotlit(r *result.Result) []FailedBudget {
	list := failedBudgets(r)
	if len(list) == 1 && !list[0].Found && (list[0].quantity == budget.Tick || len(list[0].Incidents) > 0) {
		return nil
	}
	return list
}

// Title gives the budget, its figure and its limit.
func (f FailedBudget) Title() string { return CheckText(f.Check) }

// Summary says what the tick of the evidence does, and where.
func (f FailedBudget) Summary() string {
	tick, amount := fmt.Sprint("tick ", f.Tick), format.Quantity(f.Value, f.Check.Unit)
	kind, name, _ := strings.Cut(f.quantity, ".")
	place := Where(f.Phase, f.Task)
	switch {
	case !f.Found:
		return ""
	case f.Tick == unknownTick:
		return "in the tick that allocates most"
	case kind == budget.Allocs:
		return tick + " makes " + wording.Count(int(f.Value), "allocation")
	case kind == budget.AllocBytes:
		return tick + " allocates " + amount
	case kind == budget.SnapshotBytes:
		return fmt.Sprintf("the snapshot of %s holds %s%s", tick, amount, strings.TrimSuffix(", most in part "+f.Task, ", most in part "))
	case f.Check.Unit == "bytes":
		return fmt.Sprintf("part %s holds %s in %s", f.Task, amount, tick)
	case kind == "zone":
		return fmt.Sprintf("at its best %s spends %s in zone %s", tick, amount, name)
	case kind == "task" || kind == "part":
		return fmt.Sprintf("at its best %s spends %s%s", tick, amount, place)
	}
	subject := "at its best " + tick
	if kind != budget.Tick {
		subject = fmt.Sprintf("at its best the %s of %s", strings.ReplaceAll(kind, "_", " "), tick)
	}
	switch {
	case f.Task == "":
		return subject + " takes " + amount
	case f.Function != "" && kind != budget.CriticalPath: // the largest task need not hold the largest function
		return subject + " takes " + amount + ", with its largest cost" + place
	}
	return subject + " takes " + amount + ", most" + place
}

// Culprit names the function and its place, or is empty.
func (f FailedBudget) Culprit() string { return wording.FunctionAt(f.Function, f.File, f.Line) }

// Headline gives the summary and the culprit.
func (f FailedBudget) Headline() string {
	return strings.TrimSuffix(f.Summary()+": "+f.Culprit(), ": ")
}

// Calls returns the chain as a finding, which words it.
func (f FailedBudget) Calls() Finding { return Finding{Incident: result.Incident{Chain: f.Chain}} }

var gaps = map[result.Gap]string{
	result.GapPauseOff:   "not profiled, because of --pause off",
	result.GapOtherBuild: "not profiled: only the build and the kind of machine that measured a result can do that",
	result.GapOutOfTime:  "not profiled, as other failed budgets used up the time: gate this one alone",
	result.GapStopped:    "its profile was not finished",
	result.GapNoSamples:  "its profile does not show which function that is",
}

// Note says why there is no function, or what to know of it. It may be empty.
func (f FailedBudget) Note() string {
	notes := format.NonEmpty(gaps[f.Gap])
	if f.Waits {
		notes = append(notes, "the time is spent waiting, in a sleep, a lock or I/O")
	}
	if f.Guess {
		notes = append(notes, bestGuess)
	}
	return strings.Join(notes, "; ")
}

// Amount is one row of a list of shares.
type Amount struct{ Figure, Name string }

// Amounts lists the tasks or parts, unless there is only one.
func (f FailedBudget) Amounts() (list []Amount) {
	if len(f.Shares) < 2 {
		return nil
	}
	for _, s := range f.Shares {
		name := "part " + s.Name
		if f.Check.Unit == "ns" {
			name = strings.TrimPrefix(strings.TrimSpace(Where(s.Phase, s.Name)), "in ")
		}
		list = append(list, Amount{format.Quantity(s.Value, f.Check.Unit), name})
	}
	return list
}

// AmountsTitle says what the shares are.
func (f FailedBudget) AmountsTitle() string {
	switch {
	case f.Check.Unit != "ns":
		return "largest parts of the snapshot"
	case f.quantity == budget.CriticalPath:
		return "longest on the path"
	case f.quantity == budget.Tick:
		return "largest tasks and parts, summed over threads"
	}
	return "slowest parts"
}

// ListedCosts returns the costs, or nothing if they say no more than the headline does.
func (f FailedBudget) ListedCosts() []result.Cost {
	if len(f.Costs) < 2 && f.Check.Unit == "ns" {
		return nil
	}
	return f.Costs
}

// CostsTitle says what the costs are.
func (f FailedBudget) CostsTitle() string {
	switch {
	case f.Check.Unit != "ns":
		return "allocation sites"
	case f.Profiled != f.Value:
		return fmt.Sprintf("largest costs of %s%s, each without its callees", wording.Duration(f.Profiled), Where(f.Phase, f.Task))
	}
	return "largest costs, each without its callees"
}

// Lines gives all of the evidence as plain text, with chains of at most width characters.
func (f FailedBudget) Lines(width int) (lines []string) {
	for _, in := range f.Incidents {
		lines = slices.Concat(lines, []string{in.Label + ": " + in.Headline()}, in.ChainLines(width), format.NonEmpty(in.HolderText(width)))
		if in.NeedsEvidence() {
			lines = append(lines, in.CauseText())
		}
	}
	lines = slices.Concat(lines, format.NonEmpty(f.Headline()), f.Calls().ChainLines(width), format.NonEmpty(f.Note()))
	if costs := f.ListedCosts(); costs != nil {
		lines = slices.Concat(lines, []string{f.CostsTitle() + ":"}, CostLines(costs))
	}
	if amounts := f.Amounts(); amounts != nil {
		lines = append(lines, f.AmountsTitle()+":")
		for _, a := range format.First(amounts, BriefCosts) {
			lines = append(lines, amountLine(a.Figure, a.Name))
		}
	}
	return lines
}

// Guilty returns the budget's function and its place, or else the first of its incidents'.
func (f FailedBudget) Guilty() result.Cost {
	for _, in := range f.Incidents {
		if in.Function != "" {
			return result.Cost{Function: in.Function, File: in.File, Line: in.Line}
		}
	}
	return result.Cost{Function: f.Function, File: f.File, Line: f.Line}
}
