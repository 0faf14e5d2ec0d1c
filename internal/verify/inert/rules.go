package inert

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

const (
	// fewestRecords at one stride make an array.
	fewestRecords = 3
	// shortestRecord has room for two fields and padding between them.
	shortestRecord = 4
	// widestGap is how many records in a row may happen to agree, within one array.
	widestGap = 16
	// longArray is the records that show a stride to be a struct's size, and no accident.
	longArray = 8
	// doubtfulEnds is the records at either end of one that may be a neighbour's, in step by chance.
	doubtfulEnds = 2
	// Strides are looked for between a run of bytes and so many that follow it, and the
	// commonest few are tried.
	neighbours, stridesTried = 12, 6
	// All of a type's padding is left out at once if fewRules do that, and it has at most
	// largestType bytes to look through.
	fewRules, largestType = 12, 1 << 18
)

// Tally gathers the inert bytes of a game, and writes rules that cover them.
type Tally struct {
	Shapes Shapes
	parts  []tallied
}

type tallied struct {
	bytes     map[int]bool
	reordered bool
	// live bytes have changed in play, and alike in both runs. No stride may run over one.
	live     []bool
	previous []byte
	grows    bool // its size varies
	shifts   shifts
	padding  []int // by its type, once that has been read
}

// Observe takes in both runs' bytes after a frame, whether or not they differ.
func (t *Tally) Observe(a, b [][]byte) {
	for i, data := range a {
		if i == len(t.parts) {
			t.parts = append(t.parts, tallied{bytes: map[int]bool{}, previous: data})
		}
		part := &t.parts[i]
		part.live = append(part.live, make([]bool, max(0, len(data)-len(part.live)))...)
		for at := range min(len(data), len(b[i]), len(part.previous)) {
			part.live[at] = part.live[at] || data[at] != part.previous[at] && data[at] == b[i][at]
		}
		part.shifts.observe(data, b[i])
		part.previous, part.grows = data, part.grows || len(data) != len(part.previous)
	}
}

// Add takes in the findings of a frame that has been observed.
func (t *Tally) Add(found []Finding) {
	for _, f := range found {
		t.Shapes.add(f.Shape)
		part := &t.parts[f.Part]
		part.reordered = part.reordered || f.Shape == Reordered
		for at := f.From; at < f.To && f.Shape != Reordered; at++ {
			part.bytes[at] = true
		}
	}
}

// Rules covers what has been added, as --ignore takes it. types may be nil where unknown.
func (t *Tally) Rules(parts []result.Part, types []*debuginfo.Type) (rules []ignore.Range) {
	for i, part := range t.parts {
		part.fillColumns()
		covered := part.cover(slices.Sorted(maps.Keys(part.bytes)))
		if whole := t.parts[i].coverAllPadding(types[i]); whole != nil && len(whole) <= max(len(covered), fewRules) {
			covered = whole
		}
		for _, r := range covered {
			r.Part = parts[i].Name
			if r.Stride > 0 && types[i] != nil {
				r = wholeArray(r, types[i])
			} else if r.Stride > 0 && part.grows && r.To+r.Stride > len(part.live) {
				r.To = ignore.End // the array ends the part, and grows
			}
			if !slices.Contains(rules, r) {
				rules = append(rules, r)
			}
		}
		if part.reordered {
			rules = append(rules, ignore.Range{Part: parts[i].Name, To: ignore.End, Unordered: true})
		}
	}
	return rules
}

// coverAllPadding is cover with the rest of a type's padding, if some of that has differed.
// Which of it differs varies from run to run.
func (t *tallied) coverAllPadding(of *debuginfo.Type) []ignore.Range {
	if of == nil || of.Size > largestType || t.grows {
		return nil
	}
	if t.padding == nil {
		t.padding = []int{}
		for at := range of.Size {
			if of.At(at).Kind == debuginfo.Padding {
				t.padding = append(t.padding, at)
			}
		}
	}
	if !slices.ContainsFunc(t.padding, func(at int) bool { return t.bytes[at] }) {
		return nil
	}
	return t.cover(slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(t.padding), maps.Keys(t.bytes))))))
}

// Grows reports whether any part's size has varied.
func (t *Tally) Grows() bool {
	return slices.ContainsFunc(t.parts, func(part tallied) bool { return part.grows })
}

// Moves reports whether some inert bytes lie after a list whose length varies. Rules for all
// the places where they have been would leave out state too.
func (t *Tally) Moves() bool {
	return slices.ContainsFunc(t.parts, func(part tallied) bool { return len(part.bytes) > 0 && part.shifts.likely() })
}

// Counts returns how many bytes have been added, and how many others play has changed.
func (t *Tally) Counts() (added, live int) {
	for _, part := range t.parts {
		added += len(part.bytes)
		for at, isLive := range part.live {
			if isLive && !part.bytes[at] {
				live++
			}
		}
	}
	return added, live
}

// Whole has a rule for all of each part that holds inert bytes.
func (t *Tally) Whole(parts []result.Part) (rules []ignore.Range) {
	for i, part := range t.parts {
		if part.reordered || len(part.bytes) > 0 {
			rules = append(rules, ignore.Range{Part: parts[i].Name, To: ignore.End})
		}
	}
	return rules
}

// wholeArray extends a stride over the records that have only padding or pointers there too.
func wholeArray(r ignore.Range, t *debuginfo.Type) ignore.Range {
	harmless := func(from int) bool {
		for at := from; at < from+r.Width; at++ {
			if at < 0 || at >= t.Size || t.At(at).Kind == debuginfo.Value {
				return false
			}
		}
		return true
	}
	for harmless(r.From - r.Stride) {
		r.From -= r.Stride
	}
	for harmless(r.To - r.Width + r.Stride) {
		r.To += r.Stride
	}
	return r
}

// fillColumns adds bytes for good. What is inert in a few records of a long array is
// so in all of them, though garbage may differ in each only now and then.
func (t tallied) fillColumns() {
	offsets := slices.Sorted(maps.Keys(t.bytes))
	for _, array := range t.cover(offsets) {
		if t.grows || array.Stride <= wordSize || array.To-array.From < longArray*array.Stride {
			continue
		}
		columns := map[int][]int{}
		for _, at := range offsets {
			if array.From <= at && at < array.To {
				columns[(at-array.From)%array.Stride] = append(columns[(at-array.From)%array.Stride], at)
			}
		}
		for within, column := range columns {
			if len(column) < fewestRecords || commonStride(column) != array.Stride {
				continue
			}
			for at := array.From + within; at < array.To; at += array.Stride {
				if margin := doubtfulEnds * array.Stride; array.From+margin <= at && at < array.To-margin || !t.live[at] {
					t.bytes[at] = true
				}
			}
		}
	}
}

// commonStride is the longest that steps on all of some sorted offsets.
func commonStride(offsets []int) (stride int) {
	for _, at := range offsets {
		for gap := at - offsets[0]; gap > 0; {
			stride, gap = gap, stride%gap
		}
	}
	return stride
}

// cover returns few ranges that hold all of some sorted offsets, and little else.
func (t tallied) cover(offsets []int) []ignore.Range {
	best := runsOf(offsets)
	var arrays []ignore.Range
	var left []int
	most := 1.0 // runs of bytes to a rule
	for _, stride := range likelyStrides(best) {
		strided, rest := t.coverAt(offsets, stride)
		if each := float64(len(best)-len(runsOf(rest))) / float64(max(1, len(strided))); each > most {
			arrays, left, most = strided, rest, each
		}
	}
	if arrays != nil {
		best = append(arrays, t.cover(left)...)
		slices.SortFunc(best, byStart)
	}
	return best
}

func byStart(a, b ignore.Range) int { return cmp.Compare(a.From, b.From) }

func runsOf(offsets []int) (runs []ignore.Range) {
	for _, at := range offsets {
		if last := len(runs) - 1; last >= 0 && runs[last].To == at {
			runs[last].To++
		} else {
			runs = append(runs, ignore.Range{From: at, To: at + 1})
		}
	}
	return runs
}

func likelyStrides(runs []ignore.Range) []int {
	counts := map[int]int{}
	for i, r := range runs {
		for _, next := range runs[i+1 : min(len(runs), i+1+neighbours)] {
			counts[next.From-r.From]++
		}
	}
	strides := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	strides = slices.DeleteFunc(strides, func(stride int) bool { return counts[stride] < fewestRecords-1 || stride < shortestRecord })
	return strides[:min(len(strides), stridesTried)]
}

// coverAt finds the arrays of one stride, and returns the offsets that are in none.
func (t tallied) coverAt(offsets []int, stride int) (arrays []ignore.Range, rest []int) {
	byPlace := map[int][]int{}
	for _, at := range offsets {
		byPlace[at%stride] = append(byPlace[at%stride], at)
	}
	var columns []ignore.Range
	for _, column := range byPlace {
		for len(column) > 0 {
			n := 1
			for n < len(column) && t.bridges(column[n-1], column[n], stride) {
				n++
			}
			// A column that is half empty is more likely one of a longer stride.
			if records := (column[n-1]-column[0])/stride + 1; n >= fewestRecords && 3*n >= 2*records {
				columns = append(columns, ignore.Range{From: column[0], To: column[n-1] + 1, Stride: stride, Width: 1})
			} else {
				rest = append(rest, column[:n]...)
			}
			column = column[n:]
		}
	}
	slices.SortFunc(columns, byStart)
	for _, c := range columns {
		i := slices.IndexFunc(arrays, func(a ignore.Range) bool {
			return c.From == a.From+a.Width && c.To == a.To+1 && a.Width+1 < stride
		})
		if i < 0 {
			arrays = append(arrays, c)
			continue
		}
		a := &arrays[i]
		a.To, a.Width = c.To, a.Width+1
	}
	slices.Sort(rest)
	return arrays, rest
}

// bridges reports whether a stride may run over the records between two offsets.
func (t tallied) bridges(from, to, stride int) bool {
	for at := from + stride; at < to; at += stride {
		if t.live[at] || at > from+widestGap*stride {
			return false
		}
	}
	return true
}
