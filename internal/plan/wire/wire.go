// Package wire reads the varint encoding that plans and raw timings share.
package wire

import "encoding/binary"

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
