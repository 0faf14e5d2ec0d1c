package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// GitHub drops a step summary of over 1 MiB, and other commands in the step
// share that room.
const (
	markdownBytes = 200_000
	markdownRows  = 30
	longestName   = 200 // characters
	longestText   = 500
)

// Markdown writes a summary of results for a CI job or a pull request, with the
// failures first. Each leads with its verdict, the reason and the guilty
// function. Whatever the results hold, it stays under 512 KiB.
func Markdown(w io.Writer, results ...*result.Result) error {
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *result.Result) int { return cmp.Compare(severity(b.Verdict), severity(a.Verdict)) })
	var d document
	if len(results) > 1 {
		d.overview(results)
	}
	for i, r := range results {
		if d.Len() > markdownBytes {
			d.block("And %s, for which there is no room.", wording.Count(len(results)-i, "more scenario"))
			break
		}
		d.result(r)
	}
	_, err := io.WriteString(w, d.String())
	return err
}

// document gathers Markdown. Text from a result reaches it through prose or
// code, and never begins a line.
type document struct{ strings.Builder }

func (d *document) block(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// table takes its heading and rule as Markdown, and cells already escaped.
func (d *document) table(heading, rule string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(d, "%s\n%s\n", heading, rule)
	for _, cells := range rows[:min(markdownRows, len(rows))] {
		fmt.Fprintf(d, "| %s |\n", strings.Join(cells, " | "))
	}
	d.WriteString("\n")
	if more := len(rows) - markdownRows; more > 0 {
		d.block("And %d more.", more)
	}
}

func (d *document) overview(results []*result.Result) {
	var rows [][]string
	for _, r := range results {
		rows = append(rows, []string{prose(shorten(title(r), longestName)), verdictWord(r.Verdict), prose(r.Reason), prose(culprit(r))})
	}
	d.block("## rbbench: %s", verdictWord(results[0].Verdict))
	d.table("| Scenario | Verdict | Reason | Function |", "|---|---|---|---|", rows)
}

// guilty returns the function that most accounts for the verdict, in full and
// as it is shown with its place. Both are empty if there is none.
func guilty(r *result.Result) (function, shown string) {
	if c := r.Comparison; c != nil && c.Function != "" {
		return c.Function, comparison{c}.Culprit()
	}
	for _, in := range r.Incidents {
		if in.Function != "" {
			return in.Function, functionAt(in.Function, in.File, in.Line)
		}
	}
	return "", ""
}

func culprit(r *result.Result) string {
	_, shown := guilty(r)
	return shown
}

func (d *document) result(r *result.Result) {
	d.block("### %s: %s", verdictWord(r.Verdict), prose(title(r)))
	d.block("**Reason:** %s", prose(r.Reason))
	if r.Desync != nil {
		d.desync(desync{r.Desync, r})
	}
	d.sides(r)
	if c := r.Comparison; c != nil && (c.Function != "" || c.Task != "") {
		d.block("**Slower%s**%s", prose(strings.TrimRight(where("", c.Task), " ")), functionCode(c.Function, c.File, c.Line))
	}
	for _, f := range findings(r, terminalIncidents) {
		if !f.Slowest {
			doubt := ""
			if f.Doubt() != "" {
				doubt = "; " + f.Doubt()
			}
			d.block("**%s** %s (cause %s)%s%s", f.Label, prose(f.Summary), prose(string(f.Cause)), functionCode(f.Function, f.File, f.Line), doubt)
		}
	}
	if more := len(r.Incidents) - terminalIncidents; more > 0 {
		d.block("And %s.", wording.Count(more, "more incident"))
	}
	if r.Comparison != nil {
		d.comparison(r)
	}
	noted := remarks(r)
	for _, m := range noted[:min(markdownRows, len(noted))] {
		d.block("**%s:** %s", m.Label, prose(strings.ReplaceAll(m.Text, "\n", "; ")))
	}
	d.network(r)
	d.verification(r)
	d.checks(r)

	var rows [][]string
	for _, t := range timings(r) {
		rows = append(rows, []string{t.Name, wording.Duration(t.P50), wording.Duration(t.P99), wording.Duration(t.Max)})
	}
	d.table("| | p50 | p99 | max |", "|---|--:|--:|--:|", rows)
	d.observations(r)
	d.block("Workload %s: %s; checksum %s.", prose(r.Workload), prose(runText(r)), prose(cmp.Or(r.FinalChecksum, "none")))
	if len(r.Settings.Ignore) > 0 {
		d.block("Ignored: %s.", prose(strings.Join(r.Settings.Ignore, ", ")))
	}
}

func (d *document) comparison(r *result.Result) {
	c := comparison{r.Comparison}
	if warning := workWarning(r); warning != "" {
		d.block("**warning:** %s", prose(warning))
	}
	var rows [][]string
	for _, ch := range c.changes(2 * terminalTasks) {
		rows = append(rows, []string{prose(ch.Label), timeOrDash(ch.Base), timeOrDash(ch.Head), ch.Amount(), ch.Interval()})
	}
	d.table("| | base | head | change | 95% interval |", "|---|--:|--:|--:|--:|", rows)
	for _, s := range c.Spikes[:min(terminalSpikes, len(c.Spikes))] {
		d.block("**spike:** %s", spikeText(s))
	}
	d.block("Base %s.", prose(c.Method()))
}

func (d *document) checks(r *result.Result) {
	checks := slices.Clone(r.Checks)
	slices.SortStableFunc(checks, func(a, b result.Check) int { return cmp.Compare(severity(b.Verdict), severity(a.Verdict)) })
	var rows [][]string
	for _, c := range checks {
		rows = append(rows, []string{prose(shorten(c.Name, longestName)), verdictWord(c.Verdict), quantity(c.Limit, c.Unit), quantity(c.Measured, c.Unit), prose(c.Reason)})
	}
	d.table("| Budget | Verdict | Limit | Measured | Reason |", "|---|---|--:|--:|---|", rows)
}

func verdictWord(v result.Verdict) string {
	return [...]string{"✅ PASS", "⚠️ INCONCLUSIVE", "❌ FAIL"}[severity(v)]
}

func functionCode(function, file string, line int) string {
	if function == "" {
		return ""
	}
	text := ": " + code(shortFunction(function))
	if at := place(file, line); at != "" {
		text += " at " + code(at)
	}
	return text
}

// prose keeps s from becoming markup, a link, an emoji or a formula.
func prose(s string) string {
	s = shorten(printable(s), longestText)
	var b strings.Builder
	for i, r := range s {
		if strings.ContainsRune("\\`*_[]<>&|~#$@", r) ||
			r == ':' && !strings.HasPrefix(s[i:], ": ") ||
			r == '.' && strings.EqualFold(s[max(i-3, 0):i], "www") {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// code writes s as a code span, outside a table.
func code(s string) string { return codeSpan(shorten(printable(s), longestName)) }

// codeSpan fences s, which is printable, whole.
func codeSpan(s string) string {
	if !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	fence := "``"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + " " + s + " " + fence
}
