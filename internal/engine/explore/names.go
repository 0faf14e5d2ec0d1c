package explore

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/internal/engine/ignore"
)

// mostNamed bounds the page of a game whose fields have ever new names.
const mostNamed = 1 << 16

// names gives each number that has a name a place on a page of words.
type names struct {
	page    []byte
	words   []Word // by index
	indexes map[Word]int
	signals map[int]bool // the indexes that outlast a reading of the fields
	counts  map[uint64]uint64
}

// The seeds of the hashes keep the kinds of name apart. A part in text adds its index to the last.
const (
	ofDump = iota
	ofObservation
	ofEffect
	ofText
)

func newNames() names {
	return names{indexes: map[Word]int{}, signals: map[int]bool{}, counts: map[uint64]uint64{}}
}

// indexOf returns an index beyond the page once that is full.
func (n *names) indexOf(w Word) int {
	index, known := n.indexes[w]
	if !known {
		if index = len(n.words); index < mostNamed {
			n.indexes[w], n.words, n.page = index, append(n.words, w), append(n.page, make([]byte, WordBytes)...)
		}
	}
	return index
}

func (n *names) set(hash uint64, value float64) (index int) {
	if index = n.indexOf(Word(hash) | named); index < mostNamed {
		binary.LittleEndian.PutUint32(n.page[index*WordBytes:], math.Float32bits(float32(value)))
	}
	return index
}

func (n *names) signal(name string, value float64, effect bool) {
	hash := xxh3.HashStringSeed(name, ofObservation)
	if effect {
		hash = xxh3.HashStringSeed(name, ofEffect)
		value += float64(math.Float32frombits(wordAt(n.page, n.indexOf(Word(hash)|named))))
	}
	if index := n.set(hash, value); index < mostNamed {
		n.signals[index] = true
	}
}

func (n *names) forgetSignals() {
	for index := range n.signals {
		clear(n.page[index*WordBytes:][:WordBytes])
	}
}

// saveSignals returns their values, each after its index.
func (n *names) saveSignals() (saved []byte) {
	for index := range n.signals {
		saved = append(binary.LittleEndian.AppendUint32(saved, uint32(index)), n.page[index*WordBytes:][:WordBytes]...)
	}
	return saved
}

func (n *names) loadSignals(saved []byte) {
	n.forgetSignals()
	for pair := range slices.Chunk(saved, 2*WordBytes) {
		copy(n.page[wordAt(pair, 0)*WordBytes:], pair[WordBytes:])
	}
}

func (n *names) forgetFields() {
	for index := range n.words {
		if len(n.signals) == 0 || !n.signals[index] {
			clear(n.page[index*WordBytes:][:WordBytes])
		}
	}
}

func (n *names) readDump(dump []byte) {
	for name, value := range (ignore.Rules{}).Kept(dump) {
		n.set(xxh3.HashSeed(name, ofDump), numberOf(value))
	}
}

// isText reports whether a part is saved as JSON or the like, whose numbers shift about.
func isText(part []byte) bool {
	return len(part) > 0 && utf8.Valid(part) && !bytes.ContainsFunc(part, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) })
}

// readText names each value by the key before it, and by how many values that key has had.
func (n *names) readText(part int, text []byte) {
	clear(n.counts)
	key, start := uint64(ofText+part), 0
	for at := 0; at <= len(text); at++ {
		if at < len(text) && strings.IndexByte(",;:=[]{}() \t\r\n", text[at]) < 0 {
			continue
		}
		switch token := text[start:at]; {
		case len(token) == 0:
		case at < len(text) && (text[at] == ':' || text[at] == '='):
			key = xxh3.HashSeed(token, uint64(ofText+part))
		default:
			n.counts[key]++
			n.set(key+n.counts[key], numberOf(token))
		}
		start = at + 1
	}
}

// numberOf gives a text that is no number one of some hundreds of numbers.
func numberOf(text []byte) float64 {
	if len(text) > 0 && (text[0] == '-' || text[0] >= '0' && text[0] <= '9') {
		if value, err := strconv.ParseFloat(string(text), 64); err == nil {
			return value
		}
	}
	return float64(uint8(xxh3.Hash(text)))
}
