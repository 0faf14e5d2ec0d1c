// Package view puts a result, a sweep or a soak into the words and rows that
// every output shares.
package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// PageFile is the name of the page in the folder of a result, a sweep or a soak.
const PageFile = "report.html"

// What the terminal and CI servers have room for. The page has the rest.
const (
	BriefIncidents    = 5
	BriefCosts        = 5
	BriefTasks        = 4
	BriefSpikes       = 3
	briefFields       = 10
	briefRanges       = 5
	briefStackLines   = 30
	briefObservedRows = 24 // in a sweep
	BriefObservedName = 40 // characters
)

// Severity ranks verdicts: 0 for a pass, 2 for a failure and 1 for any other.
func Severity(v result.Verdict) int {
	switch v {
	case result.Pass:
		return 0
	case result.Fail:
		return 2
	}
	return 1
}

// Finished reports whether the run got to its end.
func Finished(r *result.Result) bool {
	return r.Crash == nil && !r.Interrupted && r.FinalChecksum != ""
}

// CheckText gives a check's figure and its limit.
func CheckText(c result.Check) string {
	if lacksFigure(c) {
		return fmt.Sprintf("%s has no figure, limit %s", c.Name, format.Quantity(c.Limit, c.Unit))
	}
	return fmt.Sprintf("%s is %s, limit %s", c.Name, CheckFigure(c), format.Quantity(c.Limit, c.Unit))
}

// CheckFigure is what a check measured, with any estimate beside it, or a dash.
func CheckFigure(c result.Check) string {
	if lacksFigure(c) {
		return "–"
	}
	if c.Estimate > 0 {
		return fmt.Sprintf("%s (an estimated %s on free cores)", format.Quantity(c.Measured, c.Unit), format.Quantity(c.Estimate, c.Unit))
	}
	return format.Quantity(c.Measured, c.Unit)
}

func lacksFigure(c result.Check) bool { return c.Verdict == result.Inconclusive && c.Measured == 0 }

// Subject names the workload, after its scenario if it has one.
func Subject(r *result.Result) string {
	if r.Scenario == "" || r.Scenario == r.Workload {
		return r.Workload
	}
	return r.Scenario + " (" + r.Workload + ")"
}

// RunText says what was run: "600 ticks, rollback 7, 2 workers".
func RunText(r *result.Result) string {
	if r.Settings.Net == "" {
		return LoadText(r)
	}
	return LoadText(r) + ", " + NetText(r.Settings)
}

// NetText names a stored spec of a network, by its preset if it has one.
func NetText(s result.Settings) string { return "net " + cmp.Or(s.NetPreset, s.Net) }

// rollbackText says how deep a run rolls back.
func rollbackText(s result.Settings) string {
	depth := strconv.Itoa(s.Rollback)
	switch {
	case s.Recorded:
		return "rollback as recorded, up to " + depth
	case s.Net != "" && s.Rollback > 0:
		return "rollback up to " + depth
	}
	return "rollback " + depth
}

// LoadText is runText without the network.
func LoadText(r *result.Result) string {
	noun := "tick"
	if r.Verification != nil {
		noun = "frame"
	}
	ticks := wording.Count(r.Ticks, noun)
	if r.Ticks < r.Settings.Ticks {
		ticks = fmt.Sprintf("%d of %s", r.Ticks, wording.Count(r.Settings.Ticks, noun))
	}
	text := ticks + startText(r.Settings) + ", " + rollbackText(r.Settings)
	if !IsProgram(r.Settings) {
		text += ", " + wording.Count(r.Settings.Workers, "worker")
	} else if r.Threads > 0 {
		text += ", tasks on " + wording.Count(r.Threads, "thread")
	}
	if r.Settings.WarmUp > 0 {
		text += ", " + warmedUp
	}
	if r.Machine.CPUQuota > 0 {
		text += ", " + quotaText(r.Machine)
	}
	if SavesSome(r.Settings) {
		text += ", save " + r.Settings.Save
	}
	if r.Settings.Paced {
		text += ", paced"
	}
	if r.Settings.NoVerify {
		text += ", not verified"
	}
	return text
}

// startText follows a count of ticks, and is empty for a match that starts with the game.
func startText(s result.Settings) string {
	facts := startFacts(s)
	if len(facts) == 0 {
		return ""
	}
	return fmt.Sprintf(" from frame %d, %s", s.FrameOf(0), strings.Join(facts, ", "))
}

func startFacts(s result.Settings) (facts []string) {
	if s.State != "" {
		facts = append(facts, "state from "+s.State)
	}
	if s.LeadIn > 0 {
		facts = append(facts, fmt.Sprint("lead-in ", s.LeadIn))
	}
	return facts
}

const warmedUp = "JIT warmed up"

// IsProgram reports whether a game is its own program, so that rbbench ran none of its code.
func IsProgram(s result.Settings) bool { return len(s.Command) > 0 }

// Worker is the word for what runs a game's tasks. A program's threads are its own.
func Worker(s result.Settings) string {
	if IsProgram(s) {
		return "thread"
	}
	return "worker"
}

// SavesSome reports whether a run saves only some of its frames.
func SavesSome(s result.Settings) bool { return s.Save != "" && s.Save != "all" }

// Timing is one row of the table of times.
type Timing struct {
	Name string
	result.Stats
}

// Timings leaves out what the run never did, such as restoring at depth 0.
func Timings(r *result.Result) []Timing {
	var rows []Timing
	for _, t := range []Timing{
		{"tick", r.Tick},
		{"restore", r.Restore},
		{"resimulation", r.Resimulation},
		{"save", r.Save},
		{"render", r.Render},
		{"critical path", r.CriticalPath},
	} {
		if t.Max > 0 {
			rows = append(rows, t)
		}
	}
	return rows
}

// Remark is something about the run that its reader must not miss.
type Remark struct {
	Label, Text string
	Grave       bool   // the game failed
	Stack       string // of a crash
}

// Remarks lists the crash, and whatever weakens the figures.
func Remarks(r *result.Result) []Remark {
	var list []Remark
	if r.Crash != nil {
		list = append(list, CrashRemark(r.Crash))
	}
	if r.Interrupted {
		list = append(list, Remark{Label: "stopped", Text: InterruptionText(r)})
	}
	if Throttled(r) {
		text := fmt.Sprintf("%s for %s of the ticks' time, so times may be too long: %s", wording.Throttled(r.Machine.CPUQuota), format.Percent(r.Noise.Throttled), wording.QuotaCure)
		list = append(list, Remark{Label: "warning", Text: text})
	}
	if Busy(r) {
		text := fmt.Sprintf("the machine was busy (%s), so times may be too long: run again when it is idle", NoiseText(r.Noise))
		list = append(list, Remark{Label: "warning", Text: text})
	}
	for _, t := range r.Trends {
		list = append(list, Remark{Label: "trend", Text: trendText(r, t)})
	}
	return append(list, noticeRemarks(r.Notices)...)
}

func noticeRemarks(texts []string) (list []Remark) {
	for _, text := range texts {
		list = append(list, Remark{Label: "notice", Text: text})
	}
	return list
}

// InterruptionText says how far an interrupted run got.
func InterruptionText(r *result.Result) string {
	if r.Verification != nil {
		return "the run was interrupted before every check was done"
	}
	return "the run was interrupted, with " + wording.Count(r.Ticks, "tick") + " measured"
}

// CrashRemark says when and where the game crashed.
func CrashRemark(c *result.Crash) Remark {
	when := fmt.Sprintf("at tick %d", c.Tick)
	if c.LeadIn {
		when = fmt.Sprintf("in the lead-in, at frame %d", c.Frame)
	} else if c.Tick < 0 {
		when = "before the first tick"
	} else if c.Phase != "" || c.Task == wording.BotTask { // or else the step is unknown, and so is its frame
		when += fmt.Sprintf(", frame %d", c.Frame)
	}
	text := fmt.Sprintf("%s %s%s: %s", cmp.Or(c.Kind, "crash"), when, Where(c.Phase, c.Task), c.Message)
	return Remark{Label: "crash", Text: text, Grave: true, Stack: c.Stack}
}

// Lines returns the text and the top of the stack.
func (m Remark) Lines() []string {
	text := strings.TrimSpace(m.Text) + "\n" + m.Stack
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(strings.TrimSpace(text)), "\n")
	if more := len(lines) - briefStackLines; more > 0 {
		lines = append(lines[:briefStackLines], "… and "+wording.Count(more, "more line")+" in the report")
	}
	return lines
}

// NoiseText says how busy the machine was.
func NoiseText(n result.Noise) string {
	if !n.Known && !n.Contended && n.Throttled == 0 {
		return "not reported by this system"
	}
	text := fmt.Sprintf("run-queue delay %s, steal %s", format.Percent(n.RunQueue), format.Percent(n.Steal))
	if n.Throttled > 0 {
		text += ", throttled " + format.Percent(n.Throttled)
	}
	return text
}

func trendText(r *result.Result, t result.Trend) string {
	name, unit := t.Metric, "count"
	switch t.Metric {
	case "tick_ns":
		name, unit = "a tick", "ns"
	case "snapshot_bytes":
		name, unit = "the snapshot", "bytes"
	}
	text := fmt.Sprintf("%s grows from %s to %s over the run", name, format.Quantity(t.From, unit), format.Quantity(t.To, unit))
	isTask := slices.ContainsFunc(r.Tasks, func(task result.Task) bool { return task.Name == t.Task })
	switch {
	case t.Task == "":
		return text
	case t.Grew == result.GrowthSave:
		return text + ", most in saving part " + t.Task
	case t.Grew == result.GrowthRestore:
		return text + ", most in restoring part " + t.Task
	case unit == "ns" && isTask: // an older result does not say which it is
		return text + ", most in task " + t.Task
	}
	return text + ", most in part " + t.Task
}

// ObservedFigures gives the count, total, mean, least and greatest.
func ObservedFigures(o result.Observation) []string {
	if o.Count == 0 {
		return []string{"0", "–", "–", "–", "–"}
	}
	return []string{strconv.Itoa(o.Count), format.Number(o.Total), format.Number(o.Mean), format.Number(o.Min), format.Number(o.Max)}
}
