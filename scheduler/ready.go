package scheduler

import (
	"math/bits"
	"sync/atomic"
)

const (
	wordBits = 64
	maxWords = maxCalls / wordBits
	noCall   = -1 // in place of a rank
)

// A readySet has a bit for each rank, set while that call waits for a worker.
// It is a priority queue without a lock: the most urgent call is the lowest
// bit, and one instruction publishes up to 64 calls.
type readySet [maxWords]atomic.Uint64

// head returns the first of the leading words that is not empty, and its bits,
// which are 0 if there is none.
func (s *readySet) head(words int) (word int, set uint64) {
	for i := range s[:words] {
		if set := s[i].Load(); set != 0 {
			return i, set
		}
	}
	return 0, 0
}

// add puts in a task's calls from chunk from up to chunk to.
func (s *readySet) add(g *Graph, task, from, to int32) {
	for chunk := from; chunk < to; chunk++ {
		rank := int(g.first[task] + chunk)
		s[wordOf(rank)].Or(bitOf(rank))
	}
}

// take removes rank from the set, provided its word still equals seen.
func (s *readySet) take(rank int, seen uint64) bool {
	return s[wordOf(rank)].CompareAndSwap(seen, seen&^bitOf(rank))
}

func wordOf(rank int) int   { return int(uint(rank) / wordBits) }
func bitOf(rank int) uint64 { return 1 << (uint(rank) % wordBits) }

// lowest returns the most urgent rank in a word that is not empty.
func lowest(word int, set uint64) int { return word*wordBits + bits.TrailingZeros64(set) }

// A history remembers which calls of a graph a worker made lately, as their
// data is likely to be in its cache still. It is only a hint, so graphs and
// words that collide merely share an entry.
type history [16][8]recent

type recent struct {
	run           uint64
	latest, prior uint64
}

func (h *history) at(g *Graph, word int) *recent {
	row := &h[g.id%uint32(len(h))]
	return &row[uint(word)%uint(len(row))]
}

// note records that the worker makes call rank in the given run.
func (h *history) note(g *Graph, run uint64, rank int) {
	r := h.at(g, wordOf(rank))
	if r.run != run {
		*r = recent{run: run, prior: r.latest}
	}
	r.latest |= bitOf(rank)
}

// choose picks from a word of ready calls: one that the worker made lately if it
// ties with the most urgent, or else the most urgent.
func (h *history) choose(g *Graph, word int, set uint64) int {
	best := lowest(word, set)
	r := h.at(g, word)
	if familiar := set & (r.latest | r.prior); familiar != 0 {
		if rank := lowest(word, familiar); rank == best || rank < int(g.ties[best].Load()) {
			return rank
		}
	}
	return best
}
