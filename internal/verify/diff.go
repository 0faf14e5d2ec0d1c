package verify

import (
	"encoding/hex"
	"fmt"
	"strings"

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
)

func (v *verifier) diffParts(expected, actual [][]byte) (diffs []result.PartDiff) {
	for i := range min(len(expected), len(actual)) {
		part := v.Layout.Parts[i]
		if part.Cosmetic {
			continue
		}
		diff := result.PartDiff{Name: part.Name, ExpectedBytes: len(expected[i]), ActualBytes: len(actual[i])}
		diff.Ranges, diff.MoreRanges = diffBytes(v.rules.Mask(part.Name, expected[i]), v.rules.Mask(part.Name, actual[i]))
		if len(diff.Ranges) > 0 {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

func diffBytes(a, b []byte) (ranges []result.ByteRange, more int) {
	shown := func(data []byte, from, to int) string {
		return hex.EncodeToString(data[min(from, len(data)):min(to, from+shownBytes, len(data))])
	}
	for at, size := 0, max(len(a), len(b)); at < size; at++ {
		from, to := at, at
		for ; at < size && at <= to+rangeGap; at++ {
			if at >= len(a) || at >= len(b) || a[at] != b[at] {
				to = at + 1
			} else if to == from {
				break
			}
		}
		if to == from {
			continue
		}
		at = to
		if len(ranges) == maxRanges {
			more++
		} else {
			ranges = append(ranges, result.ByteRange{From: from, To: to, Expected: shown(a, from, to), Actual: shown(b, from, to)})
		}
	}
	return ranges, more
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
	add := func(name, expected, actual string) {
		if len(diffs) == maxFields {
			more++
		} else {
			diffs = append(diffs, result.FieldDiff{Name: cut(name), Expected: cut(expected), Actual: cut(actual)})
		}
	}
	expected, inExpected := v.fields(expectedDump)
	actual, inActual := v.fields(actualDump)
	for _, f := range expected {
		if value, has := inActual[f.name]; !has {
			add(f.name, f.value, absent)
		} else if value != f.value {
			add(f.name, f.value, value)
		}
	}
	for _, f := range actual {
		if _, has := inExpected[f.name]; !has {
			add(f.name, absent, f.value)
		}
	}
	return diffs, more
}

func cut(text string) string {
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}
