package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// subject names the workload, after its scenario if it has one.
func subject(r *result.Result) string {
	if r.Scenario == "" || r.Scenario == r.Workload {
		return r.Workload
	}
	return r.Scenario + " (" + r.Workload + ")"
}

// runText says what was run: "600 ticks, rollback 7, 2 workers".
func runText(r *result.Result) string {
	if r.Settings.Net == "" {
		return loadText(r)
	}
	return loadText(r) + ", " + netText(r.Settings)
}

// netText names a stored spec of a network, by its preset if it has one.
func netText(s result.Settings) string { return "net " + cmp.Or(s.NetPreset, s.Net) }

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

// loadText is runText without the network.
func loadText(r *result.Result) string {
	noun := "tick"
	if r.Verification != nil {
		noun = "frame"
	}
	ticks := wording.Count(r.Ticks, noun)
	if r.Ticks < r.Settings.Ticks {
		ticks = fmt.Sprintf("%d of %s", r.Ticks, wording.Count(r.Settings.Ticks, noun))
	}
	text := fmt.Sprintf("%s, %s, %s", ticks, rollbackText(r.Settings), wording.Count(r.Settings.Workers, "worker"))
	if savesSome(r.Settings) {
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

func savesSome(s result.Settings) bool { return s.Save != "" && s.Save != "all" }

// timing is one row of the table of times.
type timing struct {
	Name string
	result.Stats
}

// timings leaves out what the run never did, such as restoring at depth 0.
func timings(r *result.Result) []timing {
	var rows []timing
	for _, t := range []timing{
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

// remark is something about the run that its reader must not miss.
type remark struct {
	Label, Text string
	Grave       bool   // the game failed
	Stack       string // of a crash
}

// remarks lists the crash, and whatever weakens the figures.
func remarks(r *result.Result) []remark {
	var list []remark
	if r.Crash != nil {
		list = append(list, crashRemark(r.Crash))
	}
	if r.Interrupted {
		list = append(list, remark{Label: "stopped", Text: interruptionText(r)})
	}
	if r.Noise.Contended {
		text := fmt.Sprintf("the machine was busy (%s), so times may be too long: run again when it is idle", noiseText(r.Noise))
		list = append(list, remark{Label: "warning", Text: text})
	}
	for _, t := range r.Trends {
		list = append(list, remark{Label: "trend", Text: trendText(t)})
	}
	for _, text := range r.Notices {
		list = append(list, remark{Label: "notice", Text: text})
	}
	return list
}

func interruptionText(r *result.Result) string {
	if r.Verification != nil {
		return "the run was interrupted before every check was done"
	}
	return "the run was interrupted, with " + wording.Count(r.Ticks, "tick") + " measured"
}

func crashRemark(c *result.Crash) remark {
	when := fmt.Sprintf("at tick %d, frame %d", c.Tick, c.Frame)
	if c.Tick < 0 {
		when = "before the first tick"
	}
	text := fmt.Sprintf("%s %s%s: %s", cmp.Or(c.Kind, "crash"), when, where(c.Phase, c.Task), c.Message)
	return remark{Label: "crash", Text: text, Grave: true, Stack: c.Stack}
}

// lines returns the text and the top of the stack.
func (m remark) lines() []string {
	text := strings.TrimSpace(m.Text) + "\n" + m.Stack
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(strings.TrimSpace(text)), "\n")
	if more := len(lines) - terminalStackLines; more > 0 {
		lines = append(lines[:terminalStackLines], "… and "+wording.Count(more, "more line")+" in the report")
	}
	return lines
}

func noiseText(n result.Noise) string {
	if !n.Known && !n.Contended {
		return "not reported by this system"
	}
	return fmt.Sprintf("run-queue delay %s, steal %s", percent(n.RunQueue), percent(n.Steal))
}

func trendText(t result.Trend) string {
	name, unit, kind := t.Metric, "count", ""
	switch t.Metric {
	case "tick_ns":
		name, unit, kind = "a tick", "ns", "task "
	case "snapshot_bytes":
		name, unit, kind = "the snapshot", "bytes", "part "
	}
	text := fmt.Sprintf("%s grows from %s to %s over the run", name, quantity(t.From, unit), quantity(t.To, unit))
	if t.Task != "" {
		text += ", most in " + kind + t.Task
	}
	return text
}

// quantity writes a figure in a check's unit.
func quantity(n int64, unit string) string {
	switch unit {
	case "ns":
		return wording.Duration(n)
	case "bytes":
		return wording.Bytes(n)
	}
	return strconv.FormatInt(n, 10)
}
