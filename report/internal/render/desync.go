package render

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// What the terminal and CI servers have room for. The page has the rest.
const (
	briefFields = 10
	briefRanges = 5
)

// desync puts a result's desync into the words that every output shares.
type desync struct {
	*result.Desync
	of *result.Result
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
func (d desync) Headline() string {
	text := fmt.Sprint("frame ", d.Frame)
	if first := d.of.Settings.FirstFrame; first != 0 {
		text += fmt.Sprintf(" (%d of the recording)", d.Frame+first)
	}
	return text + ": " + cmp.Or(diagnosisWords[d.Diagnosis], string(d.Diagnosis))
}

// Where narrows the frame down, or is empty.
func (d desync) Where() string {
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
func (d desync) Found() string {
	if d.Check == "" {
		return ""
	}
	return fmt.Sprintf("found by the %s check, in tick %d", d.Check, d.Tick)
}

// differences is a table of what was expected and what was there.
type differences struct {
	Noun string // what a row is
	Rows []result.FieldDiff
	More int // left out
}

// first keeps the first n rows.
func (t differences) first(n int) differences {
	n = min(n, len(t.Rows))
	return differences{t.Noun, t.Rows[:n], t.More + len(t.Rows) - n}
}

// Rest counts the rows left out, or is empty.
func (t differences) Rest() string {
	if t.More == 0 {
		return ""
	}
	return "and " + wording.Count(t.More, "more "+t.Noun)
}

func (d desync) FieldTable() differences { return differences{"field", d.Fields, d.MoreFields} }

// ByteTable names each range as --ignore takes it.
func (d desync) ByteTable() differences {
	t := differences{Noun: "range"}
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

func (d desync) briefTables() (fields, ranges differences) {
	return d.FieldTable().first(briefFields), d.ByteTable().first(briefRanges)
}

// Command reproduces it from inside the result folder, or is empty.
func (d desync) Command() string {
	if len(d.Reproduce) == 0 {
		return ""
	}
	return reproduceCommand(d.of.Machine.OS, d.of.Build.Program, ".", d.Desync)
}

// Files links to the states and the recording.
func (d desync) Files() []profileLink {
	var links []profileLink
	for _, path := range append([]string{d.Recording}, d.States...) {
		if path != "" {
			links = append(links, profileLink{Path: path, URL: (&url.URL{Path: "./" + path}).String()})
		}
	}
	return links
}

// details is all that follows the headline, as plain lines.
func (d desync) details() []string {
	lines := nonEmpty(d.Evidence, d.Where(), d.Found())
	fields, ranges := d.briefTables()
	for _, t := range []differences{fields, ranges} {
		for _, row := range t.Rows {
			lines = append(lines, fmt.Sprintf("%s: expected %s, got %s", row.Name, row.Expected, row.Actual))
		}
		lines = append(lines, nonEmpty(t.Rest())...)
	}
	if command := d.Command(); command != "" {
		lines = append(lines, "reproduce it in the result folder: "+command)
	}
	return lines
}

// nonEmpty splits texts into lines and drops the empty ones.
func nonEmpty(texts ...string) []string {
	return strings.FieldsFunc(strings.Join(texts, "\n"), func(r rune) bool { return r == '\n' })
}

func verifyChecks(r *result.Result) []result.VerifyCheck {
	if r.Verification == nil {
		return nil
	}
	return r.Verification.Checks
}
