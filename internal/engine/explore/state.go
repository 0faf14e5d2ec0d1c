package explore

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rbbench/rbbench/internal/engine/timing"
)

// WordBytes is the size of a word.
const WordBytes = 4

const (
	// A block has a bit of one mask for each of its words.
	blockWords = 64
	blockBytes = blockWords * WordBytes
	// A state up to smallState is searched for new words at every look, and a larger one
	// at the end of a trial.
	smallState = 32 << 10
	// mostFound bounds the words that a process reports of each kind.
	mostFound = 1 << 17
)

// state is a game's state as pages of words: one for each part, and a last one for the
// numbers that have names.
type state struct {
	pages    [][]byte
	cosmetic []bool // by part
	text     []bool // by part: it is read as named numbers
	useDump  bool
	names    names
	watched  []place
	copied   [][]byte // a program's parts, which its next reply overwrites

	start, remembered reference
}

type place struct{ page, index int }

// reference is an earlier state, and the words that have been seen to differ from such a one.
type reference struct {
	pages [][]byte
	seen  [][]uint64 // by page, then block
	count int
}

func newState(l *timing.Layout, start [][]byte) *state {
	s := &state{pages: make([][]byte, len(start)+1), names: newNames()}
	for i, part := range start {
		s.cosmetic, s.text = append(s.cosmetic, l.Parts[i].Cosmetic), append(s.text, isText(part))
	}
	s.readParts(start, false)
	s.start.pages = cloneAll(nil, s.all())
	return s
}

// readParts takes in the parts of a state. With fleeting, it keeps a copy.
func (s *state) readParts(parts [][]byte, fleeting bool) {
	if fleeting && s.useDump {
		s.copied = cloneAll(s.copied, parts)
		parts = s.copied
	}
	s.names.forgetFields()
	for i, part := range parts {
		switch {
		case s.cosmetic[i]:
		case s.text[i]:
			s.names.readText(i, part)
		default:
			s.pages[i] = part
		}
	}
}

func (s *state) readDump(dump []byte) { s.names.readDump(dump) }

func (s *state) signal(name string, value float64, effect bool) { s.names.signal(name, value, effect) }

func (s *state) forgetSignals() { s.names.forgetSignals() }

func (s *state) namedPage() int { return len(s.pages) - 1 }

func (s *state) all() [][]byte {
	s.pages[s.namedPage()] = s.names.page
	return s.pages
}

func (s *state) small() bool {
	size := 0
	for _, page := range s.pages {
		size += len(page)
	}
	return size <= smallState
}

func (s *state) watch(words []Word) {
	s.watched = s.watched[:0]
	for _, w := range words {
		if w.Named() {
			s.watched = append(s.watched, place{s.namedPage(), s.names.indexOf(w)})
		} else {
			s.watched = append(s.watched, place{int(w >> 32), int(uint32(w))})
		}
	}
}

// words returns the values of those that are watched.
func (s *state) words() []byte {
	values, pages := make([]byte, 0, len(s.watched)*WordBytes), s.all()
	for _, at := range s.watched {
		values = binary.LittleEndian.AppendUint32(values, wordAt(pages[at.page], at.index))
	}
	return values
}

// wordAt reads zeros beyond the end of a page.
func wordAt(page []byte, index int) uint32 {
	at := index * WordBytes
	if at+WordBytes <= len(page) {
		return binary.LittleEndian.Uint32(page[at:])
	}
	var last [WordBytes]byte
	copy(last[:], page[min(at, len(page)):])
	return binary.LittleEndian.Uint32(last[:])
}

func (s *state) remember() { s.remembered.pages = cloneAll(s.remembered.pages, s.all()) }

// sinceStart appends the words that differ from the start for the first time.
func (s *state) sinceStart(found []Found, look int) []Found {
	return s.compare(found, &s.start, Found{Look: look})
}

// sinceRemembered is like sinceStart, for another trial's end.
func (s *state) sinceRemembered(found []Found, look int) []Found {
	return s.compare(found, &s.remembered, Found{Look: look, ByInput: true})
}

func (s *state) compare(found []Found, r *reference, f Found) []Found {
	if r.seen == nil {
		r.seen = make([][]uint64, len(s.pages))
	}
	for p, page := range s.all() {
		other := r.pages[p]
		for block := 0; block*blockBytes < len(page) && r.count < mostFound; block++ {
			if block == len(r.seen[p]) {
				r.seen[p] = append(r.seen[p], 0)
			}
			from, to := block*blockBytes, min((block+1)*blockBytes, len(page))
			if ^r.seen[p][block] == 0 || to <= len(other) && bytes.Equal(page[from:to], other[from:to]) {
				continue
			}
			for unseen := ^r.seen[p][block]; unseen != 0; unseen &= unseen - 1 {
				bit := bits.TrailingZeros64(unseen)
				index := block*blockWords + bit
				if index*WordBytes >= len(page) || wordAt(page, index) == wordAt(other, index) {
					continue
				}
				r.seen[p][block] |= 1 << bit
				r.count++
				f.Place, f.Before, f.After = int64(p)<<32|int64(index), wordAt(other, index), wordAt(page, index)
				if f.Word = Word(f.Place); p == s.namedPage() {
					f.Word = s.names.words[index]
				}
				found = append(found, f)
			}
		}
	}
	return found
}
