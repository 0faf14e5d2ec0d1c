package soak

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// finding is a failure as one attempt shows it.
type finding struct {
	result.Failure
	tick int // the last that it needs
}

// findings lists the distinct failures of an attempt, with their ticks counted from its first frame.
func (s *Soak) findings(a *attempt) []finding {
	list := s.shownBy(a)
	for i := range list {
		if joined := a.res.Settings.LeadIn - s.options.LeadIn; list[i].tick >= 0 {
			list[i].tick += joined
		} else if joined > 0 { // it crashed in the lead-in
			list[i].tick = max(-1, list[i].Frame-a.start.Origin())
		}
	}
	return list
}

func (s *Soak) shownBy(a *attempt) []finding {
	switch {
	case a.res.Desynced():
		return []finding{ofDesync(a.res.Desync, a.res.Settings)}
	case a.res.Crash != nil:
		return []finding{ofCrash(a.res.Crash)}
	}
	var list []finding
	add := func(f finding, budget string) {
		if !slices.ContainsFunc(list, func(g finding) bool { return same(f.Failure, g.Failure) }) {
			f.Fails = slices.Contains(s.options.Binding, budget)
			list = append(list, f)
		}
	}
	spikes := a.spikes()
	for _, in := range spikes {
		add(s.ofSpike(in, a.res.Settings), settings.LongestTick)
	}
	for _, c := range a.res.Checks {
		if c.Verdict == result.Fail && (c.Name != settings.LongestTick || len(spikes) == 0) {
			add(finding{result.Failure{Kind: result.FailureBudget, Cause: c.Name, Summary: c.Name + ": " + c.Reason, Frame: -1}, a.res.Ticks - 1}, c.Name)
		}
	}
	return list
}

// same reports whether two failures are one fault. A spike that was not
// profiled passes for any other in its task.
func same(a, b result.Failure) bool {
	if a.Kind != b.Kind || a.Task != b.Task {
		return false
	}
	if len(a.Places) == 0 || len(b.Places) == 0 {
		return a.Cause == b.Cause || a.Kind == result.FailureSpike && a.Task != ""
	}
	return (a.Cause == b.Cause || a.Kind == result.FailureSpike) && slices.ContainsFunc(a.Places, func(place string) bool { return slices.Contains(b.Places, place) })
}

var (
	// subscript is what makes players[0].x and players[1].x two fields.
	subscript = regexp.MustCompile(`\[[^\]]*\]`)
	number    = regexp.MustCompile(`0x[0-9a-fA-F]+|[0-9]+`)
	// sourceLine is a line of a stack, in Go or in a library.
	sourceLine = regexp.MustCompile(`[^\s()]+\.\w+:[0-9]+`)
)

func ofDesync(d *result.Desync, s result.Settings) finding {
	f := finding{result.Failure{Kind: result.FailureDesync, Cause: string(d.Diagnosis), Task: d.Task, Frame: d.Frame, Fails: true}, max(d.Tick, d.Frame-s.FrameOf(0))}
	for _, field := range d.Fields {
		if name := subscript.ReplaceAllString(field.Name, "[]"); !slices.Contains(f.Places, name) {
			f.Places = append(f.Places, name)
		}
	}
	if len(f.Places) == 0 {
		for _, part := range d.Parts {
			f.Places = append(f.Places, "part "+part.Name)
		}
	}
	f.Summary = fmt.Sprintf("%s at frame %d", d.Diagnosis, d.Frame)
	if d.Task != "" {
		f.Summary += " in task " + d.Task
	}
	if d.OtherTask != "" {
		f.Summary += ", against " + d.OtherTask
	}
	if n := len(f.Places); n > 0 {
		const listed = 3
		f.Summary += ": " + strings.Join(f.Places[:min(n, listed)], ", ")
		if n > listed {
			f.Summary += fmt.Sprintf(" and %d more", n-listed)
		}
	}
	return f
}

func ofCrash(c *result.Crash) finding {
	f := finding{result.Failure{Kind: result.FailureCrash, Cause: c.Kind, Task: c.Task, Frame: c.Frame, Fails: true}, c.Tick}
	f.Summary, _, _ = strings.Cut((&process.Crash{Crash: *c}).Error(), "\n")
	if c.Tick < 0 && !c.LeadIn {
		f.Frame = -1
	}
	if c.Kind == "hang" {
		return f // it is stopped at any line of its loop
	}
	for _, line := range sourceLine.FindAllString(c.Stack, -1) {
		if !strings.Contains("/"+line, "/runtime/") {
			f.Places = []string{path.Base(line)} // shards may be built in other folders
			f.Summary += " (" + f.Places[0] + ")"
			return f
		}
	}
	headline, _, _ := strings.Cut(c.Message, "\n")
	f.Places = []string{number.ReplaceAllString(headline, "N")}
	return f
}

// ofSpike names no function for a match that is slow throughout, unless it is a hunt's. Only the
// end of that may have been timed, and the play that led there is what made it slow.
func (s *Soak) ofSpike(in *result.Incident, played result.Settings) finding {
	f := finding{result.Failure{Kind: result.FailureSpike, Cause: string(in.Cause), Frame: *cmp.Or(in.Frame, new(played.FrameOf(in.Tick)))}, in.Tick}
	when := fmt.Sprint("at frame ", f.Frame)
	if in.AfterRestore {
		when = "after each restore"
	} else if in.Period > 0 {
		when = fmt.Sprintf("every %d frames from frame %d", in.Period, f.Frame)
	}
	f.Summary = fmt.Sprintf("a tick of %s %s, cause %s", wording.Duration(in.Worst), when, in.Cause)
	if spread(f.Failure) && (s.hunt == nil || in.Cause == result.CauseGC) {
		return f
	}
	f.Task = in.Task
	if in.Task != "" {
		f.Summary += ", in " + in.Task
	}
	if in.Function != "" {
		f.Summary += ": " + path.Base(wording.Function(in.Function))
	}
	for _, link := range in.Chain[min(1, len(in.Chain)):] {
		f.Summary += fmt.Sprintf(" → %s %.0f%%", path.Base(wording.Function(link.Function)), 100*link.Share)
	}
	if in.Holder != "" {
		f.Summary += ", held up by " + path.Base(wording.Function(in.Holder))
	}
	if in.Function != "" && in.Loop != nil && in.Loop.Firm {
		f.Places = []string{in.Function}
	}
	return f
}

// spread reports whether a spike is of the whole match, not of a moment or a task.
func spread(f result.Failure) bool {
	return f.Kind == result.FailureSpike && f.Task == "" && (f.Cause == string(result.CauseSustained) || f.Cause == string(result.CauseGC))
}
