package native

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// Sizes of the log's blocks, in bytes. A zone takes about 100.
const (
	firstBlock = 256 << 10 // enough for most games; pages that are never written cost nothing
	logLimit   = 1 << 30   // stops a call that reports in an endless loop from taking all memory
)

const keptFrame = "the game used a frame after its step or task had returned: do not keep the frame, and wait for the jobs that use it"

// eventLog is the reader's end of the log that rbbench.h writes. Its blocks are
// C's memory, since the game adds to them. None is ever freed: a game that wrongly
// keeps a frame may still be writing.
type eventLog struct {
	first *cLog
	last  *cLog  // the last block that was read
	read  uint64 // what had been claimed of it by then
}

// open returns the address of an empty log.
func (l *eventLog) open() uintptr {
	if l.first == nil {
		l.first = (*cLog)(dl.Pointer(dl.Call(dl.System().Calloc, 1, unsafe.Sizeof(cLog{})+firstBlock)))
		if l.first == nil {
			panic("there is no memory left for the game's zones")
		}
		l.first.capacity = firstBlock
	}
	if !l.empty() {
		panic(keptFrame)
	}
	return uintptr(unsafe.Pointer(l.first))
}

func (l *eventLog) empty() bool { return atomic.LoadUint64(&l.first.claimed) == 0 }

// records yields the records in order. Like all that a call can get wrong, a log
// that overflowed or is still being written panics.
func (l *eventLog) records(yield func(*cRecord) bool) {
	for block := l.first; ; block = (*cLog)(dl.Pointer(block.next)) {
		l.last, l.read = block, atomic.LoadUint64(&block.claimed)
		end, full := l.read, l.read > block.capacity
		if full {
			end = block.fullLength()
		}
		for at := uint64(0); at < end; {
			r := (*cRecord)(unsafe.Add(unsafe.Pointer(block), uint64(unsafe.Sizeof(*block))+at))
			at += uint64(r.size)
			if at > end || uint64(r.size) < r.nameOffset() {
				panic(keptFrame)
			}
			if !yield(r) {
				return
			}
		}
		if !full {
			return
		}
	}
}

// fullLength is the length of the records of a full block, which must have a next.
func (block *cLog) fullLength() uint64 {
	switch atomic.LoadUintptr(&block.next) {
	case 0:
		panic(keptFrame)
	case noBlock:
		panic(fmt.Sprintf("one step or task reported more zones, effects and observations than fit in memory, or in %d GiB "+
			"(about 10 million zones): move them out of the innermost loops", logLimit>>30))
	}
	return block.end
}

// clear empties a log that has been read. It goes on with the largest block, so
// it grows only a few times in a run.
func (l *eventLog) clear() {
	l.first = l.last
	if !atomic.CompareAndSwapUint64(&l.first.claimed, l.read, 0) {
		panic(keptFrame)
	}
}

// effect returns the effect that r starts, or nil.
func (r *cRecord) effect() *cEffect {
	if r.kind != startEffect {
		return nil
	}
	return (*cEffect)(unsafe.Add(unsafe.Pointer(r), unsafe.Sizeof(*r)))
}

// nameOffset goes by the size that the library gives its effects, which may grow.
func (r *cRecord) nameOffset() uint64 {
	if r.kind == startEffect {
		return uint64(unsafe.Sizeof(*r)) + r.value
	}
	return uint64(unsafe.Sizeof(*r))
}

// name returns a view into the log.
func (r *cRecord) name() string {
	padded := unsafe.Slice((*byte)(unsafe.Pointer(r)), r.size)[r.nameOffset():]
	return unsafe.String(unsafe.SliceData(padded), max(0, bytes.IndexByte(padded, 0)))
}
