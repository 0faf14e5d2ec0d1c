package ci

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Markdown writes the failures first. Each result leads with its verdict, the
// reason and the guilty function.
func Markdown(w io.Writer, results ...*result.Result) error {
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *result.Result) int { return cmp.Compare(view.Severity(b.Verdict), view.Severity(a.Verdict)) })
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

func (d *document) overview(results []*result.Result) {
	for _, r := range results {
		_, culprit := view.Guilty(r)
		d.row(proseName(title(r)), verdictWord(r.Verdict), prose(r.Reason), prose(culprit))
	}
	d.block("## rbbench: %s", verdictWord(results[0].Verdict))
	d.table("| Scenario | Verdict | Reason | Function |", "|---|---|---|---|")
}

func (d *document) result(r *result.Result) {
	d.block("### %s: %s", verdictWord(r.Verdict), prose(title(r)))
	d.block("**Reason:** %s", prose(r.Reason))
	if r.Triage != nil {
		d.triage(r)
		return
	}
	d.clip(r)
	desync := view.NewDesync(r)
	if desync != nil && !desync.Warning() {
		d.desync("**Desync** at", desync)
	}
	if view.ComparisonLeads(r) {
		d.slower(r)
		d.failures(r)
	} else {
		d.failures(r)
		d.slower(r)
	}
	d.sides(r)
	for _, in := range format.First(r.Incidents, view.BriefIncidents) {
		d.finding(view.NewFinding(r, in))
	}
	if more := len(r.Incidents) - view.BriefIncidents; more > 0 {
		d.block("And %s.", wording.Count(more, "more incident"))
	}
	if r.Comparison != nil {
		d.comparison(r)
	}
	if desync != nil && desync.Warning() {
		d.desync("**Warning:** at", desync)
	}
	for _, m := range format.First(view.Remarks(r), markdownRows) {
		d.block("**%s:** %s", m.Label, prose(strings.ReplaceAll(m.Text, "\n", "; ")))
	}
	d.network(r)
	d.verification(r)
	d.checks(r)

	for _, t := range view.Timings(r) {
		d.row(t.Name, wording.Duration(t.P50), wording.Duration(t.P99), wording.Duration(t.Max))
	}
	d.table("| | p50 | p99 | max |", "|---|--:|--:|--:|")
	d.observations(r)
	d.block("Workload %s: %s; checksum %s.", prose(r.Workload), prose(view.RunText(r)), prose(cmp.Or(r.FinalChecksum, "none")))
	if len(r.Settings.Ignore) > 0 {
		d.block("Ignored: %s.", prose(strings.Join(r.Settings.Ignore, ", ")))
	}
}

func (d *document) finding(f view.Finding) {
	doubt := strings.TrimSuffix("; "+f.Doubt(), "; ")
	d.block("**%s** %s (cause %s)%s%s", f.Label, prose(f.Summary), prose(string(f.Cause)), functionCode(f.Function, f.File, f.Line), doubt)
	items := chainItems(f)
	if f.Holder != "" {
		items = append(items, "- "+view.HolderLead+briefCode(f.Holder, f.HolderFile, f.HolderLine))
	}
	if f.NeedsEvidence() {
		items = append(items, "- evidence: "+prose(f.Evidence))
	}
	if items != nil {
		d.block("%s", strings.Join(items, "\n"))
	}
}

func chainItems(f view.Finding) (items []string) {
	for i, link := range f.Links() {
		lead := "- " + prose(format.Percent(link.Share)) + " in "
		if i > 0 {
			lead = "- → " + prose(format.Percent(link.Share)) + " in "
		}
		items = append(items, lead+briefCode(link.Function, link.File, link.Line))
	}
	return items
}

// costItems lists the largest costs after an indent.
func costItems(indent string, costs []result.Cost, amount func(result.Cost) string) (items []string) {
	for _, c := range format.First(costs, view.BriefCosts) {
		items = append(items, indent+"- "+amount(c)+" in "+briefCode(c.Function, c.File, c.Line))
	}
	return items
}

// failures gives each failed budget its evidence, while there is room.
func (d *document) failures(r *result.Result) {
	failures := view.Spotlit(r)
	for i, f := range failures {
		if d.Len() > markdownBytes {
			d.block("And %s, which junit.xml has.", wording.Count(len(failures)-i, "more failed budget"))
			return
		}
		d.block("**Failed:** %s\n%s", prose(f.Title()), strings.Join(failureItems(f), "\n"))
	}
}

func failureItems(f view.FailedBudget) (items []string) {
	for _, in := range f.Incidents {
		items = append(items, "- "+in.Label+": "+prose(in.Summary)+functionCode(in.Function, in.File, in.Line))
	}
	if f.Found {
		items = append(items, "- "+prose(f.Summary())+functionCode(f.Function, f.File, f.Line))
	}
	for _, link := range chainItems(f.Calls()) {
		items = append(items, "  "+link)
	}
	if note := f.Note(); note != "" {
		items = append(items, "- "+prose(note))
	}
	if costs := f.ListedCosts(); costs != nil {
		items = append(append(items, "- "+prose(f.CostsTitle())+":"), costItems("  ", costs, view.CostAmount)...)
	}
	if amounts := f.Amounts(); amounts != nil {
		items = append(items, "- "+f.AmountsTitle()+":")
		for _, a := range format.First(amounts, view.BriefCosts) {
			items = append(items, "  - "+a.Figure+": "+proseName(a.Name))
		}
	}
	return items
}

// slower says where the head lost its time.
func (d *document) slower(r *result.Result) {
	if r.Comparison == nil {
		return
	}
	c := view.Comparison{Comparison: r.Comparison}
	if c.Function != "" || c.Task != "" {
		d.block("**Slower%s**%s", prose(strings.TrimRight(view.Where("", c.Task), " ")), functionCode(c.Function, c.File, c.Line))
	}
	if items := costItems("", c.Costs, view.Gain); items != nil {
		d.block("The %s:\n%s", c.CostsTitle(), strings.Join(items, "\n"))
	}
}

func (d *document) comparison(r *result.Result) {
	c := view.Comparison{Comparison: r.Comparison}
	if warning := view.WorkWarning(r); warning != "" {
		d.block("**warning:** %s", prose(warning))
	}
	for _, ch := range c.LargestChanges(2 * view.BriefTasks) {
		d.row(prose(ch.Label), format.TimeOrDash(ch.Base), format.TimeOrDash(ch.Head), ch.Amount(), ch.Interval())
	}
	d.table("| | base | head | change | 95% interval |", "|---|--:|--:|--:|--:|")
	if note := c.EstimateNote(); note != "" {
		d.block("**estimated:** %s", note)
	}
	spikes := format.First(c.Spikes, view.BriefSpikes)
	for i, s := range spikes {
		d.block("**spike:** %s", view.SpikeText(s))
		line := view.LoopCommand(r, s.Tick)
		if i < len(spikes)-1 { // the notes are the same for all
			line.Notes = nil
		}
		d.command("Loop it in the result's folder", line)
	}
	d.block("Base %s.", prose(c.Method()))
}

func (d *document) checks(r *result.Result) {
	checks := slices.Clone(r.Checks)
	slices.SortStableFunc(checks, func(a, b result.Check) int { return cmp.Compare(view.Severity(b.Verdict), view.Severity(a.Verdict)) })
	for _, c := range checks {
		d.row(proseName(c.Name), verdictWord(c.Verdict), format.Quantity(c.Limit, c.Unit), view.CheckFigure(c), prose(c.Reason))
	}
	d.table("| Budget | Verdict | Limit | Measured | Reason |", "|---|---|--:|--:|---|")
}

// longestCommand is in bytes. A longer one is left out, since cutting it would
// change what it does.
const longestCommand = 4000

func (d *document) desync(lead string, found *view.Desync) {
	d.block("%s %s", lead, prose(strings.TrimSuffix(found.Headline()+", "+found.Where(), ", ")))
	if found.Evidence != "" {
		d.block("**Evidence:** %s", prose(found.Evidence))
	}
	if hint := found.ImportHint(); hint != "" {
		d.block("**Hint:** %s", prose(hint))
	}
	for _, other := range found.OtherCauses() {
		d.block("**Also possible:** %s", prose(other))
	}
	d.command("**Cure**, to add to the command", command.Line{Text: found.CureText()})
	for _, t := range found.BriefTables() {
		d.differences(t)
	}
	if !found.Warning() {
		d.command("Reproduce it in "+prose(found.Folder()), found.Command())
	}
}

// command writes a command, if there is one, after a lead that is already escaped.
func (d *document) command(lead string, line command.Line) {
	if line.Text == "" || len(line.Text) > longestCommand {
		return
	}
	d.block("%s: %s", lead, codeSpan(line.Text))
	var items []string
	for _, note := range line.Notes {
		items = append(items, "- "+codeSpan(note.Word)+" "+prose(note.Text))
	}
	if items != nil {
		d.block("%s", strings.Join(items, "\n"))
	}
}

func (d *document) differences(t view.Differences) {
	heads := t.Heads("Expected", "Actual")
	heading, columns := "| "+strings.ToUpper(t.Label[:1])+t.Label[1:]+" | "+prose(heads[0])+" | "+prose(heads[1])+" |", 3
	if t.Noted() {
		heading, columns = heading+" Note |", columns+1
	}
	for _, r := range t.Rows {
		d.row([]string{prose(r.Name), prose(r.Expected), prose(r.Actual), prose(r.Note)}[:columns]...)
	}
	d.table(heading, "|"+strings.Repeat("---|", columns))
	if rest := t.Rest(); rest != "" {
		d.block("(%s)", prose(rest))
	}
}

func (d *document) verification(r *result.Result) {
	for _, c := range view.VerifyChecks(r) {
		word := "skipped"
		if c.Verdict != "" {
			word = verdictWord(c.Verdict)
		}
		d.row(proseName(c.Name), word, prose(c.Reason))
	}
	d.table("| Check | Verdict | Reason |", "|---|---|---|")
}

// sides sets a match beside the forced worst case.
func (d *document) sides(r *result.Result) {
	for _, s := range view.NewMatch(r).Sides() {
		over := format.FigureIf(r.Settings.Budget > 0, fmt.Sprintf("**%s** (%d of %d)", prose(s.Share()), s.Over, s.Ticks))
		d.row(s.Name, over, wording.Duration(s.Tick.Mean), wording.Duration(s.Tick.P99), wording.Duration(s.Tick.Max))
	}
	d.table("| | ticks over budget | mean | p99 | max |", "|---|--:|--:|--:|--:|")
}

func (d *document) network(r *result.Result) {
	facts := view.BriefFacts(r)
	for _, f := range facts {
		fmt.Fprintf(d, "- **%s:** %s\n", f.Label, prose(f.Text))
	}
	if len(facts) > 0 {
		d.WriteString("\n")
	}
}

func (d *document) observations(r *result.Result) {
	for _, o := range r.Observations {
		d.row(append([]string{proseName(o.Name)}, view.ObservedFigures(o)...)...)
	}
	d.table("| Observed | Count | Total | Mean | Least | Greatest |", "|---|--:|--:|--:|--:|--:|")
}

// SoakMarkdown writes a summary of a soak for a CI job.
func SoakMarkdown(w io.Writer, v view.Soak) error {
	var d document
	d.block("## %s %s", verdictWord(v.Verdict), prose(v.Subject))
	d.block("**%s** (%s)", prose(v.Reason), prose(v.Run))
	for _, f := range v.Found {
		d.row(prose(string(f.Kind)), prose(f.Summary), prose(f.Extent), prose(f.Dir))
	}
	d.table("| Kind | Failure | Seen | Folder |", "|---|---|---|---|")
	if h := v.Hunt; h != nil {
		if h.Worst != "" {
			d.block("Worst tick: %s", prose(h.Worst))
		}
		if h.Growth != "" {
			d.block("Search: %s", prose(h.Growth))
		}
		d.block("Note: %s", h.Caveat)
	}
	for _, text := range format.First(v.Remarks, markdownRows) {
		d.block("Notice: %s", prose(text))
	}
	_, err := io.WriteString(w, d.String())
	return err
}

// GitHub drops a step summary of over 1 MiB, and other commands in the step
// share that room.
const (
	markdownBytes = 200_000
	markdownRows  = 30
)

// document gathers Markdown. Text from a result reaches it through prose or
// code, and never begins a line.
type document struct {
	strings.Builder
	rows []string // of the next table
}

func (d *document) block(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// row takes cells that are already escaped.
func (d *document) row(cells ...string) {
	d.rows = append(d.rows, "| "+strings.Join(cells, " | ")+" |")
}

// table writes the rows so far, if there are any, under a heading and a rule in Markdown.
func (d *document) table(heading, rule string) {
	if len(d.rows) > 0 {
		d.block("%s\n%s\n%s", heading, rule, strings.Join(format.First(d.rows, markdownRows), "\n"))
	}
	if more := len(d.rows) - markdownRows; more > 0 {
		d.block("And %d more.", more)
	}
	d.rows = nil
}

func verdictWord(v result.Verdict) string {
	return [...]string{"✅ PASS", "⚠️ INCONCLUSIVE", "❌ FAIL"}[view.Severity(v)]
}

func functionCode(function, file string, line int) string {
	if function == "" {
		return ""
	}
	text := ": " + code(wording.ShortFunction(function))
	if at := wording.Place(file, line); at != "" {
		text += " at " + code(at)
	}
	return text
}

// briefCode names a function and its place, within a line.
func briefCode(function, file string, line int) string {
	return codeSpan(format.FunctionWithin(function, file, line, view.LineWidth))
}

// prose keeps s from becoming markup, a link, an emoji or a formula.
func prose(s string) string {
	s = format.OneLine(s, format.LongestText)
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

func proseName(s string) string { return prose(format.Shorten(s, format.LongestName)) }

// code writes s as a code span, outside a table.
func code(s string) string { return codeSpan(format.OneLine(s, format.LongestName)) }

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
