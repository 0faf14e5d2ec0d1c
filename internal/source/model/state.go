package model

import (
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	cacheLine = 64
	wordSize  = 8
)

// cell is a word of gameplay state, padded so that workers share no cache line.
type cell struct {
	value uint64
	_     [cacheLine - wordSize]byte
}

// mix is one-to-one in each argument, so a difference in either survives it.
func mix(a, b uint64) uint64 { return round(round(a+0x9e3779b97f4a7c15) ^ b) }

// state hands out the cells and parts of one game, filled from its seed.
type state struct {
	seed  uint64
	cells []*cell
}

func (s *state) newCell() *cell {
	c := &cell{value: mix(s.seed, uint64(len(s.cells)))}
	s.cells = append(s.cells, c)
	return c
}

// allocate makes the parts. The cells count towards the size of the first
// gameplay part, which is added if the model has none.
func (s *state) allocate(parts []part) []*memory {
	home := slices.IndexFunc(parts, func(p part) bool { return !p.cosmetic })
	if home < 0 {
		name := "state"
		for slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			name = "task " + name
		}
		home, parts = len(parts), append(slices.Clip(parts), part{name: name})
	}
	memories := make([]*memory, len(parts))
	for i, p := range parts {
		m := &memory{part: p}
		if i == home {
			m.cells = s.cells
		}
		m.bytes = make([]byte, max(0, p.size-wordSize*len(m.cells)))
		// Untouched pages all map to one page of zeros, and would copy too fast.
		fill := mix(^s.seed, uint64(i))
		for rest := m.bytes; len(rest) >= wordSize; rest = rest[wordSize:] {
			fill = round(fill + 1)
			binary.LittleEndian.PutUint64(rest, fill)
		}
		memories[i] = m
	}
	return memories
}

// memory is the live state of a part.
type memory struct {
	part
	cells []*cell
	bytes []byte
}

// update changes up to a word, by an amount that depends on what was there: a
// frame simulated again over a part that was not restored leaves other bytes.
func (m *memory) update(value uint64) {
	words := (len(m.bytes) + wordSize - 1) / wordSize
	if words == 0 {
		return
	}
	at := m.bytes[value%uint64(words)*wordSize:]
	var word [wordSize]byte
	copy(word[:], at)
	binary.LittleEndian.PutUint64(word[:], mix(binary.LittleEndian.Uint64(word[:]), value))
	copy(at, word[:])
}

func (m *memory) save(dst []byte) []byte {
	for _, c := range m.cells {
		dst = binary.LittleEndian.AppendUint64(dst, c.value)
	}
	return append(dst, m.bytes...)
}

func (m *memory) load(src []byte) error {
	if want := wordSize*len(m.cells) + len(m.bytes); len(src) != want {
		return fmt.Errorf("got %d bytes, want %d", len(src), want)
	}
	for _, c := range m.cells {
		c.value, src = binary.LittleEndian.Uint64(src), src[wordSize:]
	}
	copy(m.bytes, src)
	return nil
}
