package memory

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/internal/wording"
)

const outside = "heap memory outside the arena"

// IsOutside reports whether a crash's message is a [Memory.Failure].
func IsOutside(message string) bool { return strings.Contains(message, " to "+outside+" (") }

func (m *Memory) cure() string {
	if m.arena.replacements == 0 {
		return "use rbbench_malloc, or define RBBENCH_REPLACE_MALLOC and RBBENCH_IMPLEMENTATION before rbbench.h"
	}
	return "use rbbench_malloc there, since RBBENCH_REPLACE_MALLOC misses malloc in a static constructor, " +
		"what the C library allocates, as in asprintf, and new unless it is defined in a C++ file"
}

const (
	// A check reads about this much of the small blocks, and as much of the large. Between
	// timed ticks, more would push the game out of the cache.
	lightCheck    = 128 << 10
	thoroughCheck = 16 << 20
	smallBlock    = 4 << 10
	// fullChecks is how many of the first checks read all, as most state changes at once.
	fullChecks = 4
	// maxBlocks bounds the watch on a game that leaks a block in every frame.
	maxBlocks = 1 << 16
)

// block is heap memory outside the arena that the state leads to.
type block struct {
	span
	holder   uintptr // the word of the state that leads to it, or 0 for the context
	indirect bool    // through other blocks
	sum      uint64
}

// watch looks for such memory that changes. One that does not is harmless, as a table is.
type watch struct {
	blocks   []block
	known    map[uintptr]bool // by their starts
	followed int              // how many have been searched for pointers
	bytes    [2]uintptr       // of the small blocks, and of the large
	checks   uintptr
	cached   uintptr // from cachedMark
	thorough bool
	failure  string
}

// Failure says why a Check panicked, or is empty.
func (m *Memory) Failure() string { return m.watch.failure }

// Thorough says whether the checks that follow may be slow, since nothing is being timed.
func (m *Memory) Thorough(on bool) { m.watch.thorough = on }

// safely runs read, and reports false if it met memory that is not mapped.
func safely(read func()) (ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil }()
	read()
	return true
}

func (m *Memory) noteContext() {
	if b, found := m.blockAt(m.context); found {
		m.watchBlock(b, 0)
	}
}

func (m *Memory) watchBlock(s span, holder uintptr) { m.watch.add(block{span: s, holder: holder}) }

func (w *watch) add(b block) {
	if w.known[b.start] || len(w.blocks) == maxBlocks {
		return
	}
	// A pointer to a block that is free already is a stale one, as in a vector's spare room.
	if w.cached != 0 && *wordAt(b.start + wordBytes) == w.cached {
		return
	}
	if w.known == nil {
		w.known = map[uintptr]bool{}
	}
	w.known[b.start] = true
	if safely(func() { b.sum = b.hash() }) {
		w.blocks = append(w.blocks, b)
		w.bytes[b.class()] += b.size()
	}
}

// dropNested forgets the blocks that start within others, and reports whether there were any.
// They are a table's numbers that looked like malloc's record.
func (w *watch) dropNested() bool {
	sorted := slices.SortedFunc(slices.Values(w.blocks), func(a, b block) int { return cmp.Compare(a.start, b.start) })
	nested, outer := map[uintptr]bool{}, span{}
	for _, b := range sorted {
		if outer.holds(b.start) {
			nested[b.start] = true
			w.bytes[b.class()] -= b.size()
		} else {
			outer = b.span
		}
	}
	w.blocks = slices.DeleteFunc(w.blocks, func(b block) bool { return nested[b.start] })
	w.followed = len(w.blocks) // all had been
	return len(nested) > 0
}

func (b *block) class() int { return int(min(b.size()/smallBlock, 1)) }

// isFile reports whether b is one of glibc's streams, such as a log's.
func (b *block) isFile() bool {
	const magic, size = 0xfbad, 216
	return b.size() >= size && binary.LittleEndian.Uint16(b.bytes()[2:]) == magic
}

func (b *block) hash() uint64 {
	if b.isFile() {
		return 0
	}
	return xxh3.Hash(b.bytes())
}

// followBlocks watches what the new blocks point to.
func (m *Memory) followBlocks() {
	w := &m.watch
	for ; w.followed < len(w.blocks); w.followed++ {
		b := w.blocks[w.followed]
		safely(func() {
			for at := b.start; at+wordBytes <= b.end && !b.isFile(); at += wordBytes {
				address := *wordAt(at)
				if !m.addresses.all.holds(address) {
					continue
				}
				if _, isLandmark := m.addresses.token(address); isLandmark {
					continue
				}
				if next, found := m.blockAt(address); found {
					w.add(block{span: next, holder: b.holder, indirect: true})
				}
			}
		})
	}
}

// checkBlocks panics if a block has changed, as one that was freed has.
func (m *Memory) checkBlocks() {
	w := &m.watch
	w.checks++
	budget := uintptr(lightCheck)
	if w.thorough {
		budget = thoroughCheck
	}
	for i := range w.blocks {
		b, sum := &w.blocks[i], uint64(0)
		if period := 1 + w.bytes[b.class()]/budget; w.checks > fullChecks && (w.checks+uintptr(i))%period != 0 {
			continue
		}
		if !safely(func() { sum = b.hash() }) || sum != b.sum {
			if w.dropNested() {
				w.checks-- // this one starts again
				m.checkBlocks()
				return
			}
			w.failure = m.blame(b)
			panic(w.failure)
		}
	}
}

func (m *Memory) blame(b *block) string {
	holder, verb := "the context that create gave", "points"
	if b.holder != 0 {
		holder = m.describe(b.holder, m.scratch)
	}
	if b.indirect {
		verb = "leads, through other pointers,"
	}
	text := fmt.Sprintf("%s %s to %s (%s), which changed or was freed, and is in no snapshot: %s",
		holder, verb, outside, wording.Bytes(int64(b.size())), m.cure())
	if slices.ContainsFunc(m.globals, func(g globals) bool { return g.holds(b.holder) && !g.threadLocal }) {
		text += "; if it is no gameplay state, declare the variable RBBENCH_UNSAVED"
	}
	return text
}
