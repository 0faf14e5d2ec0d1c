package survey

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rbbench/rbbench/result"
)

const (
	// pageBytes is what one set of counters covers. A page that never changes has none.
	pageBytes = 4096
	// A counter's top bit says that its byte has changed, and the rest in how many of
	// the frames that were compared with the one before.
	everChanged = 1 << 15
	mostFrames  = everChanged - 1
)

// page has a 16-bit counter for each of its bytes. Of every eight bytes, the even ones
// share a word and the odd ones the next, so that one addition counts four.
type page struct {
	words  [pageBytes / 4]uint64
	blocks [pageBytes / result.DeltaBlock]uint16 // the frames in which each block changed
}

// census counts how the bytes of one part change.
type census struct {
	last              []byte
	pages             []*page
	smallest, largest int
	// tail is how many bytes at the end have always been the same, wherever the end was.
	tail   int
	frames int // that were compared with the one before
}

func newCensus(first []byte) *census {
	n := len(first)
	return &census{last: bytes.Clone(first), pages: make([]*page, pagesFor(n)), smallest: n, largest: n, tail: n}
}

func pagesFor(size int) int { return (size + pageBytes - 1) / pageBytes }

// add takes in a later snapshot. next says that it is one frame after the last.
func (c *census) add(now []byte, next bool) {
	var count uint64
	if next {
		c.frames, count = c.frames+1, 1
	}
	c.tail = commonTail(c.last, now, c.tail)
	c.smallest, c.largest = min(c.smallest, len(now)), max(c.largest, len(now))
	c.pages = append(c.pages, make([]*page, pagesFor(c.largest)-len(c.pages))...)
	// Bytes that are new count as changed.
	for i := len(c.last); i < len(now); i++ {
		c.last = append(c.last, ^now[i])
	}
	c.last = c.last[:len(now)]
	for from := 0; from < len(now); from += pageBytes {
		to := min(from+pageBytes, len(now))
		if bytes.Equal(c.last[from:to], now[from:to]) {
			continue
		}
		p := &c.pages[from/pageBytes]
		if *p == nil {
			*p = new(page)
		}
		(*p).add(c.last[from:to], now[from:to], count)
	}
}

// commonTail counts the equal bytes at the ends of a and b, up to most.
func commonTail(a, b []byte, most int) int {
	most = min(most, len(a), len(b))
	a, b = a[len(a)-most:], b[len(b)-most:]
	at := most
	for at >= pageBytes && bytes.Equal(a[at-pageBytes:at], b[at-pageBytes:at]) {
		at -= pageBytes
	}
	for at > 0 && a[at-1] == b[at-1] {
		at--
	}
	return most - at
}

// add marks the bytes that differ, adds count to their counters, and brings was up to date.
func (p *page) add(was, now []byte, count uint64) {
	for from := 0; from < len(now); from += result.DeltaBlock {
		to := min(from+result.DeltaBlock, len(now))
		if bytes.Equal(was[from:to], now[from:to]) {
			continue
		}
		p.blocks[from/result.DeltaBlock] += uint16(count)
		at := from
		for ; at+8 <= to; at += 8 {
			if difference := binary.LittleEndian.Uint64(was[at:at+8]) ^ binary.LittleEndian.Uint64(now[at:at+8]); difference != 0 {
				p.addWord(at, difference, count)
			}
		}
		for i := at; i < to; i++ {
			p.addWord(at, uint64(was[i]^now[i])<<(8*(i-at)), count)
		}
		copy(was[from:to], now[from:to])
	}
}

// lanes has the lowest bit of each of a word's four counters.
const lanes = 0x0001_0001_0001_0001

func (p *page) addWord(at int, difference, count uint64) {
	const low7 = 0x7f7f_7f7f_7f7f_7f7f
	nonzero := (difference&low7 + low7) | difference // in each byte's top bit
	even, odd := nonzero>>7&lanes, nonzero>>15&lanes
	w := p.words[at/4 : at/4+2]
	w[0], w[1] = (w[0]+even*count)|even*everChanged, (w[1]+odd*count)|odd*everChanged
}

// changes sums the counters of a range of bytes.
func (c *census) changes(from, to int) (sum int64) {
	for from < to {
		end := min(to, (from/pageBytes+1)*pageBytes)
		if p := c.pages[from/pageBytes]; p != nil {
			sum += p.changes(from%pageBytes, (end-1)%pageBytes+1)
		}
		from = end
	}
	return sum
}

func (p *page) changes(from, to int) (sum int64) {
	for at := from; at < to; {
		if at%8 != 0 || at+8 > to {
			sum, at = sum+int64(p.words[at/8*2+at%2]>>(at%8/2*16)&mostFrames), at+1
			continue
		}
		both := p.words[at/4]&(lanes*mostFrames) + p.words[at/4+1]&(lanes*mostFrames)
		sum, at = sum+int64(both&0xffff+both>>16&0xffff+both>>32&0xffff+both>>48), at+8
	}
	return sum
}

// rewritten is how many bytes of a range lie in a block that changed, summed over the frames.
func (c *census) rewritten(from, to int) (sum int64) {
	for from < to {
		end := min(to, (from/result.DeltaBlock+1)*result.DeltaBlock)
		sum, from = sum+int64(c.blockChanges(from/result.DeltaBlock))*int64(end-from), end
	}
	return sum
}

func (c *census) blockChanges(block int) int {
	const perPage = pageBytes / result.DeltaBlock
	if p := c.pages[block/perPage]; p != nil {
		return int(p.blocks[block%perPage])
	}
	return 0
}

// perFrame is the mean of a sum over the frames, rounded up.
func (c *census) perFrame(sum int64) int64 {
	frames := int64(max(1, c.frames))
	return (sum + frames - 1) / frames
}

// varies reports whether the part's size does.
func (c *census) varies() bool { return c.smallest != c.largest }

// movingTail is the tail, if only the part's changing size keeps it from staying in place.
func (c *census) movingTail() int {
	if !c.varies() {
		return 0
	}
	return c.tail
}

// changed marks the bytes of the largest snapshot that have ever changed. Those that
// some snapshot lacks have, apart from a tail that only moved.
func (c *census) changed() bitmap {
	b, tail := newBitmap(c.largest), c.movingTail()
	head := c.smallest - tail
	for n, p := range c.pages[:pagesFor(head)] {
		for i := 0; p != nil && i < len(p.words); i++ {
			for ever := p.words[i] & (lanes * everChanged); ever != 0; ever &= ever - 1 {
				if at := n*pageBytes + i/2*8 + i%2 + bits.TrailingZeros64(ever)/16*2; at < head {
					b.words[at/64] |= 1 << (at % 64)
				}
			}
		}
	}
	b.set(head, c.largest-tail)
	return b
}
