package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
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
	result.UnsavedState:      "unsaved state",
	result.MissingDependency: "a missing dependency",
	result.RenderOnlyState:   "gameplay reads render-only state",
	result.DifferentBuild:    "another build or machine gives another state",
	result.Undiagnosed:       "cause unknown",
	"":                       "the state differs from a straight run's",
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
	if d.Check == "" {
		return ""
	}
	return fmt.Sprintf("found by the %s check, in tick %d", d.Check, d.Tick)
}

// Differences is a table of what was expected and what was there.
type Differences struct {
	Noun string // what a row is
	Rows []result.FieldDiff
	More int // left out
}

// first keeps the first n rows.
func (t Differences) first(n int) Differences {
	n = min(n, len(t.Rows))
	return Differences{t.Noun, t.Rows[:n], t.More + len(t.Rows) - n}
}

// Rest counts the rows left out, or is empty.
func (t Differences) Rest() string {
	if t.More == 0 {
		return ""
	}
	return "and " + wording.Count(t.More, "more "+t.Noun)
}

// FieldTable lists the fields that differ.
func (d Desync) FieldTable() Differences { return Differences{"field", d.Fields, d.MoreFields} }

// ByteTable names each range as --ignore takes it.
func (d Desync) ByteTable() Differences {
	t := Differences{Noun: "range"}
	for _, p := range d.Parts {
		if p.ExpectedBytes != p.ActualBytes {
			t.Rows = append(t.Rows, result.FieldDiff{
				Name: "size of " + p.Name, Expected: wording.Count(p.ExpectedBytes, "byte"), Actual: wording.Count(p.ActualBytes, "byte"),
			})
		}
		for _, r := range p.Ranges {
			t.Rows = append(t.Rows, result.FieldDiff{
				Name: fmt.Sprintf("%s[%d:%d]", p.Name, r.From, r.To), Expected: hexText(r.Expected, r), Actual: hexText(r.Actual, r),
			})
		}
		t.More += p.MoreRanges
	}
	return t
}

// hexText marks bytes that are only the start of their range.
func hexText(hex string, r result.ByteRange) string {
	switch {
	case hex == "":
		return "(absent)"
	case len(hex) < 2*(r.To-r.From):
		return hex + "…"
	}
	return hex
}

// BriefTables keeps the rows that a summary has room for.
func (d Desync) BriefTables() (fields, ranges Differences) {
	return d.FieldTable().first(briefFields), d.ByteTable().first(briefRanges)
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

// Details is all that follows the headline, as plain lines.
func (d Desync) Details() []string {
	lines := format.NonEmpty(d.Evidence, d.Where(), d.Found())
	fields, ranges := d.BriefTables()
	for _, t := range []Differences{fields, ranges} {
		for _, row := range t.Rows {
			lines = append(lines, fmt.Sprintf("%s: expected %s, got %s", row.Name, row.Expected, row.Actual))
		}
		lines = append(lines, format.NonEmpty(t.Rest())...)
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
