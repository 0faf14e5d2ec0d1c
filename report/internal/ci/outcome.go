// Package ci writes what CI servers read: JUnit XML, Markdown and GitHub's annotations.
package ci

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// outcome is one thing that a gate decided, as a CI server lists it.
type outcome struct {
	name    string
	verdict result.Verdict
	reason  string
	details []string
	file    string // of the guilty function or variable
	line    int
	elapsed int64
	caution string // is worth a warning even if the outcome passes
	// quiet is for what needs no annotation: it was not asked for, or another
	// outcome tells of it.
	quiet bool
}

// title names a result among others.
func title(r *result.Result) string { return cmp.Or(r.Scenario, r.Workload, "rbbench") }

// outcomes lists what a run or a triage decided.
func outcomes(r *result.Result) []outcome {
	var list []outcome
	if r.Triage != nil {
		list = clipOutcomes(r)
	} else {
		list = runOutcomes(r)
	}
	// The list must never look better than the result's own verdict.
	if !slices.ContainsFunc(list, func(o outcome) bool { return !o.quiet && view.Severity(o.verdict) >= view.Severity(r.Verdict) }) {
		list = append(list, outcome{name: "verdict", verdict: r.Verdict, reason: r.Reason})
	}
	return list
}

// runOutcomes lists the checks, the comparison, determinism and completion.
func runOutcomes(r *result.Result) (list []outcome) {
	for _, c := range r.Checks {
		list = append(list, checkOutcome(r, c))
	}
	if r.Comparison != nil {
		list = append(list, comparisonOutcome(r))
	}
	for _, c := range view.VerifyChecks(r) {
		list = append(list, outcome{name: "verify." + c.Name, verdict: c.Verdict, reason: c.Reason, quiet: c.Verdict == "" || r.Desync != nil})
	}
	return append(list, determinism(r), completion(r))
}

func checkOutcome(r *result.Result, c result.Check) outcome {
	o := outcome{name: c.Name, verdict: c.Verdict, reason: view.CheckText(c)}
	if c.Reason != "" {
		o.reason += ": " + c.Reason
	}
	if c.Verdict != result.Fail {
		return o
	}
	f := view.NewFailedBudget(r, c)
	o.details, o.file, o.line = f.Lines(view.LineWidth), f.Guilty().File, f.Guilty().Line
	return o
}

const loopLead = "loop it in the result's folder: "

func comparisonOutcome(r *result.Result) outcome {
	c := view.Comparison{Comparison: r.Comparison}
	o := outcome{name: "comparison", verdict: c.Verdict, reason: c.Reason, file: c.File, line: c.Line, elapsed: c.Elapsed, caution: view.WorkWarning(r)}
	if blame := c.Blame(); blame != "" {
		o.details = append(o.details, "slower "+blame)
	}
	o.details = slices.Concat(o.details, c.CostLines(), format.NonEmpty(o.caution, c.EstimateNote()))
	for _, ch := range c.LargestChanges(view.BriefTasks) {
		text := fmt.Sprintf("%s: %s to %s, %s", ch.Label, format.TimeOrDash(ch.Base), format.TimeOrDash(ch.Head), ch.Amount())
		if ch.Paired() {
			text += " (" + ch.Interval() + ")"
		}
		o.details = append(o.details, text)
	}
	var notes []command.Note // the same for every spike
	for _, s := range format.First(c.Spikes, view.BriefSpikes) {
		o.details = append(o.details, view.SpikeText(s))
		if line := view.LoopCommand(r, s.Tick); len(line.Text) <= format.LongestText-len(loopLead) { // a longer one would be cut
			o.details, notes = append(o.details, loopLead+line.Text), line.Notes
		}
	}
	for _, note := range notes {
		o.details = append(o.details, note.String())
	}
	o.details = append(o.details, "base "+c.Method())
	return o
}

func determinism(r *result.Result) outcome {
	o := outcome{name: "determinism", verdict: result.Pass, reason: "final checksum " + r.FinalChecksum}
	d := view.NewDesync(r)
	if d != nil && d.Warning() {
		o.caution = d.Headline()
		if cure := d.CureText(); cure != "" {
			o.caution += "; to leave them out, add " + cure
		}
		o.details = append([]string{"warning: " + d.Headline()}, d.Details()...)
	}
	switch {
	case d != nil && !d.Warning():
		o.verdict, o.reason, o.details = result.Fail, d.Headline(), d.Details()
		if g := d.Guilty(); g != nil {
			o.file, o.line = g.File, g.Line
		}
	case r.Settings.NoVerify:
		o.verdict, o.reason, o.quiet = result.Inconclusive, "not checked, because of --no-verify", true
	case !view.Finished(r):
		o.verdict, o.reason = result.Inconclusive, "the run did not finish"
	case len(r.Settings.Ignore) > 0:
		o.reason += ", ignoring " + strings.Join(r.Settings.Ignore, ", ")
	}
	return o
}

func completion(r *result.Result) outcome {
	o := outcome{name: "completion", verdict: result.Pass, reason: view.RunText(r), elapsed: r.Tick.Mean * int64(r.Ticks)}
	if r.Crash != nil {
		lines := view.CrashRemark(r.Crash).Lines()
		o.verdict, o.reason, o.details = result.Fail, lines[0], lines[1:]
	} else if r.Interrupted {
		o.verdict, o.reason = result.Inconclusive, view.InterruptionText(r)
	}
	return o
}
