// Package wire reads the varint encoding that plans and raw timings share.
package wire

import (
	"encoding/binary"
	"math/bits"
)

// Reader takes values off the front of Data. A read past the end gives zero
// and sets Bad, so a decoder checks once, when it is done.
type Reader struct {
	Data []byte
	Bad  bool
}

// Int reads a value written by Append.
func (r *Reader) Int() int64 {
	v, n := binary.Varint(r.Data)
	if n <= 0 {
		r.Bad = true
		return 0
	}
	r.Data = r.Data[n:]
	return v
}

// Pair decodes, without a branch, the two values that start in the low byte of word, and
// returns their size. ok is false if either takes more than four bytes.
func Pair(word uint64) (a, b int64, size int, ok bool) {
	ends := ^word & 0x8080808080808080
	later := ends & (ends - 1)
	first, both := bits.TrailingZeros64(ends)+1, bits.TrailingZeros64(later)+1
	word &= later ^ (later - 1)
	return short(word & (ends ^ (ends - 1))), short(word >> (first & 63)), both >> 3, first <= 32 && both-first <= 32
}

// short decodes a value of up to four bytes, above which word is zero.
func short(word uint64) int64 {
	zigzag := int64(word&0x7f | word>>1&0x3f80 | word>>2&0x1fc000 | word>>3&0xfe00000)
	return zigzag>>1 ^ -(zigzag & 1)
}

// Count reads the length of a list. No list has more items than there are
// bytes left, which keeps a damaged file from asking for much memory.
func (r *Reader) Count() int {
	n := r.Int()
	if n < 0 || n > int64(len(r.Data)) {
		r.Bad = true
		return 0
	}
	return int(n)
}

// Bytes returns the next n bytes without copying them.
func (r *Reader) Bytes(n int) []byte {
	if n > len(r.Data) {
		r.Bad = true
		return nil
	}
	b := r.Data[:n:n]
	r.Data = r.Data[n:]
	return b
}

// Append writes values to dst.
func Append[T ~int | ~int64](dst []byte, values ...T) []byte {
	for _, v := range values {
		dst = binary.AppendVarint(dst, int64(v))
	}
	return dst
}
