package terminal

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// mostObservations is what the terminal has room for. The page has the rest.
const mostObservations = 8

// Result sums up a run, a gate or a verification, and leads with the verdict.
func Result(w io.Writer, r *result.Result, o Options) error {
	if r.Triage != nil {
		return triage(w, r, o)
	}
	s := &screen{Options: o, labelWidth: len("abilities")}
	found, noted := view.Findings(r, view.BriefIncidents), view.Remarks(r)
	// Beside a failed budget, the slowest tick's function would read as the guilty one.
	if len(view.Spotlit(r)) > 0 {
		found = slices.DeleteFunc(found, func(f view.Finding) bool { return f.Slowest })
	}
	for _, f := range found {
		s.makeRoom(f)
	}

	s.heading(view.Subject(r), view.RunText(r))
	s.verdict(r.Verdict, r.Reason)
	s.clip(r)
	first, second := s.failures, s.comparison
	if view.ComparisonLeads(r) {
		first, second = second, first
	}
	for _, section := range []func(*result.Result){s.desync, s.verification, first, second, s.sides, s.timings, s.network, s.state, s.observations} {
		s.gap()
		section(r)
	}
	s.gap()
	for _, m := range noted {
		if m.Grave {
			s.remark(m)
			s.gap()
		}
	}
	for _, f := range found {
		s.finding(f)
		if o.Dir != "" && f.Repeatable() {
			s.command("", o.shell().Pause(command.Of(r), o.Dir, f.Tick))
		}
		s.gap()
	}
	s.more(len(r.Incidents)-view.BriefIncidents, "incident")
	s.gap()
	if r.Comparison == nil {
		s.advice(r)
		s.entry(plain, "unchanged", view.NewSnapshots(r).Brief()...)
		s.gap()
	}
	s.checks(r)
	for _, m := range noted {
		if !m.Grave {
			s.remark(m)
		}
	}
	if o.Dir != "" && r.Desync != nil && (r.Desynced() || r.Verification != nil) {
		s.command("reproduce", o.shell().Desync(command.Of(r), o.Dir, r.Desync))
	}
	s.optional(plain, "sampler", view.SamplerText(r))
	s.file("report", view.PageFile)
	return s.print(w)
}

// Incident says what looping one of r's ticks found, with the paths of
// the profiles.
func Incident(w io.Writer, r *result.Result, in *result.Incident, o Options) error {
	f := view.NewFinding(r, *in)
	if in.Cause == result.CauseCode && in.Frame == nil && !in.AfterRestore {
		f.Slowest, f.Summary = true, "took "+wording.Duration(in.Worst)+"; "+in.Evidence
		f.Evidence = "" // said once
	}
	s := &screen{Options: Options{Color: o.Color}, labelWidth: len("profiles")}
	s.makeRoom(f)
	s.finding(f)
	s.optional(plain, "", f.Drift())
	var calls, paths []string
	for _, function := range in.Stack {
		calls = append(calls, wording.ShortFunction(function))
	}
	if len(calls) > 1 && !f.Spread() {
		s.entry(plain, "calls", strings.Join(calls, " > "))
	}
	for _, p := range f.Profiles() {
		paths = append(paths, filepath.Join(o.Dir, p.Path))
	}
	s.optional(plain, "sampler", f.SamplerText())
	s.entry(plain, "profiles", paths...)
	return s.print(w)
}

// sides sets a match beside the forced worst case.
func (s *screen) sides(r *result.Result) {
	sides := view.NewMatch(r).Sides()
	if sides == nil {
		return
	}
	const layout = "%-16s %7s %7s %-2s  "
	unit, budget := format.UnitFor(r.Network.Forced.Tick.P50), r.Settings.Budget
	heading := fmt.Sprintf(layout, "", "mean", "max", "")
	if budget > 0 {
		heading += "ticks over " + wording.Duration(budget)
	}
	s.line(s.paint(faint, strings.TrimRight(heading, " ")))
	for _, side := range sides {
		color, over := bold, ""
		if budget > 0 {
			over = fmt.Sprintf("%5s (%d of %d)", side.Share(), side.Over, side.Ticks)
		}
		if side.Over > 0 {
			color = red
		}
		s.line(s.paint(plain, fmt.Sprintf(layout, side.Name, unit.Figure(side.Tick.Mean), unit.Figure(side.Tick.Max), unit.Name)), s.paint(color, over))
	}
}

func (s *screen) network(r *result.Result) {
	for _, f := range view.BriefFacts(r) {
		s.entry(plain, f.Label, f.Text)
	}
}

func (s *screen) timings(r *result.Result) {
	rows, unit := view.Timings(r), format.UnitFor(r.Tick.P50)
	if len(rows) == 0 {
		return
	}
	const layout = "%-13s %7s %7s %7s"
	s.line(s.paint(faint, fmt.Sprintf(layout, "", "p50", "p99", "max")))
	for _, t := range rows {
		s.line(s.paint(plain, fmt.Sprintf(layout+" %s", t.Name, unit.Figure(t.P50), unit.Figure(t.P99), unit.Figure(t.Max), unit.Name)))
	}
}

func (s *screen) state(r *result.Result) {
	s.entry(plain, "checksum", cmp.Or(r.FinalChecksum, "none: the run did not finish"))
	s.optional(plain, "ignored", strings.Join(r.Settings.Ignore, ", "))
	if r.SnapshotBytes.Max > 0 {
		size := wording.Bytes(r.SnapshotBytes.P50)
		if most := wording.Bytes(r.SnapshotBytes.Max); most != size {
			size += ", at most " + most
		}
		s.entry(plain, "snapshot", size)
	}
	s.optional(plain, "abilities", strings.Join(r.Abilities, ", "))
}

// makeRoom widens the column of labels for a finding's. The label of one that
// recurs is long, and has a line to itself.
func (s *screen) makeRoom(f view.Finding) {
	if !f.Recurs() {
		s.labelWidth = max(s.labelWidth, utf8.RuneCountInString(f.Label))
	}
}

func (s *screen) finding(f view.Finding) {
	color, label, summary := red, f.Label, f.Headline()
	if f.Slowest {
		color = bold
	} else if f.Cause == result.CauseMachine {
		color = yellow
	}
	room := view.LineWidth - s.labelWidth - labelGap
	chain := f.ChainLines(room)
	// The list of costs and the chain both name the function.
	if f.Slowest && len(f.Costs) > 0 || chain != nil && utf8.RuneCountInString(summary) > room {
		summary = f.Summary
	}
	if f.Recurs() {
		s.line(s.paint(color, label))
		label = ""
	}
	s.entry(color, label, summary)
	s.entry(plain, "", chain...)
	s.entry(plain, "", format.NonEmpty(f.HolderText(room), f.Recorded, f.Extent(), f.Sum())...)
	for _, line := range f.Played().Brief() {
		s.entry(plain, "", "input of "+line)
	}
	if !f.Slowest {
		s.entry(plain, "", f.CauseText())
	} else if f.NeedsEvidence() {
		s.entry(plain, "", f.Evidence)
	}
	s.entry(plain, "", format.NonEmpty(f.Doubt(), f.Fleeting())...)
	if f.Spread() && len(f.Costs) > 0 {
		s.entry(plain, "", f.CostsTitle()+":")
		s.entry(plain, "", view.CostLines(f.Costs)...)
	}
}

// failures gives each failed budget its evidence. The incidents have their own place.
func (s *screen) failures(r *result.Result) {
	for _, f := range view.Spotlit(r) {
		s.entry(red, "failed", f.Title())
		for _, in := range f.Incidents {
			s.entry(plain, "", in.Label+": "+in.Headline())
		}
		f.Incidents = nil
		s.entry(plain, "", f.Lines(view.LineWidth-s.labelWidth-labelGap)...)
		s.gap()
	}
}

// checks lists those that did not simply pass, unless failures has.
func (s *screen) checks(r *result.Result) {
	spotlit := len(view.Spotlit(r)) > 0
	for _, c := range r.Checks {
		if c.Verdict == result.Pass && c.Estimate == 0 || c.Verdict == result.Fail && spotlit {
			continue
		}
		text := view.CheckText(c)
		if !strings.Contains(r.Reason, c.Reason) { // or the verdict's line has said it
			text += ": " + c.Reason
		}
		s.entry(verdictColor(c.Verdict), [...]string{"passed", "undecided", "failed"}[view.Severity(c.Verdict)], text)
	}
}

func (s *screen) observations(r *result.Result) {
	var rows [][]string
	for _, o := range format.First(r.Observations, mostObservations) {
		figures := view.ObservedFigures(o)
		rows = append(rows, []string{format.OneLine(o.Name, view.BriefObservedName), "mean " + figures[2], "total " + figures[1], "of " + wording.Count(o.Count, "value")})
	}
	if len(rows) > 0 {
		s.entry(plain, "observed", aligned(rows, nil)...)
	}
	s.more(len(r.Observations)-mostObservations, "name")
}

func (s *screen) advice(r *result.Result) {
	var parts, predictions, scaling []string
	for _, b := range view.BreakdownBars(r) {
		parts = append(parts, b.Label+" "+b.Name)
	}
	for _, a := range r.Advice {
		predictions = append(predictions, fmt.Sprintf("%9s  %s", "-"+wording.Duration(a.Saved), view.AdviceText(a)))
	}
	for _, at := range r.Scaling {
		if at.Workers&(at.Workers-1) == 0 { // a power of two
			scaling = append(scaling, fmt.Sprintf("%s on %d", wording.Duration(at.Tick), at.Workers))
		}
	}
	if len(scaling) > 0 {
		predictions = append(predictions, "a tick of "+strings.Join(scaling, ", ")+" "+view.Worker(r.Settings)+"s")
	}
	s.optional(plain, "mean tick", strings.Join(parts, ", "))
	s.entry(plain, "predicted", predictions...)
	s.optional(plain, "threads", view.CompetitionText(r))
	s.gap()
}

func (s *screen) comparison(r *result.Result) {
	if r.Comparison == nil {
		return
	}
	c := view.Comparison{Comparison: r.Comparison}
	s.changes(c.LargestChanges(view.BriefTasks))
	s.optional(yellow, "estimated", c.EstimateNote())
	s.gap()
	s.optional(yellow, "warning", view.WorkWarning(r))
	for _, spike := range format.First(c.Spikes, view.BriefSpikes) {
		s.entry(red, "spike", view.SpikeText(spike))
		if s.Dir != "" {
			s.command("", s.shell().Pause(command.Of(r), s.Dir, spike.Tick))
		}
	}
	s.more(len(c.Spikes)-view.BriefSpikes, "spike")
	s.optional(red, "slower", c.Blame())
	s.entry(plain, "", c.CostLines()...)
	s.file("profile", c.DiffProfile)
	s.entry(plain, "base", c.Method())
}

func (s *screen) changes(rows []view.Change) {
	if len(rows) == 0 {
		return
	}
	width := len("critical path") // as in the table of times
	for i, ch := range rows {
		rows[i].Label = format.OneLine(ch.Label, 32)
		width = max(width, utf8.RuneCountInString(rows[i].Label))
	}
	const layout = "%-*s %9s %9s %8s  %s"
	s.line(s.paint(faint, fmt.Sprintf(layout, width, "", "base", "head", "change", "95% interval")))
	for _, ch := range rows {
		s.line(s.paint(plain, fmt.Sprintf(layout, width, ch.Label, format.TimeOrDash(ch.Base), format.TimeOrDash(ch.Head), ch.Amount(), ch.Interval())))
	}
}
