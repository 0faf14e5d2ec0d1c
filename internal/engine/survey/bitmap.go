package survey

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/rbbench/rbbench/result"
)

// bitmap has a bit for each byte of a part.
type bitmap struct {
	words []uint64
	size  int
}

func newBitmap(size int) bitmap { return bitmap{make([]uint64, (size+63)/64), size} }

func (b bitmap) clone() bitmap { return bitmap{slices.Clone(b.words), b.size} }

// masks yields each word that a range touches, and the range's bits in it.
func masks(from, to int) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for at := from; at < to; {
			n := min(to-at, 64-at%64)
			if !yield(at/64, math.MaxUint64>>(64-n)<<(at%64)) {
				return
			}
			at += n
		}
	}
}

func (b bitmap) set(from, to int) {
	for word, mask := range masks(from, to) {
		b.words[word] |= mask
	}
}

// next finds the first bit from from on that is set, or clear. It returns to if there is none before that.
func (b bitmap) next(from, to int, set bool) int {
	for word, mask := range masks(from, to) {
		w := b.words[word]
		if !set {
			w = ^w
		}
		if w&mask != 0 {
			return word*64 + bits.TrailingZeros64(w&mask)
		}
	}
	return to
}

// runs yields the runs of set bits in a range, or of clear ones.
func (b bitmap) runs(from, to int, set bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for at := b.next(from, to, set); at < to; {
			end := b.next(at, to, !set)
			if !yield(at, end) {
				return
			}
			at = b.next(end, to, set)
		}
	}
}

// ranges yields each run of a stretch's bytes, as far as they lie within a size.
func ranges(s result.Stretch, size int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for i := range max(1, s.Count) {
			if from := s.From + i*s.Stride; from >= size || !yield(from, min(from+s.Length, size)) {
				return
			}
		}
	}
}

func (b bitmap) add(s result.Stretch) {
	for from, to := range ranges(s, b.size) {
		b.set(from, to)
	}
}

// within counts the set bits of a stretch.
func (b bitmap) within(s result.Stretch) (n int64) {
	for from, to := range ranges(s, b.size) {
		for word, mask := range masks(from, to) {
			n += int64(bits.OnesCount64(b.words[word] & mask))
		}
	}
	return n
}
