package verify

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
)

// maxImage bounds the variables that are compared, of which several copies are held at once.
const maxImage = 128 << 20

// library lays a library's writable memory out as one image.
type library struct {
	request   protocol.Globals // that does nothing yet
	layout    *debuginfo.Type
	variables []placed // by offset
	end       uint64   // of its memory, from its base
}

// placed is a variable in the image.
type placed struct {
	debuginfo.Variable
	offset int
}

// newLibrary returns nil if there is nothing to compare.
func newLibrary(path string, file *debuginfo.File) *library {
	l := &library{request: protocol.Globals{Library: path}}
	for _, name := range []string{"retro_run", "rbbench_entry"} {
		if address, exported := file.Exported(name); exported {
			l.request.Anchor, l.request.AnchorAddress = name, address
		}
	}
	var members []debuginfo.Member
	variables, size := file.Variables(), 0
	add := func(r protocol.Region) {
		// A word that is aligned in memory is so in the image, and no two regions touch.
		r.Offset = (size/wordSize+2)*wordSize + int(r.Address%wordSize)
		if r.Size == 0 || r.Size > maxImage-r.Offset {
			return
		}
		l.request.Regions, size = append(l.request.Regions, r), r.Offset+r.Size
		for _, v := range variables {
			if v.ThreadLocal == r.ThreadLocal && v.Address >= r.Address && v.Address-r.Address < uint64(r.Size) {
				p := placed{v, r.Offset + int(v.Address-r.Address)}
				l.variables, members = append(l.variables, p), append(members, debuginfo.Member{Name: v.Name, Offset: p.offset, Type: v.Layout()})
			}
		}
	}
	for _, s := range file.Sections() {
		add(protocol.Region{Address: s.Address, Size: s.Size})
		l.end = max(l.end, s.Address+uint64(s.Size))
	}
	add(protocol.Region{ThreadLocal: true, Size: file.ThreadBytes()})
	if size == 0 || l.request.Anchor == "" {
		return nil
	}
	l.layout = debuginfo.StructOf(size, members)
	return l
}

// variableAt returns the one that holds a byte of the image, or nil.
func (l *library) variableAt(offset int) *placed {
	i := sort.Search(len(l.variables), func(i int) bool { return l.variables[i].offset+l.variables[i].Size > offset })
	if i == len(l.variables) || l.variables[i].offset > offset {
		return nil
	}
	return &l.variables[i]
}

// placeOf names a byte of the image that has no symbol, as a disassembler would find it.
func (l *library) placeOf(offset int) string {
	var in protocol.Region
	for _, r := range l.request.Regions {
		if r.Offset <= offset {
			in = r
		}
	}
	name := filepath.Base(l.request.Library)
	if in.ThreadLocal {
		name = "thread-local"
	}
	return fmt.Sprintf("%s+%#x", name, in.Address+uint64(offset-in.Offset))
}

// pointee names what lies at an address from the library's base.
func (l *library) pointee(address uint64) string {
	for _, r := range l.request.Regions {
		if r.ThreadLocal || address < r.Address || address-r.Address >= uint64(r.Size) {
			continue
		}
		offset := r.Offset + int(address-r.Address)
		path := l.layout.At(offset).Path
		// An element's first member is at the element's own address.
		if element := path[:strings.LastIndex(path, "]")+1]; element != "" && !strings.HasPrefix(l.layout.At(offset-1).Path, element) {
			path = element
		}
		if path != "" {
			return "&" + path
		}
	}
	return fmt.Sprintf("%s+%#x", filepath.Base(l.request.Library), address)
}

// image is a library's variables in one process, at one moment.
type image struct {
	bytes []byte
	*protocol.GlobalValues
}

// read also takes a number from each of some generators.
func (l *library) read(ctx context.Context, p *process.Session, draw ...string) (image, error) {
	r := l.request
	r.Read, r.Draw = true, draw
	reply, err := p.Do(ctx, protocol.Request{Globals: &r})
	if err != nil {
		return image{}, err
	}
	m := image{make([]byte, l.layout.Size), reply.Globals}
	for _, p := range m.Image {
		copy(m.bytes[p.Offset:], p.Bytes)
	}
	m.Image = nil
	return m, nil
}

// write gives some bytes of a process the values that they have in from. An address within
// the library is moved to that process's base, and any other is not written.
func (l *library) write(ctx context.Context, p *process.Session, from image, extents []extent) error {
	if len(extents) == 0 {
		return nil
	}
	r := l.request
	reply, err := p.Do(ctx, protocol.Request{Globals: &r})
	if err != nil {
		return err
	}
	for _, e := range extents {
		patch := protocol.Patch{Offset: e.from, Bytes: slices.Clone(from.bytes[e.from:e.to])}
		for at := e.from &^ (wordSize - 1); at < e.to; at += wordSize {
			if address, inside := l.within(from, at); inside {
				moved := binary.LittleEndian.AppendUint64(nil, address+reply.Globals.Base)
				copy(patch.Bytes[max(at-e.from, 0):], moved[max(e.from-at, 0):])
			} else if l.isAddress(from, at) {
				rest := protocol.Patch{Offset: at + wordSize, Bytes: patch.Bytes[min(at+wordSize-e.from, len(patch.Bytes)):]}
				patch.Bytes = patch.Bytes[:max(at-e.from, 0)]
				r.Write, patch, e.from = append(r.Write, patch), rest, rest.Offset
			}
		}
		r.Write = append(r.Write, patch)
	}
	_, err = p.Do(ctx, protocol.Request{Globals: &r})
	return err
}

func (m image) word(at int) uint64 {
	if at+wordSize > len(m.bytes) {
		return 0
	}
	return binary.LittleEndian.Uint64(m.bytes[at:])
}

// within reports whether the word at an offset is an address in the library, and how far into it.
func (l *library) within(m image, at int) (address uint64, inside bool) {
	address = m.word(at) - m.Base
	return address, address <= l.end
}

// isAddress reports whether the word at an offset points into the process's memory.
func (l *library) isAddress(m image, at int) bool {
	word := m.word(at)
	_, mapped := slices.BinarySearchFunc(m.Mapped, word, func(m protocol.Mapping, word uint64) int {
		if m.Start <= word && word <= m.End { // a pointer may be to the end of its array
			return 0
		}
		return cmp.Compare(m.Start, word)
	})
	if !mapped {
		return false
	}
	f := l.layout.At(at)
	return !f.Type.IsNumber() || f.Size == wordSize || f.Size == 1 // two smaller numbers may look like one by chance
}

// leavesLibrary reports whether the word at an offset is an address that no other process could use.
func (l *library) leavesLibrary(m image, at int) bool {
	_, inside := l.within(m, at)
	return !inside && l.isAddress(m, at)
}

// asIn returns other as if it were of m's process. An address within the library is moved to
// m's base. Where both have any other address, or padding, it takes m's.
func (l *library) asIn(m, other image) image {
	moved := image{slices.Clone(other.bytes), &protocol.GlobalValues{Base: m.Base, Mapped: other.Mapped}}
	for at := 0; ; at += wordSize {
		if at = nextDifference(m.bytes, other.bytes, at) &^ (wordSize - 1); at+wordSize > len(m.bytes) {
			break
		}
		_, ours := l.within(m, at)
		if address, inside := l.within(other, at); inside {
			binary.LittleEndian.PutUint64(moved.bytes[at:], m.Base+address)
		} else if !ours && l.isAddress(m, at) && l.isAddress(other, at) {
			copy(moved.bytes[at:at+wordSize], m.bytes[at:])
		}
	}
	for pattern, f := range differingFields(l.layout, m.bytes, moved.bytes) {
		_, ours := l.within(m, f.Offset)
		_, theirs := l.within(moved, f.Offset)
		// One of the two may point to memory that has been freed. A vector is judged by its size.
		elsewhere := f.Kind == debuginfo.Pointer && !ours && !theirs &&
			(m.word(f.Offset) != 0 && moved.word(f.Offset) != 0 || vectorPointer.MatchString(pattern))
		if v := l.variableAt(f.Offset); elsewhere || f.Kind == debuginfo.Padding || v != nil && v.Foreign() {
			copy(moved.bytes[f.Offset:f.Offset+f.Size], m.bytes[f.Offset:])
		}
	}
	return moved
}
