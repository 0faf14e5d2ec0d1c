package debuginfo

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
)

// encoding is how a number is stored, as DWARF's DW_ATE constants have it.
type encoding int

const (
	boolean      encoding = 0x02
	float        encoding = 0x04
	signed       encoding = 0x05
	signedChar   encoding = 0x06
	unsigned     encoding = 0x07
	unsignedChar encoding = 0x08
)

// IsNumber reports whether t is an integer, a float, a boolean or an enum.
func (t *Type) IsNumber() bool { return t != nil && t.encoding != 0 }

// Format writes a value of t as its source would. Bytes that are no number come out in hex,
// in the order of memory. t may be nil.
func (t *Type) Format(value []byte) string {
	if t == nil || len(value) != t.Size || t.Size == 0 || t.Size > 8 {
		return hex.EncodeToString(value)
	}
	var word [8]byte
	copy(word[:], value)
	bits, unused := binary.LittleEndian.Uint64(word[:]), 64-8*t.Size
	n := int64(bits)
	if t.encoding == signed || t.encoding == signedChar {
		n = n << unused >> unused
	}
	switch label, labelled := t.labels[n]; {
	case labelled:
		return label
	case t.pointer:
		return fmt.Sprintf("%#x", bits)
	case t.encoding == boolean && bits <= 1:
		return strconv.FormatBool(bits == 1)
	case t.encoding == float && t.Size == 4:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
	case t.encoding == float && t.Size == 8:
		return strconv.FormatFloat(math.Float64frombits(bits), 'g', -1, 64)
	case t.encoding == signed || t.encoding == signedChar:
		return strconv.FormatInt(n, 10)
	case t.encoding == unsigned || t.encoding == unsignedChar || t.encoding == boolean:
		return strconv.FormatUint(bits, 10)
	}
	return hex.EncodeToString(value)
}
