package survey

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/rbbench/rbbench/result"
)

const (
	// A part has at most mostStretches, as nobody would follow a longer list. One of
	// under leastStretch bytes, or 1/leastShare of its part, is not worth a change.
	mostStretches, leastStretch, leastShare = 32, 64, 1000
	// A run that recurs in each element of an array counts from leastRun bytes, which the
	// idle high bytes of numbers do not reach, and from leastElements elements.
	leastRun, leastElements = 16, 8
	// An element may have runsInElement such runs.
	runsInElement = 4
	// ragged is how far a run may begin early in some elements, after a number whose
	// high bytes stood still in them.
	ragged = 8
	// A stretch stands out from chance with odds of two to the power of chanceBits.
	chanceBits = 6
	// mostRuns bounds the memory of the search for arrays.
	mostRuns = 1 << 20
)

// leastOf is the fewest bytes that make a stretch in a part of a size.
func leastOf(size int) int { return max(leastStretch, size/leastShare) }

// findStretches returns the largest stretches of bytes that are clear in taken, in the
// order of their places.
func findStretches(taken bitmap) (found []result.Stretch) {
	taken = taken.clone()
	claim := func(s result.Stretch) {
		taken.add(s)
		found = append(found, s)
	}
	// The long ones go first, or an array would run on into its unused end.
	least := leastOf(taken.size)
	long := max(least, byChance(taken))
	var runs []result.Stretch
	for from, to := range taken.runs(0, taken.size, false) {
		if run := (result.Stretch{From: from, Length: to - from}); run.Length >= max(long, taken.size/mostStretches) {
			claim(run)
		} else if run.Length >= leastRun && len(runs) < mostRuns {
			runs = append(runs, run)
		}
	}
	for i := range runs {
		if s, ok := recurring(taken, runs[i:]); ok {
			claim(s)
		}
	}
	for from, to := range taken.runs(0, taken.size, false) {
		if to-from >= long {
			claim(result.Stretch{From: from, Length: to - from})
		}
	}
	for i, s := range found {
		found[i] = wholeWords(s, taken.size)
	}
	found = slices.DeleteFunc(found, func(s result.Stretch) bool { return s.Bytes() < int64(least) })
	slices.SortStableFunc(found, func(a, b result.Stretch) int { return cmp.Compare(b.Bytes(), a.Bytes()) })
	found = found[:min(len(found), mostStretches)]
	slices.SortFunc(found, func(a, b result.Stretch) int { return a.From - b.From })
	return found
}

// wholeWords trims a stretch of the bytes that are most likely the idle half of a number.
func wholeWords(s result.Stretch, size int) result.Stretch {
	word := 8
	for s.Stride%word != 0 {
		word /= 2
	}
	from, to := (s.From+word-1)/word*word, s.From+s.Length
	if s.Count > 0 || to < size {
		to = to / word * word
	}
	s.From, s.Length = from, to-from
	return s
}

// byChance is how long a run of clear bits could be if the set ones fell at random, as in
// a hash table, where the next match would leave other runs. It is 0 if the runs are few.
func byChance(taken bitmap) int {
	var lengths []int
	for from, to := range taken.runs(0, taken.size, false) {
		if to-from >= leastRun && len(lengths) < mostRuns {
			lengths = append(lengths, to-from)
		}
	}
	if len(lengths) <= mostStretches {
		return 0
	}
	// Each further median of length halves the odds of such a run.
	slices.Sort(lengths)
	return lengths[len(lengths)/2] * (bits.Len(uint(len(lengths))) + chanceBits)
}

// recurring finds an array in each of whose elements the first of runs comes again. It
// goes by the runs' ends, since the first byte of a number is the one that changes most.
func recurring(taken bitmap, runs []result.Stretch) (result.Stretch, bool) {
	const seen = 4 // elements in a row that suggest a stride
	end := func(i int) int { return runs[i].From + runs[i].Length }
	for step := 1; step <= runsInElement && (seen-1)*step < len(runs); step++ {
		stride, length, even := end(step)-end(0), runs[0].Length, true
		for i := step; i < seen*step; i += step {
			length, even = min(length, runs[i].Length), even && end(i)-end(i-step) == stride
		}
		shortest := max(leastRun, length-ragged)
		fits := func(end int) bool {
			if end < length || end > taken.size || taken.next(end-shortest, end, true) < end {
				return false
			}
			for taken.next(end-length, end, true) < end {
				length--
			}
			return true
		}
		if !even || !fits(end(0)) {
			continue
		}
		first, last := end(0), end(0)
		for fits(first - stride) {
			first -= stride
		}
		for fits(last + stride) {
			last += stride
		}
		if count := (last-first)/stride + 1; count >= leastElements {
			return result.Stretch{From: first - length, Length: length, Stride: stride, Count: count}, true
		}
	}
	return result.Stretch{}, false
}
