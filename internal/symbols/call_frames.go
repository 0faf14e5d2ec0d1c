package symbols

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// callFrames is the index of .eh_frame, which stripping leaves in place. The
// Linux Standard Base gives the format.
type callFrames struct{ entries []frameEntry }

// frameEntry describes one function.
type frameEntry struct {
	span
	common  *commonEntry
	program []byte
}

// commonEntry is what many functions share.
type commonEntry struct {
	codeUnit  uint64
	dataUnit  int64
	encoding  byte
	augmented bool
	program   []byte
}

func (f *File) callFrames() *callFrames {
	if f.frames != nil {
		return f.frames
	}
	f.frames = new(callFrames)
	section := f.elf.Section(".eh_frame")
	if section == nil || f.elf.ByteOrder != binary.LittleEndian {
		return f.frames
	}
	commons := map[uint64]*commonEntry{}
	for all := (cursor{contents(f.elf, ".eh_frame"), section.Addr}); len(all.data) > 0; {
		start := all.address
		c := cursor{all.take(all.fixed(4)), start + 4}
		if back := c.fixed(4); back == 0 {
			commons[start] = readCommon(&c)
		} else if common := commons[start+4-back]; common != nil {
			first := c.pointer(common.encoding)
			code := span{first, first + c.pointer(common.encoding&formatBits)}
			if common.augmented {
				c.take(c.unsigned())
			}
			f.frames.entries = append(f.frames.entries, frameEntry{code, common, c.data})
		}
	}
	slices.SortFunc(f.frames.entries, byStart)
	return f.frames
}

func readCommon(c *cursor) *commonEntry {
	c.take(1) // the version
	letters := c.take(uint64(bytes.IndexByte(c.data, 0) + 1))
	e := &commonEntry{codeUnit: c.unsigned(), dataUnit: c.signed(), augmented: bytes.HasPrefix(letters, []byte("z"))}
	c.unsigned() // the register of the return address
	if e.augmented {
		extra := cursor{data: c.take(c.unsigned())}
		for _, letter := range letters {
			switch letter {
			case 'R':
				e.encoding = byte(extra.fixed(1))
			case 'L':
				extra.take(1)
			case 'P':
				extra.pointer(byte(extra.fixed(1)))
			}
		}
	}
	e.program = c.data
	return e
}

// cursor reads little-endian numbers, and zeros once past the end.
type cursor struct {
	data    []byte
	address uint64
}

func (c *cursor) take(n uint64) (taken []byte) {
	n = min(n, uint64(len(c.data)))
	taken, c.data, c.address = c.data[:n], c.data[n:], c.address+n
	return taken
}

func (c *cursor) fixed(size uint64) uint64 {
	var word [8]byte
	copy(word[:], c.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *cursor) unsigned() uint64 {
	value, size := binary.Uvarint(c.data)
	c.take(uint64(max(size, 1)))
	return value
}

func (c *cursor) signed() int64 {
	start := c.address
	value := c.unsigned()
	spare := 64 - min(7*(c.address-start), 64)
	return int64(value<<spare) >> spare
}

const formatBits = 0x0f

// pointer reads an address in one of the DW_EH_PE encodings.
func (c *cursor) pointer(encoding byte) (value uint64) {
	if encoding&0x70 == 0x10 { // relative to its own place
		value = c.address
	}
	switch encoding & formatBits {
	case 0x01:
		return value + c.unsigned()
	case 0x02:
		return value + c.fixed(2)
	case 0x03:
		return value + c.fixed(4)
	case 0x09:
		return value + uint64(c.signed())
	case 0x0a:
		return value + uint64(int16(c.fixed(2)))
	case 0x0b:
		return value + uint64(int32(c.fixed(4)))
	}
	return value + c.fixed(8)
}
