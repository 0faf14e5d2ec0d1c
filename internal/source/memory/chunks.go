package memory

import (
	"slices"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// glibc has a record before each block, which ends with its size and these flags.
const (
	previousInUse, mapped, chunkFlags = 1, 2, 7
	chunkHead                         = 16 // and the alignment of blocks
	smallestChunk, largestChunk       = 32, 1 << 32
)

const (
	// maxHeader is how far into a block a pointer is followed, past the count of new[] or
	// the header of a growing array.
	maxHeader = 64
	// maxShift is an aligning allocator's, which keeps malloc's pointer before its own.
	maxShift = 256
	// chunksInARow must have sound records, since one small number looks like a size.
	chunksInARow = 6
)

// blockAt returns the block of the C library's that starts at or just before an address, or
// the page of a mapping that starts there.
func (m *Memory) blockAt(address uintptr) (b span, found bool) {
	if !slices.ContainsFunc(m.addresses.heaps, func(s span) bool { return s.holds(address) }) {
		return b, false
	}
	try := func(start uintptr) {
		if !found && start%chunkHead == 0 {
			safely(func() {
				chunk, inUse := chunkAt(start)
				// The last word is the next block's record, which malloc's own stale links point to.
				b, found = chunk, inUse && address < chunk.end-wordBytes
			})
		}
	}
	var kept uintptr
	if address%chunkHead == 0 && safely(func() { kept = *wordAt(address - wordBytes) }) && address-kept <= maxShift {
		try(kept)
	}
	try(address)
	for back := uintptr(1); back <= maxHeader && !m.likeNumbers(address); back++ {
		try(address - back)
	}
	if !found && address%pageBytes == 0 && m.space.later.holds(address) {
		b = span{address, address + pageBytes}
		found = safely(func() { isClean(b.end) })
	}
	return b, found
}

// chunkAt reads glibc's record before a block.
func chunkAt(address uintptr) (_ span, inUse bool) {
	field := *wordAt(address - wordBytes)
	size := field &^ chunkFlags
	switch start := address - chunkHead; {
	case !isChunkSize(size):
		return span{}, false
	case field&mapped != 0: // the record's first word is how far into its mapping it lies
		return span{address, start + size}, (start-*wordAt(start))%pageBytes == 0 && (start+size)%pageBytes == 0
	}
	// The next block's record begins with the last word of this one.
	end := address + size - wordBytes
	return span{address, end}, *wordAt(end)&previousInUse != 0 && chunksFollow(address+size)
}

// cachedMark returns what glibc puts in the second word of a freed block that it keeps for
// reuse, and whose record still says that it is in use. It is 0 if there is no such mark.
func cachedMark() uintptr {
	const size = 1000 // one that it caches, and whose cache is seldom full
	block := dl.Call(dl.Global("calloc"), 1, size)
	if block == 0 {
		return 0
	}
	dl.Call(dl.Global("free"), block)
	return *wordAt(block + wordBytes)
}

func isChunkSize(size uintptr) bool {
	return size >= smallestChunk && uint64(size) <= largestChunk && size%chunkHead == 0
}

// chunksFollow reports whether a row of blocks begins at an address. A heap ends at the end
// of a page, with its free space or with a fencepost, which is a bare record.
func chunksFollow(address uintptr) bool {
	for range chunksInARow {
		field := *wordAt(address - wordBytes)
		size := field &^ chunkFlags
		if size != chunkHead && !isChunkSize(size) || field&mapped != 0 {
			return false
		}
		if address += size; (address-chunkHead)%pageBytes == 0 {
			break
		}
	}
	return true
}
