package verify

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

// crowded is the most equal bytes between ranges that are at first taken for one buffer's.
const crowded = 32

// fold is ranges of bytes that are alike.
type fold struct {
	first []extent // up to leastFolded of them
	count int
	bytes int
	end   int
	// stride is the step from each to the next, or 0 if that varies.
	stride, last int

	// These are set if the ranges are of one field, in an array or not.
	layout  *debuginfo.Type
	pattern string
	kind    debuginfo.Kind
}

// add appends a range. Steps are measured between the places that the ranges are at.
func (f *fold) add(e extent, at int) {
	if f.count == 1 {
		f.stride = at - f.last
	} else if f.count > 1 && at-f.last != f.stride {
		f.stride = 0
	}
	if f.count < leastFolded {
		f.first = append(f.first, e)
	}
	f.count, f.bytes, f.end, f.last = f.count+1, f.bytes+e.to-e.from, e.to, at
}

// rows is how many it takes to show f.
func (f *fold) rows() int {
	if f.count >= leastFolded {
		return 1
	}
	return f.count
}

// foldRanges groups ranges that have no names: those at even steps, and then those that lie
// close together, ever more loosely until all can be shown. What stands alone stays alone.
func foldRanges(list []extent) []fold {
	even, rest := takeEven(list)
	for gap := crowded; ; gap *= 4 {
		var folds []fold
		for _, e := range rest {
			if len(folds) == 0 || e.from-folds[len(folds)-1].end > gap {
				folds = append(folds, fold{})
			}
			folds[len(folds)-1].add(e, e.from)
		}
		rows := len(even)
		for i := range folds {
			rows += folds[i].rows()
		}
		if rows <= maxRanges || len(folds) <= 1 {
			return append(even, folds...)
		}
	}
}

// takeEven takes out the ranges that come at even steps, as one field of an array of structs
// does. It leaves a list that has too many such series, as the lines of a picture are.
func takeEven(list []extent) (even []fold, rest []extent) {
	const (
		mostSeries = maxRanges / 2
		neighbours = 4 // how many following ranges are tried as the next of a series
	)
	// In a crowd of ranges, some are at even steps by chance.
	taken, inCrowd := make([]bool, len(list)), make([]bool, len(list))
	for first, i := 0, 1; i <= len(list); i++ {
		if i == len(list) || list[i].from-list[i-1].to > crowded {
			for j := first; j < i; j++ {
				inCrowd[j] = i-first >= leastFolded
			}
			first = i
		}
	}
	for i, e := range list {
		for next := i + 1; next < min(i+1+neighbours, len(list)) && !taken[i] && !inCrowd[i]; next++ {
			var series []int
			for from, stride := e.from, list[next].from-e.from; ; from += stride {
				j, found := slices.BinarySearchFunc(list, from, func(e extent, from int) int { return cmp.Compare(e.from, from) })
				if !found || taken[j] || inCrowd[j] || list[j].to-from > wordSize {
					break
				}
				series = append(series, j)
			}
			if len(series) < leastFolded {
				continue
			}
			if len(even) == mostSeries {
				return nil, list
			}
			even = append(even, fold{})
			for _, j := range series {
				taken[j] = true
				even[len(even)-1].add(list[j], list[j].from)
			}
		}
		if !taken[i] {
			rest = append(rest, e)
		}
	}
	return even, rest
}

// rankRanges puts values before addresses and padding, and single numbers before arrays and buffers.
func rankRanges(folds []fold, a, b []byte) (ranges []result.ByteRange, more int) {
	var rows []fold
	for _, f := range folds {
		if more += f.count; f.count >= leastFolded {
			rows = append(rows, f)
			continue
		}
		for _, e := range f.first {
			single := f
			single.first, single.count, single.bytes = []extent{e}, 1, e.to-e.from
			rows = append(rows, single)
		}
	}
	size := func(f fold) int {
		if f.count == 1 && f.bytes <= shownBytes {
			return 0
		}
		return f.bytes
	}
	slices.SortFunc(rows, func(a, b fold) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(size(a), size(b)), cmp.Compare(a.first[0].from, b.first[0].from))
	})
	for _, f := range rows[:min(len(rows), maxRanges)] {
		ranges = append(ranges, f.row(a, b))
	}
	return ranges, more - len(ranges)
}

func (f fold) row(a, b []byte) result.ByteRange {
	e := f.first[0]
	r := result.ByteRange{From: e.from, To: e.to, Expected: hex.EncodeToString(shownIn(a, e)), Actual: hex.EncodeToString(shownIn(b, e))}
	if f.count > 1 {
		r.Count, r.End, r.Stride = f.count, f.end, f.stride
	}
	if f.layout == nil {
		return r
	}
	field := f.layout.At(e.from)
	r.Holds = map[debuginfo.Kind]string{debuginfo.Pointer: "pointer", debuginfo.Padding: "padding"}[f.kind]
	if field.Path == "" {
		return r
	}
	r.Field = &result.FieldDiff{Name: cut(field.Path)}
	if f.count > 1 {
		r.Field.Count, r.Field.Pattern = f.count, cut(f.pattern)
	}
	if end := field.Offset + field.Size; field.Type.IsNumber() {
		r.Field.Expected, r.Field.Actual = field.Type.Format(a[field.Offset:end]), field.Type.Format(b[field.Offset:end])
	}
	return r
}
