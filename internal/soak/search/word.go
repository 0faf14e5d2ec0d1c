package search

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

// word is 4 bytes of state that inputs affect. Nothing says what they hold, so that is guessed
// from their values so far, and each field that they seem to have is a variable.
type word struct {
	id    explore.Word
	place int64
	value uint32
	first uint32 // as it was before it changed
	// varied has the bits that have differed from that.
	varied uint32
	// These count its values other than 0, by what they could be.
	floats, others int
	notDouble      bool
	// below is the word before it, if that has been watched.
	below *word
	// changes counts the times that each byte has changed, and carries those of them that were
	// a carry from the byte below.
	changes, carries [explore.WordBytes]int

	variables []*variable
	discarded []field
}

// field is some bytes of a word, read as a number.
type field struct {
	form        form
	first, size int8
}

type form int8

const (
	asInteger form = iota // signed, unless it is one byte
	asFloat
	asDouble // the upper half of one
)

// A game's floats lie within these, as other data seldom does when it is read as floats.
const (
	leastFloat, mostFloat   = 0x1p-20, 0x1p24
	leastDouble, mostDouble = 0x1p-40, 0x1p24
)

func floatOf(value uint32) float64  { return float64(math.Float32frombits(value)) }
func doubleOf(value uint32) float64 { return math.Float64frombits(uint64(value) << 32) }

func (f field) read(value uint32) float64 {
	switch {
	case f.form == asFloat:
		return floatOf(value)
	case f.form == asDouble:
		return doubleOf(value)
	case f.size == 1:
		return float64(uint8(value >> (8 * f.first)))
	}
	return float64(int32(value<<(32-8*(f.first+f.size))) >> (32 - 8*f.size))
}

// take gives it a value, and reports whether that has a byte change for the first time.
func (w *word) take(value uint32) (surprise bool) {
	fresh := (value ^ w.first) &^ w.varied
	for shift := 0; fresh != 0 && shift < 32; shift += 8 {
		surprise = surprise || uint8(fresh>>shift) != 0 && uint8(w.varied>>shift) == 0
	}
	w.value, w.varied = value, w.varied|fresh
	if value<<1 == 0 {
		return surprise
	}
	if size := math.Abs(floatOf(value)); size >= leastFloat && size <= mostFloat {
		w.floats++
	} else {
		w.others++
	}
	size := math.Abs(doubleOf(value))
	w.notDouble = w.notDouble || !(size >= leastDouble && size <= mostDouble)
	return surprise
}

// move is take for a change between two looks of one trial.
func (w *word) move(value uint32) (surprise bool) {
	for b := 1; b < explore.WordBytes; b++ {
		if uint8((value^w.value)>>(8*b)) == 0 {
			continue
		}
		w.changes[b]++
		const smallStep = 128 // which a byte of its own cannot take, as its least is 256
		if step := int16(value>>(8*(b-1)) - w.value>>(8*(b-1))); step > -smallStep && step < smallStep {
			w.carries[b]++
		}
	}
	return w.take(value)
}

func (w *word) isFloat() bool {
	const odds = 4 // a float that decays passes through values that are unlike one
	return w.floats > odds*w.others && w.varied>>16 != 0
}

// fields returns those that suit the values so far.
func (w *word) fields() (fields []field) {
	// Unrelated bytes seem to carry in an eighth of their changes, if the lower is random.
	const carryShare = 0.3
	switch {
	case w.id.Named():
		return []field{{asFloat, 0, explore.WordBytes}}
	case w.isFloat() && !w.notDouble && w.below == nil: // it may be a double with a short fraction
		return []field{{asFloat, 0, explore.WordBytes}, {asDouble, 0, explore.WordBytes}}
	case w.isFloat() && !w.notDouble && !w.below.isFloat():
		return []field{{asDouble, 0, explore.WordBytes}}
	case w.isFloat():
		return []field{{asFloat, 0, explore.WordBytes}}
	}
	for b := range int8(explore.WordBytes) {
		switch last := len(fields) - 1; {
		case uint8(w.varied>>(8*b)) == 0:
		case last >= 0 && fields[last].first+fields[last].size == b && float64(w.carries[b]) > carryShare*float64(w.changes[b]):
			fields[last].size++
		default:
			fields = append(fields, field{asInteger, b, 1})
		}
	}
	return fields
}

// reread gives the word a variable for each of its fields, less any that is noise.
func (w *word) reread(look int) {
	old, fields := w.variables, w.fields()
	w.variables = nil
	for _, f := range fields {
		at := slices.IndexFunc(old, func(v *variable) bool { return v.field == f })
		switch {
		case slices.Contains(w.discarded, f):
		case at < 0:
			w.variables = append(w.variables, newVariable(w, f, look))
		case old[at].isNoise() || old[at].isEcho():
			w.discarded = append(w.discarded, f)
		default:
			w.variables = append(w.variables, old[at])
		}
	}
}

// isSpent reports whether nothing in it is of use, or is likely to become so. A byte that has
// yet to change may be a rare flag.
func (w *word) isSpent() bool {
	return len(w.variables) == 0 && (w.id.Named() || !slices.Contains(binary.LittleEndian.AppendUint32(nil, w.varied), 0))
}
