package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// What a summary of a desync has room for.
const (
	briefGlobals = 5
	briefCauses  = 6
	// briefInert is for a warning, which must leave room for what the run found.
	briefInert = 3
)

// Differences is a table of what was expected and what was there.
type Differences struct {
	Label string // what the table is, in a word
	Noun  string // what a row is
	Rows  []Difference
	More  int // left out
	// Peers, if set, head the columns in place of "expected" and "actual".
	Peers []string

	brief int // rows in a summary
	note  string
}

// Difference is one row. If it stands for many, its values are those of the first.
type Difference struct {
	Name, Expected, Actual string
	Note                   string
	File                   string   // in full, where the Note has a place
	Peers                  []string // as its table's

	count int // of the nouns that it stands for
}

func (d Difference) String() string {
	text := fmt.Sprintf("%s: expected %s, got %s", d.Name, d.Expected, d.Actual)
	if d.Peers != nil {
		text = fmt.Sprintf("%s: %s in %s, %s in %s", d.Name, d.Expected, d.Peers[0], d.Actual, d.Peers[1])
	}
	if d.Note != "" {
		text += " (" + d.Note + ")"
	}
	return text
}

// add appends a row, and takes all that it stands for off the rest.
func (t *Differences) add(row Difference, notes ...string) {
	row.Note, row.count = strings.Join(format.NonEmpty(notes...), "; "), max(row.count, 1)
	t.Rows, t.More = append(t.Rows, row), max(t.More-row.count+1, 0)
}

// first keeps the first n rows.
func (t Differences) first(n int) Differences {
	n = min(n, len(t.Rows))
	for _, row := range t.Rows[n:] {
		t.More += row.count
	}
	t.Rows = t.Rows[:n]
	return t
}

// Noted reports whether any row has a note.
func (t Differences) Noted() bool {
	return slices.ContainsFunc(t.Rows, func(row Difference) bool { return row.Note != "" })
}

// Rest counts what was left out and says where the names come from, or is empty.
func (t Differences) Rest() string {
	if t.More == 0 {
		return t.note
	}
	return strings.Join(format.NonEmpty("and "+wording.Count(t.More, "more "+t.Noun), t.note), "; ")
}

// Tables lists those that have rows, the nearest to a cause first.
func (d Desync) Tables() []Differences {
	tables := []Differences{d.effectTable(), d.sided(d.fieldTable()), d.sided(d.byteTable()), d.globalTable()}
	if d.Guilty() != nil {
		tables = append(tables[3:], tables[:3]...)
	}
	return slices.DeleteFunc(tables, func(t Differences) bool { return len(t.Rows) == 0 })
}

// sided names the columns of a table that compares two peers.
func (d Desync) sided(t Differences) Differences {
	t.Peers = d.Peers
	for i := range t.Rows {
		t.Rows[i].Peers = d.Peers
	}
	return t
}

// Heads returns the headings of the two values: the peers, or else those given.
func (t Differences) Heads(expected, actual string) []string {
	if t.Peers != nil {
		return t.Peers
	}
	return []string{expected, actual}
}

// BriefTables keeps what a summary has room for.
func (d Desync) BriefTables() []Differences {
	tables := d.Tables()
	for i, t := range tables {
		if d.Warning() {
			return []Differences{t.first(briefInert)}
		}
		tables[i] = t.first(t.brief)
	}
	return tables
}

func foldNote(count int, first string) string {
	if count < 2 {
		return ""
	}
	return fmt.Sprintf("%d differ, first %s", count, first)
}

func fieldsIn(t Differences, fields []result.FieldDiff) Differences {
	for _, f := range fields {
		before := ""
		if f.Before {
			before = "differed before the frame"
		}
		t.add(Difference{Name: cmp.Or(f.Pattern, f.Name), Expected: f.Expected, Actual: f.Actual, count: f.Count}, foldNote(f.Count, f.Name), before)
	}
	return t
}

func (d Desync) fieldTable() Differences {
	return fieldsIn(Differences{Label: "fields", Noun: "field", More: d.MoreFields, brief: briefFields}, d.Fields)
}

func (d Desync) effectTable() Differences {
	return fieldsIn(Differences{Label: "effects", Noun: "effect", brief: briefFields}, d.Effects)
}

var roleWords = map[result.Role]string{
	result.RoleCause:    "changes play",
	result.RoleHarmless: "no effect on play found",
	result.RoleLate:     "differs only after the frame",
}

func (d Desync) globalTable() Differences {
	t := Differences{Label: "globals", Noun: "variable", More: d.MoreGlobals, brief: briefGlobals}
	for _, g := range d.Globals {
		row := Difference{Name: cmp.Or(g.Pattern, g.Member, g.Name), Expected: g.Expected, Actual: g.Actual, File: g.File}
		t.add(row, wording.Place(g.File, g.Line), roleWords[g.Role], foldNote(g.Count, cmp.Or(g.Member, g.Name)))
	}
	return t
}

// byteTable names each range as --ignore takes it.
func (d Desync) byteTable() Differences {
	t := Differences{Label: "bytes", Noun: "range", brief: briefRanges}
	var types []string
	for _, p := range d.Parts {
		if p.ExpectedBytes != p.ActualBytes {
			t.add(Difference{Name: "size of " + p.Name, Expected: wording.Count(p.ExpectedBytes, "byte"), Actual: wording.Count(p.ActualBytes, "byte")})
		}
		t.More += p.MoreRanges
		for _, r := range p.Ranges {
			t.addRange(p.Name, r)
		}
		if p.Type != "" {
			types = append(types, p.Name+" is read as "+p.Type)
		}
	}
	t.note = strings.Join(types, ", ")
	return t
}

func (t *Differences) addRange(part string, r result.ByteRange) {
	row := Difference{Name: fmt.Sprintf("%s[%d:%d]", part, r.From, r.To), Expected: hexText(r.Expected, r), Actual: hexText(r.Actual, r), count: r.Count}
	var what, many string
	switch {
	case r.Count > 1 && r.Stride > 0:
		many = fmt.Sprintf("first of %d, one in every %d bytes", r.Count, r.Stride)
	case r.Count > 1:
		many = fmt.Sprintf("first of %d up to byte %d", r.Count, r.End)
	}
	if f := r.Field; f != nil {
		what = cmp.Or(f.Pattern, f.Name)
		if f.Expected != f.Actual {
			what += ": " + f.Actual + ", not " + f.Expected
		}
	}
	switch {
	case r.Holds == "padding" && what != "":
		what = "padding in " + what
	case r.Holds != "":
		what = strings.TrimSpace(r.Holds + " " + what)
	}
	t.add(row, what, many)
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
