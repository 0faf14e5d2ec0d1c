package render

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// finding is an incident, or the slowest tick, in the words that the terminal
// and the page share.
type finding struct {
	result.Incident
	Slowest bool
	// Label says when, such as "frame 312", and Summary how much and where,
	// such as "+13.4 ms in task particles".
	Label, Summary string
	// Recorded gives the recording's own number for the frame, if it differs.
	Recorded string
}

// findings returns the first most incidents, then the slowest tick.
func findings(r *result.Result, most int) []finding {
	var list []finding
	for _, in := range r.Incidents[:min(most, len(r.Incidents))] {
		list = append(list, describeIncident(r, in))
	}
	if in := r.Slowest; in != nil {
		summary := fmt.Sprintf("tick %d took %s", in.Tick, wording.Duration(in.Worst))
		list = append(list, finding{Incident: *in, Slowest: true, Label: "slowest", Summary: summary})
	}
	return list
}

func describeIncident(r *result.Result, in result.Incident) finding {
	f := finding{Incident: in, Label: fmt.Sprint("tick ", in.Tick), Summary: "+" + wording.Duration(in.Excess)}
	if in.Frame != nil {
		f.Label = fmt.Sprint("frame ", *in.Frame)
		if in.LastFrame != nil && *in.LastFrame != *in.Frame {
			f.Label = fmt.Sprintf("frames %d–%d", *in.Frame, *in.LastFrame)
		}
		if first := r.Settings.FirstFrame; first != 0 {
			f.Recorded = fmt.Sprintf("frame %d of the recording", *in.Frame+first)
		}
	}
	if in.Cause == result.CauseSustained {
		ordinary := r.Tick.P50
		if ordinary <= r.Settings.Budget && in.Tick < len(r.Series) { // over for only part of the run
			ordinary = r.Series[in.Tick].Total
		}
		f.Label, f.Summary = "sustained", "an ordinary tick takes "+wording.Duration(ordinary)
		if in.Task != "" {
			f.Summary += ", most" + where(in.Phase, in.Task)
		}
	} else if in.Excess <= 0 {
		f.Summary = "over budget" + where(in.Phase, in.Task)
	} else {
		f.Summary += cmp.Or(where(in.Phase, in.Task), " over an ordinary tick")
	}
	return f
}

// where writes " in task particles", " restoring part world" or nothing.
func where(phase result.Phase, task string) string {
	switch {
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
func (f finding) Culprit() string { return functionAt(f.Function, f.File, f.Line) }

func functionAt(function, file string, line int) string {
	if at := place(file, line); at != "" && function != "" {
		return shortFunction(function) + " (" + at + ")"
	}
	return shortFunction(function)
}

// Extent says which ticks were over budget, and by how much.
func (f finding) Extent() string {
	switch {
	case f.Slowest || len(f.Ticks) == 0:
		return ""
	case len(f.Ticks) == 1:
		return fmt.Sprintf("tick %d took %s", f.Ticks[0], wording.Duration(f.Worst))
	}
	return fmt.Sprintf("ticks %s took up to %s", tickRanges(f.Ticks), wording.Duration(f.Worst))
}

// Spread reports whether the costs say more than the one function does.
func (f finding) Spread() bool {
	return f.Slowest || f.Cause == result.CauseSustained || f.Cause == result.CauseGC
}

// CostsTitle says what the costs are shares of.
func (f finding) CostsTitle() string {
	switch {
	case f.Cause == result.CauseGC:
		return "allocation sites"
	case f.Spread():
		return "largest costs of the tick"
	}
	return "largest shares of the excess"
}

// Repeatable reports whether looping the tick is of any use.
func (f finding) Repeatable() bool { return f.Cause != result.CauseMachine }

// Doubt warns that the function was named on thin evidence, or is empty.
func (f finding) Doubt() string {
	if f.Loop == nil || f.Loop.Firm || f.Function == "" || f.Spread() {
		return ""
	}
	return "the function is a best guess: time ran out before chance was ruled out"
}

// Fleeting warns that the slowest tick was far quicker in the loop that was
// profiled, or is empty.
func (f finding) Fleeting() string {
	if !f.Slowest || f.Loop == nil || f.Loop.Median <= 0 || f.Loop.Median > f.Worst/2 {
		return ""
	}
	return fmt.Sprintf("in a loop this tick takes only %s, so its profile does not explain the rest", wording.Duration(f.Loop.Median))
}

// LoopText describes the super-pause, or is empty.
func (f finding) LoopText() string {
	if f.Loop == nil {
		return ""
	}
	text := fmt.Sprintf("Tick %d was looped %s, at a median of %s", f.Tick, wording.Count(f.Loop.Iterations, "time"), wording.Duration(f.Loop.Median))
	if f.Loop.OrdinaryTick != nil {
		text += fmt.Sprintf(", against %s for ordinary tick %d", wording.Duration(f.Loop.OrdinaryMedian), *f.Loop.OrdinaryTick)
	}
	return text + "."
}

// profileLink leads from the page to a profile beside it.
type profileLink struct{ Name, Path, URL string }

// Profiles lists the profiles that were taken.
func (f finding) Profiles() []profileLink {
	var links []profileLink
	for _, p := range []profileLink{
		{Name: "CPU", Path: f.CPUProfile},
		{Name: "wall clock", Path: f.WallProfile},
		{Name: "difference from an ordinary tick", Path: f.DiffProfile},
		{Name: "allocations", Path: f.HeapProfile},
	} {
		if p.Path != "" {
			p.URL = (&url.URL{Path: "./" + p.Path}).String()
			links = append(links, p)
		}
	}
	return links
}

func costAmount(c result.Cost) string {
	if c.Time == 0 && c.Bytes != 0 {
		return wording.Bytes(c.Bytes)
	}
	return wording.Duration(c.Time)
}
