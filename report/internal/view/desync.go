package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Desync puts a result's desync into the words that every output shares.
type Desync struct {
	*result.Desync
	of *result.Result
}

// NewDesync returns nil if r has none.
func NewDesync(r *result.Result) *Desync {
	if r.Desync == nil {
		return nil
	}
	return &Desync{r.Desync, r}
}

var diagnosisWords = map[result.Diagnosis]string{
	result.UnsavedState:         "unsaved state",
	result.MissingDependency:    "a missing dependency",
	result.RenderOnlyState:      "gameplay reads render-only state",
	result.SaveChangesState:     "saving changes the state",
	result.ChecksumChangesState: "taking a checksum changes the state",
	result.WrongSnapshot:        "a load gave another frame's snapshot",
	result.InertBytes:           "saved bytes differ, but do not affect play",
	result.EffectsDiffer:        "the effects differ from the straight run's",
	result.DifferentBuild:       "another build or machine gives another state",
	result.InputsDiffer:         "the peers confirmed different inputs",
	result.Undiagnosed:          "cause unknown",
	"":                          "the state differs from a straight run's",
}

// Headline is the frame and the diagnosis: "frame 40: unsaved state".
func (d Desync) Headline() string {
	text := fmt.Sprint("frame ", d.Frame)
	if first := d.of.Settings.FirstFrame; first != 0 {
		text += fmt.Sprintf(" (%d of the recording)", d.Frame+first)
	}
	return text + ": " + cmp.Or(diagnosisWords[d.Diagnosis], string(d.Diagnosis))
}

// Where narrows the frame down, or is empty.
func (d Desync) Where() string {
	var places []string
	if d.AfterLoad {
		places = append(places, "straight after loading the snapshot")
	}
	if d.Task != "" {
		places = append(places, "in task "+d.Task)
	}
	if d.OtherTask != "" {
		places = append(places, "when it runs before "+d.OtherTask)
	}
	if d.Fencepost != "" {
		places = append(places, "at fencepost "+d.Fencepost)
	}
	return strings.Join(places, ", ")
}

// Found says which check came upon it, or is empty.
func (d Desync) Found() string {
	if d.Check == "" || d.Peers != nil {
		return ""
	}
	return fmt.Sprintf("found by the %s check, in tick %d", d.Check, d.Tick)
}

// Warning reports whether it is inert bytes in a timed run, which fail nothing.
func (d Desync) Warning() bool { return !d.of.Desynced() && d.of.Verification == nil }

// CureText is the arguments to add to a command, for a reader on any machine, or is empty.
func (d Desync) CureText() string { return command.Elsewhere(d.of.Machine.OS).Words(d.Cure) }

// Guilty is the variable that was shown to cause it, or nil.
func (d Desync) Guilty() *result.Global {
	if len(d.Globals) == 0 || d.Globals[0].Role != result.RoleCause {
		return nil
	}
	return &d.Globals[0]
}

// Lead is the one difference that a reader should see first, or nil.
func (d Desync) Lead() *Difference {
	globals, fields, ranges := d.globalTable(), d.fieldTable(), d.byteTable()
	if d.Guilty() == nil {
		globals.Rows = nil
	}
	if !slices.ContainsFunc(d.Parts, func(p result.PartDiff) bool { return p.Type != "" }) {
		ranges.Rows = nil
	}
	if rows := slices.Concat(globals.Rows, d.effectTable().Rows, d.sided(fields).Rows, d.sided(ranges).Rows); len(rows) > 0 {
		return &rows[0]
	}
	return nil
}

// ImportHint says what the game takes from other libraries that could explain it, or is empty.
func (d Desync) ImportHint() string {
	if len(d.Imports) == 0 {
		return ""
	}
	text := "the game imports " + strings.Join(d.Imports, ", ")
	if d.Diagnosis == result.UnsavedState {
		return text + ": the C library keeps that state outside any snapshot, so use a generator whose state is saved"
	}
	return text + ": if play depends on that, count time in frames, and use a generator that is seeded from the match and saved"
}

// Command reproduces it from inside the result folder. Its text may be empty.
func (d Desync) Command() command.Line {
	return command.Elsewhere(d.of.Machine.OS).Desync(command.Of(d.of), ".", d.Desync)
}

// Folder says where Command runs, for a reader who may have a folder of scenarios.
func (d Desync) Folder() string {
	if d.of.Scenario != "" {
		return "the result folder of scenario " + d.of.Scenario
	}
	return "the result folder"
}

// Files lists the recording and the states.
func (d Desync) Files() []string {
	return slices.DeleteFunc(append([]string{d.Recording}, d.States...), func(path string) bool { return path == "" })
}

// OtherCauses is as many of those that are also possible as a summary has room for.
func (d Desync) OtherCauses() []string { return format.First(d.AlsoPossible, briefCauses) }

// Details is all that follows the headline, as plain lines.
func (d Desync) Details() []string {
	lines := format.NonEmpty(d.Evidence, d.Where(), d.Found(), d.ImportHint())
	for _, other := range d.OtherCauses() {
		lines = append(lines, "also possible: "+other)
	}
	if cure := d.CureText(); cure != "" {
		lines = append(lines, "cure: add "+cure)
	}
	for _, t := range d.BriefTables() {
		for _, row := range t.Rows {
			lines = append(lines, row.String())
		}
		lines = append(lines, format.NonEmpty(t.Rest())...)
	}
	if d.Warning() {
		return lines
	}
	if line := d.Command(); line.Text != "" {
		lines = append(lines, "reproduce it in "+d.Folder()+": "+line.Text)
		for _, note := range line.Notes {
			lines = append(lines, note.String())
		}
	}
	return lines
}

// VerifyChecks lists the checks of a verification, or none for a run.
func VerifyChecks(r *result.Result) []result.VerifyCheck {
	if r.Verification == nil {
		return nil
	}
	return r.Verification.Checks
}
