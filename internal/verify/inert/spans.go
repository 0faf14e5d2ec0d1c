package inert

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"
)

// wordSize is that of a pointer, and the most that a number is aligned to.
const wordSize = 8

// Span is a part's bytes from From up to but not including To.
type Span struct{ Part, From, To int }

func (s Span) of(parts [][]byte) []byte { return parts[s.Part][s.From:s.To] }

// sameIn reports whether some states all have the same bytes there.
func (s Span) sameIn(states ...State) bool {
	return !slices.ContainsFunc(states, func(other State) bool { return !bytes.Equal(s.of(other.Parts), s.of(states[0].Parts)) })
}

// differing returns the runs of bytes within it in which two states differ.
func (s Span) differing(a, b State) (runs []Span) {
	for at := (place{s.Part, s.From}); at.at < s.To; at.at++ {
		switch last := len(runs) - 1; {
		case at.in(a) == at.in(b):
		case last >= 0 && runs[last].To == at.at:
			runs[last].To++
		default:
			runs = append(runs, Span{s.Part, at.at, at.at + 1})
		}
	}
	return runs
}

// State is a snapshot.
type State struct {
	// Parts has zeros for the bytes that do not count, and saved is as the game gave it.
	Parts, saved [][]byte
	// Mapped reports whether a value is an address in the process that saved it.
	Mapped func(uint64) bool
}

// difference is how two states of the same size differ.
type difference struct {
	addresses []Span
	// others do not cross a word's end.
	others []Span
}

func sameSizes(a, b State) bool {
	return slices.EqualFunc(a.Parts, b.Parts, func(x, y []byte) bool { return len(x) == len(y) })
}

func differ(a, b State) (d difference) {
	const block = 256 // equal bytes are passed over so many at a time
	for part, x := range a.Parts {
		y := b.Parts[part]
		for at := 0; at < len(x); {
			if end := min(at+block, len(x)); at%block == 0 && bytes.Equal(x[at:end], y[at:end]) {
				at = end
				continue
			} else if x[at] == y[at] {
				at++
				continue
			}
			if from, found := addressAt(a, b, part, at); found {
				d.addresses, at = append(d.addresses, Span{part, from, from + wordSize}), from+wordSize
				continue
			}
			s := Span{part, at, at + 1}
			for s.To < len(x) && s.To%wordSize != 0 && x[s.To] != y[s.To] {
				s.To++
			}
			d.others, at = append(d.others, s), s.To
		}
	}
	return d
}

// addressAt finds a word around a byte that is an address in both states. A serialiser may
// not have aligned it.
func addressAt(a, b State, part, at int) (from int, found bool) {
	x, y := a.saved[part], b.saved[part]
	holds := func(from int) bool {
		return from >= 0 && from+wordSize <= len(a.Parts[part]) && a.Mapped(binary.LittleEndian.Uint64(x[from:])) && b.Mapped(binary.LittleEndian.Uint64(y[from:]))
	}
	if from = at - at%wordSize; holds(from) {
		return from, true
	}
	for from = at; from > at-wordSize; from-- {
		if holds(from) {
			return from, true
		}
	}
	return 0, false
}

// sameBytes reports whether two states have the same bytes in some spans, in any order.
func sameBytes(a, b State, spans []Span) bool {
	var excess [256]int
	for _, s := range spans {
		for i, value := range s.of(a.Parts) {
			excess[value]++
			excess[s.of(b.Parts)[i]]--
		}
	}
	return excess == [256]int{}
}

// halfAnAddress reports whether a span lies in the upper half of a word that looks like an
// address's, or is empty, in both states. A pointer that was once there leaves that in padding.
func halfAnAddress(s Span, a, b State) bool {
	from := s.From - s.From%wordSize + wordSize/2
	if s.From < from || from+wordSize/2 > len(a.Parts[s.Part]) {
		return false
	}
	const lowest, highest = 0x5500, 0x10000 // where Linux puts programs, libraries and stacks
	return !slices.ContainsFunc([]State{a, b}, func(state State) bool {
		half := binary.LittleEndian.Uint32(state.saved[s.Part][from:])
		return half != 0 && (half < lowest || half > highest)
	})
}

// likeFloat reports whether four bytes hold a float of a size that games work with.
func likeFloat(data []byte) bool {
	const least, most = 1e-6, 1e6
	size := math.Abs(float64(math.Float32frombits(binary.LittleEndian.Uint32(data))))
	return least < size && size < most
}

// nearFloats reports whether a span is in an aligned float of some size, which has round and
// similar values in both states. Such values, as 90 and 95, differ in their last bytes alone.
func nearFloats(s Span, a, b State, size int) bool {
	const least, most, apart = 0.25, 1 << 14, 16
	number := Span{s.Part, s.From - s.From%size, s.From - s.From%size + size}
	if number.To > len(a.Parts[s.Part]) {
		return false
	}
	var values [2]float64
	for i, state := range []State{a, b} {
		data := number.of(state.saved)
		if values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data))); size == wordSize {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data))
		}
		if magnitude := math.Abs(values[i]); bytes.Count(data[:size/2], []byte{0}) < size/2 || magnitude < least || magnitude > most {
			return false
		}
	}
	ratio := values[0] / values[1]
	return 1.0/apart < ratio && ratio < apart
}

// oneInEachRecord reports whether the spans are single bytes at the same place in several
// records that are larger than a word.
func oneInEachRecord(spans []Span) bool {
	const fewest = 4
	var offsets []int
	for _, s := range spans {
		if s.Part != spans[0].Part || s.To-s.From != 1 {
			return false
		}
		offsets = append(offsets, s.From)
	}
	return len(spans) >= fewest && commonStride(offsets) > wordSize
}

// timeOfDay finds the four bytes around a span that hold about the present Unix time, as an
// emulator's cartridge clock does. All four may differ another time.
func timeOfDay(s Span, state State, now time.Time) (Span, bool) {
	const size = 4
	data := state.Parts[s.Part]
	for from := max(0, s.To-size); from <= s.From && from+size <= len(data); from++ {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if now.Sub(time.Unix(int64(order.Uint32(data[from:])), 0)).Abs() < time.Hour {
				return Span{s.Part, from, from + size}, true
			}
		}
	}
	return s, false
}
