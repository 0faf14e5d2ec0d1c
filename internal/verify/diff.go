package verify

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

// The stored states have what these leave out.
const (
	maxRanges  = 16 // of a part
	maxFields  = 100
	shownBytes = 16
	maxText    = 200
	// rangeGap is the most equal bytes inside a range: those of one number
	// seldom all differ.
	rangeGap = 3
	absent   = "(absent)"
	// wordSize is that of a pointer, and of the largest usual number.
	wordSize = 8
)

func (v *verifier) diffParts(expected, actual [][]byte) (diffs []result.PartDiff) {
	types := v.typesOf(expected)
	for i := range min(len(expected), len(actual)) {
		part := v.Layout.Parts[i]
		if part.Cosmetic {
			continue
		}
		diff := result.PartDiff{Name: part.Name, ExpectedBytes: len(expected[i]), ActualBytes: len(actual[i])}
		a, b := v.rules.Mask(part.Name, expected[i]), v.rules.Mask(part.Name, actual[i])
		if t := types[i]; t != nil && t.Size == len(a) && t.Size == len(b) {
			diff.Type = cut(t.Name)
			diff.Ranges, diff.MoreRanges = diffByField(t, a, b)
		} else {
			diff.Ranges, diff.MoreRanges = diffBytes(a, b)
		}
		if len(diff.Ranges) > 0 {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

// typesOf gives the layout of each part, or nil.
func (v *verifier) typesOf(parts [][]byte) []*debuginfo.Type {
	var saved []job.SavedPart
	for i, part := range parts {
		saved = append(saved, job.SavedPart{Name: v.Layout.Parts[i].Name, Size: len(part)})
	}
	types, err := job.PartTypes(v.settings, saved...)
	if err != nil {
		v.observer.Notice(err.Error())
	}
	return types
}

// extent is some bytes, without the one at to.
type extent struct{ from, to int }

// nextDifference returns the first offset from at on where a and b differ, or else the
// length of the shorter.
func nextDifference(a, b []byte, at int) int {
	const block = 256
	end := min(len(a), len(b))
	for at+block <= end && bytes.Equal(a[at:at+block], b[at:at+block]) {
		at += block
	}
	for at < end && a[at] == b[at] {
		at++
	}
	return at
}

// differingBytes lists the ranges in which a and b differ, or that only one has.
func differingBytes(a, b []byte) (list []extent) {
	shared, size := min(len(a), len(b)), max(len(a), len(b))
	for at := nextDifference(a, b, 0); at < size; {
		to := at + 1
		if at >= shared {
			to = size
		}
		if n := len(list) - 1; n >= 0 && at-list[n].to <= rangeGap {
			list[n].to = to
		} else {
			list = append(list, extent{at, to})
		}
		at = nextDifference(a, b, to)
	}
	return list
}

// differingFields yields each field of t in which a and b differ, with its path as a
// pattern. The field's own path may be that of an earlier element of its array.
func differingFields(t *debuginfo.Type, a, b []byte) iter.Seq2[string, debuginfo.Field] {
	return func(yield func(string, debuginfo.Field) bool) {
		var f debuginfo.Field
		var pattern string
		for at := nextDifference(a, b, 0); at < len(a); at = nextDifference(a, b, f.Offset+f.Size) {
			var near bool
			if f, near = f.Sibling(at); !near {
				f = t.At(at)
				pattern = withoutIndexes(f.Path)
			}
			if !yield(pattern, f) {
				return
			}
		}
	}
}

// differingIn lists the ranges within a field that differ.
func differingIn(f debuginfo.Field, a, b []byte) []extent {
	list := differingBytes(a[f.Offset:f.Offset+f.Size], b[f.Offset:f.Offset+f.Size])
	for i, e := range list {
		list[i] = extent{f.Offset + e.from, f.Offset + e.to}
	}
	return list
}

func shownIn(data []byte, e extent) []byte {
	return data[min(e.from, len(data)):min(e.to, e.from+shownBytes, len(data))]
}

func diffBytes(a, b []byte) (ranges []result.ByteRange, more int) {
	return rankRanges(foldRanges(differingBytes(a, b)), a, b)
}

// diffByField cuts the ranges at the bounds of t's fields, and folds those of an array.
func diffByField(t *debuginfo.Type, a, b []byte) (ranges []result.ByteRange, more int) {
	type key struct {
		pattern string
		kind    debuginfo.Kind
	}
	var all []fold
	var unnamed []extent
	byKey := map[key]int{}
	for pattern, f := range differingFields(t, a, b) {
		if pattern == "" && f.Kind == debuginfo.Value {
			unnamed = append(unnamed, differingIn(f, a, b)...)
			continue
		}
		i, seen := byKey[key{pattern, f.Kind}]
		if !seen {
			i, byKey[key{pattern, f.Kind}], all = len(all), len(all), append(all, fold{layout: t, pattern: pattern, kind: f.Kind})
		}
		if all[i].count >= leastFolded && f.Size <= wordSize { // its own bytes will not be shown
			all[i].add(extent{f.Offset, f.Offset + f.Size}, f.Offset)
			continue
		}
		for _, e := range differingIn(f, a, b) {
			all[i].add(e, f.Offset)
		}
	}
	return rankRanges(append(all, foldRanges(unnamed)...), a, b)
}

type field struct{ name, value string }

// fields numbers the repeats of a name, so that each has a counterpart.
func (v *verifier) fields(dump []byte) (list []field, values map[string]string) {
	values = map[string]string{}
	repeats := map[string]int{}
	for name, value := range v.rules.Kept(dump) {
		f := field{string(name), string(value)}
		if _, taken := values[f.name]; taken {
			repeats[f.name]++
			f.name = fmt.Sprintf("%s (%d)", f.name, repeats[f.name]+1)
		}
		list, values[f.name] = append(list, f), f.value
	}
	return list, values
}

func (v *verifier) diffFields(expectedDump, actualDump []byte) (diffs []result.FieldDiff, more int) {
	return rankFields(v.differingInDumps(expectedDump, actualDump))
}

// differingInDumps lists all the fields that differ, in the order of the dumps.
func (v *verifier) differingInDumps(expectedDump, actualDump []byte) (diffs []result.FieldDiff) {
	expected, inExpected := v.fields(expectedDump)
	actual, inActual := v.fields(actualDump)
	for _, f := range expected {
		if value, has := inActual[f.name]; !has {
			diffs = append(diffs, result.FieldDiff{Name: f.name, Expected: f.value, Actual: absent})
		} else if value != f.value {
			diffs = append(diffs, result.FieldDiff{Name: f.name, Expected: f.value, Actual: value})
		}
	}
	for _, f := range actual {
		if _, has := inExpected[f.name]; !has {
			diffs = append(diffs, result.FieldDiff{Name: f.name, Expected: absent, Actual: f.value})
		}
	}
	return diffs
}

func cut(text string) string {
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}
