package memory

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
)

// Start is called after create, on the thread that will call step, with the context that
// create gave. threadLocals says that the whole game runs on this thread, so that its
// thread-local variables are state too.
func (m *Memory) Start(context uintptr, threadLocals bool) ([]game.Part, error) {
	if threadLocals {
		if err := m.addThreadLocals(); err != nil {
			return nil, err
		}
	}
	m.context, m.scratch = context, make([][]byte, len(m.parts()))
	return m.parts(), m.learnAddresses()
}

func (m *Memory) parts() []game.Part {
	parts := []game.Part{{Name: GlobalsPart, Save: m.saveGlobals, Load: m.loadGlobals}}
	if m.hasArena() {
		parts = append(parts, game.Part{Name: ArenaPart, Save: m.saveArena, Load: m.loadArena})
	}
	return parts
}

var errForeign = errors.New("the snapshot is not of this library's memory")

func (m *Memory) saveGlobals(dst []byte) []byte {
	for i := range m.globals {
		dst = append(dst, m.globals[i].bytes()...)
	}
	return dst
}

func (m *Memory) loadGlobals(src []byte) error {
	for i := range m.globals {
		live := m.globals[i].bytes()
		if len(src) < len(live) {
			return errForeign
		}
		src = src[copy(live, src):]
	}
	if len(src) > 0 {
		return errForeign
	}
	return nil
}

// inUse is as much of a heap as is saved.
func (m *Memory) inUse(index int) span {
	h := m.heap(index)
	start := uintptr(unsafe.Pointer(h))
	return span{start, start + uintptr(min(h.top, heapBytes))}
}

// saveArena puts the heaps one after another. Each begins with its size and its index.
func (m *Memory) saveArena(dst []byte) []byte {
	for i := range int(m.arena.heapCount) {
		dst = append(dst, m.inUse(i).bytes()...)
	}
	return dst
}

func (m *Memory) loadArena(src []byte) error {
	m.collected.Store(0)
	for i := range int(m.arena.heapCount) {
		m.heap(i).top = 0
	}
	for len(src) > 0 {
		heap, ok := m.firstHeap(src)
		if !ok {
			return errForeign
		}
		src = src[copy(heap.bytes(), src):]
	}
	return nil
}

// firstHeap says where the heap belongs that saved begins with.
func (m *Memory) firstHeap(saved []byte) (_ span, ok bool) {
	const head = int(unsafe.Sizeof(cHeap{}))
	if len(saved) < head {
		return span{}, false
	}
	top, index := int(binary.LittleEndian.Uint32(saved)), uint64(binary.LittleEndian.Uint32(saved[4:]))
	start := m.arena.regions + uintptr(index)*regionBytes
	return span{start, start + uintptr(top)}, head <= top && top <= min(len(saved), heapBytes) && index < m.arena.heapCount
}

// words yields the runs of aligned words in saved parts, each with the address that it is of.
func (m *Memory) words(parts [][]byte) iter.Seq2[uintptr, []byte] {
	return func(yield func(uintptr, []byte) bool) {
		for part, saved := range parts {
			for i := 0; len(saved) > 0; i++ {
				var live span
				if part > 0 {
					heap, ok := m.firstHeap(saved)
					if !ok {
						break
					}
					live = heap
				} else if i < len(m.globals) && int(m.globals[i].size()) <= len(saved) {
					live = m.globals[i].span
				} else {
					break
				}
				skip := min(-live.start%wordBytes, live.size())
				if !yield(live.start+skip, saved[skip:live.size()]) {
					return
				}
				saved = saved[live.size():]
			}
		}
	}
}

// Check panics if the game keeps state outside the snapshot. Failure then says where.
func (m *Memory) Check() { m.look() }

// look returns a portable copy of the live state, which is valid until the next call.
func (m *Memory) look() [][]byte {
	m.scratch[0] = m.saveGlobals(m.scratch[0][:0])
	if m.hasArena() {
		m.scratch[1] = m.saveArena(m.scratch[1][:0])
	}
	m.checkBlocks()
	if !m.watch.thorough {
		m.searchStacks()
	}
	m.replaceAddresses(m.scratch, 0, true)
	return m.scratch
}

// Checksum makes a Check, and hashes the live state alike in every process. mask returns
// a part without the bytes that are to be left out.
func (m *Memory) Checksum(mask func(part string, data []byte) []byte) (sum uint64) {
	for i, data := range m.look() {
		sum = bits.RotateLeft64(sum, 23) + xxh3.Hash(mask([...]string{GlobalsPart, ArenaPart}[i], data))
	}
	return sum
}
