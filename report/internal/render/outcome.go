package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

// outcome is one thing that a gate decided, as a CI server lists it.
type outcome struct {
	name    string
	verdict result.Verdict
	reason  string
	details []string
	file    string // of the guilty function
	line    int
	elapsed int64
	// quiet is for what needs no annotation: it was not asked for, or another
	// outcome tells of it.
	quiet bool
}

// title names a result among others.
func title(r *result.Result) string { return cmp.Or(r.Scenario, r.Workload, "rbbench") }

// outcomes lists the checks, the comparison, determinism and completion.
func outcomes(r *result.Result) []outcome {
	var list []outcome
	for _, c := range r.Checks {
		list = append(list, checkOutcome(r, c))
	}
	if r.Comparison != nil {
		list = append(list, comparisonOutcome(r))
	}
	for _, c := range verifyChecks(r) {
		list = append(list, outcome{name: "verify." + c.Name, verdict: c.Verdict, reason: c.Reason, quiet: c.Verdict == "" || r.Desync != nil})
	}
	list = append(list, determinism(r), completion(r))

	// The list must never look better than the result's own verdict.
	if !slices.ContainsFunc(list, func(o outcome) bool { return !o.quiet && severity(o.verdict) >= severity(r.Verdict) }) {
		list = append(list, outcome{name: "verdict", verdict: r.Verdict, reason: r.Reason})
	}
	return list
}

func severity(v result.Verdict) int {
	switch v {
	case result.Pass:
		return 0
	case result.Fail:
		return 2
	}
	return 1
}

func checkOutcome(r *result.Result, c result.Check) outcome {
	o := outcome{name: c.Name, verdict: c.Verdict}
	o.reason = fmt.Sprintf("%s is %s, limit %s", c.Name, quantity(c.Measured, c.Unit), quantity(c.Limit, c.Unit))
	if c.Reason != "" {
		o.reason += ": " + c.Reason
	}
	if c.Verdict != result.Fail {
		return o
	}
	for _, f := range findings(r, terminalIncidents) {
		if !f.explains(c) {
			continue
		}
		o.details = append(o.details, strings.TrimSuffix(f.Label+": "+f.Summary+": "+f.Culprit(), ": "))
		if o.file == "" {
			o.file, o.line = f.File, f.Line
		}
	}
	return o
}

// explains reports whether the finding is about the time that c limits.
func (f finding) explains(c result.Check) bool {
	if f.Cause == result.CauseMachine || f.Slowest || c.Unit != "ns" {
		return false
	}
	return strings.HasPrefix(c.Name, "tick.") || f.Task != "" && strings.HasPrefix(c.Name, "task."+f.Task+".")
}

func comparisonOutcome(r *result.Result) outcome {
	c := comparison{r.Comparison}
	o := outcome{name: "comparison", verdict: c.Verdict, reason: c.Reason, file: c.File, line: c.Line, elapsed: c.Elapsed}
	if blame := c.blame(); blame != "" {
		o.details = append(o.details, "slower "+blame)
	}
	if warning := workWarning(r); warning != "" {
		o.details = append(o.details, warning)
	}
	for _, ch := range c.changes(terminalTasks) {
		text := fmt.Sprintf("%s: %s to %s, %s", ch.Label, timeOrDash(ch.Base), timeOrDash(ch.Head), ch.Amount())
		if ch.Paired() {
			text += " (" + ch.Interval() + ")"
		}
		o.details = append(o.details, text)
	}
	for _, s := range c.Spikes[:min(terminalSpikes, len(c.Spikes))] {
		o.details = append(o.details, spikeText(s))
	}
	o.details = append(o.details, "base "+c.Method())
	return o
}

func determinism(r *result.Result) outcome {
	o := outcome{name: "determinism", verdict: result.Pass, reason: "final checksum " + r.FinalChecksum}
	switch {
	case r.Desync != nil:
		d := desync{r.Desync, r}
		o.verdict, o.reason, o.details = result.Fail, d.Headline(), d.details()
	case r.Settings.NoVerify:
		o.verdict, o.reason, o.quiet = result.Inconclusive, "not checked, because of --no-verify", true
	case !finished(r):
		o.verdict, o.reason = result.Inconclusive, "the run did not finish"
	case len(r.Settings.Ignore) > 0:
		o.reason += ", ignoring " + strings.Join(r.Settings.Ignore, ", ")
	}
	return o
}

func completion(r *result.Result) outcome {
	o := outcome{name: "completion", verdict: result.Pass, reason: runText(r), elapsed: r.Tick.Mean * int64(r.Ticks)}
	if r.Crash != nil {
		o.fail(crashRemark(r.Crash))
	} else if r.Interrupted {
		o.verdict, o.reason = result.Inconclusive, interruptionText(r)
	}
	return o
}

func finished(r *result.Result) bool {
	return r.Crash == nil && !r.Interrupted && r.FinalChecksum != ""
}

func (o *outcome) fail(m remark) {
	lines := m.lines()
	o.verdict, o.reason, o.details = result.Fail, lines[0], lines[1:]
}
