package run

import (
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

const (
	// A field is split into its members if it has over 1/splitShare of its part. Smaller
	// ones have little to offer, and would crowd out the rest.
	splitShare = 16
	// mostFields bounds the survey's work on a part.
	mostFields = 4096
)

// snapshotFields lists the fields of each part whose type is known.
func snapshotFields(j job.Job, parts []result.Part) [][]analysis.NamedField {
	var saved []job.SavedPart
	for _, part := range parts {
		saved = append(saved, job.SavedPart{Name: part.Name, Size: int(part.Bytes.Max)})
	}
	types, err := job.PartTypes(j.Settings, saved...)
	if err != nil {
		j.Notes.Notice(err.Error())
	}
	fields := make([][]analysis.NamedField, len(parts))
	for i, t := range types {
		if t != nil {
			fields[i] = fieldsOf(t)
		}
	}
	return fields
}

// fieldsOf splits a type into its members, and the large ones into theirs. An array of
// structs gives each member of all its elements as one field, but an array within that stays whole.
func fieldsOf(t *debuginfo.Type) (fields []analysis.NamedField) {
	var split func(f analysis.NamedField, of *debuginfo.Type)
	split = func(f analysis.NamedField, of *debuginfo.Type) {
		inner, element := f, of
		for f.Count == 0 && element.Element() != nil && element.Element().Size > 0 {
			element = element.Element()
			inner.Name, inner.Length, inner.Stride, inner.Count = inner.Name+"[*]", element.Size, element.Size, of.Size/element.Size
		}
		members := element.Fields(1)
		if len(members) == 1 && members[0].Path == "" || f.Bytes() <= int64(t.Size/splitShare) {
			fields = append(fields, f)
			return
		}
		for _, m := range members {
			if m.Type != nil && m.Path != "" {
				member := inner
				member.Name, member.From, member.Length = strings.TrimPrefix(inner.Name+"."+m.Path, "."), inner.From+m.Offset, m.Size
				split(member, m.Type)
			}
		}
	}
	split(analysis.NamedField{Stretch: result.Stretch{Length: t.Size}}, t)
	fields = slices.DeleteFunc(fields, func(f analysis.NamedField) bool { return f.Name == "" })
	slices.SortStableFunc(fields, func(a, b analysis.NamedField) int { return int(b.Bytes() - a.Bytes()) })
	return fields[:min(len(fields), mostFields)]
}
