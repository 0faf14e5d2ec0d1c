package physics

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ByteArena/box2d"
)

// record is a cursor over a snapshot's bytes. Its users check the length first.
type record struct {
	bytes []byte
	at    int
}

// extend lengthens dst by size bytes and returns a record over them.
func extend(dst []byte, size int) ([]byte, record) {
	start := len(dst)
	dst = slices.Grow(dst, size)[:start+size]
	return dst, record{bytes: dst[start:]}
}

func (r *record) next(size int) []byte {
	r.at += size
	return r.bytes[r.at-size : r.at]
}

func (r *record) putUint(v uint32) { binary.LittleEndian.PutUint32(r.next(4), v) }
func (r *record) uint() uint32     { return binary.LittleEndian.Uint32(r.next(4)) }

func (r *record) putInt(v int) { r.putUint(uint32(v)) }
func (r *record) int() int     { return int(int32(r.uint())) }

func (r *record) putFloat(v float64) { binary.LittleEndian.PutUint64(r.next(8), math.Float64bits(v)) }
func (r *record) float() float64     { return math.Float64frombits(binary.LittleEndian.Uint64(r.next(8))) }

func (r *record) putVec(v box2d.B2Vec2) {
	b := r.next(16)
	binary.LittleEndian.PutUint64(b, math.Float64bits(v.X))
	binary.LittleEndian.PutUint64(b[8:], math.Float64bits(v.Y))
}

func (r *record) vec() box2d.B2Vec2 { return vec(r.float(), r.float()) }

func (r *record) putBox(b box2d.B2AABB) {
	r.putVec(b.LowerBound)
	r.putVec(b.UpperBound)
}

func (r *record) box() box2d.B2AABB { return box2d.B2AABB{LowerBound: r.vec(), UpperBound: r.vec()} }
