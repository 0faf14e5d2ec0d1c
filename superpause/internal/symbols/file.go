// Package symbols names the code in a native library, from its ELF symbols and
// DWARF, and says how to find the caller of any of its instructions.
package symbols

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
)

// Stub is the name of the linker's jumps to other libraries.
const Stub = "[plt]"

// Frame is one call. File and Line are empty without debug information.
type Frame struct {
	Function string
	File     string
	Line     int
	Start    int    // the line on which the function begins
	Symbol   string // as the linker has it; empty if the library lacks a name
}

// File is one library. It is not safe for concurrent use.
type File struct {
	path   string
	elf    *elf.File
	closer io.Closer

	// The rest is read when it is first needed.
	debug       *elf.File // a separate debug file, or nil
	symbolsRead bool
	symbols     []symbol
	source      *source
	imports     map[uint64]string // by the address of their slots
	callFrames  func() []frameEntry
}

// span is a range of addresses, without its end.
type span struct{ start, end uint64 }

func (s span) bounds() span { return s }

func (s span) holds(address uint64) bool { return s.start <= address && address < s.end }

type bounded interface{ bounds() span }

func byStart[T bounded](a, b T) int { return cmp.Compare(a.bounds().start, b.bounds().start) }

// find searches a list that is sorted by start.
func find[T bounded](list []T, address uint64) (found T, ok bool) {
	i := sort.Search(len(list), func(i int) bool { return list[i].bounds().start > address })
	if i == 0 || !list[i-1].bounds().holds(address) {
		return found, false
	}
	return list[i-1], true
}

type symbol struct {
	span
	name string
}

// Open reads the headers of an ELF file.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := Read(path, file)
	if err != nil {
		file.Close()
		return nil, err
	}
	f.closer = file
	return f, nil
}

// Read is Open for an image that is in no file, such as the kernel's vDSO.
func Read(name string, image io.ReaderAt) (*File, error) {
	e, err := elf.NewFile(image)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{path: name, elf: e}
	f.callFrames = sync.OnceValue(f.readCallFrames)
	return f, nil
}

// Close releases the library and its debug file.
func (f *File) Close() (err error) {
	if f.debug != nil {
		err = f.debug.Close()
	}
	if f.closer != nil {
		err = errors.Join(err, f.closer.Close())
	}
	return err
}

// address turns an offset in the file into the address that its tables use.
func (f *File) address(offset uint64) uint64 {
	for _, p := range f.elf.Progs {
		if p.Type == elf.PT_LOAD && (span{p.Off, p.Off + p.Filesz}).holds(offset) {
			return offset - p.Off + p.Vaddr
		}
	}
	return offset
}

// Lookup returns the calls at an offset in the file, innermost first, inlined
// ones included. There is always one. For a return address, pass one less.
func (f *File) Lookup(fileOffset uint64) []Frame {
	outer := f.Function(fileOffset)
	if f.source == nil {
		f.source = readSource(cmp.Or(f.debug, f.elf))
	}
	frames := f.source.lookup(f.address(fileOffset))
	if len(frames) == 0 || outer.Function == Stub {
		return []Frame{outer}
	}
	// A symbol has the whole name, where DWARF may have only its last part.
	last := &frames[len(frames)-1]
	if outer.Symbol != "" || last.Function == "" {
		last.Function, last.Symbol = outer.Function, outer.Symbol
	}
	return frames
}

// Function names the function at an offset without reading DWARF. One that has
// no symbol is called after the library and its own first address, such as
// libgame.so+0x1a40.
func (f *File) Function(fileOffset uint64) Frame {
	f.readSymbols()
	address := f.address(fileOffset)
	if s, ok := find(f.symbols, address); ok {
		return Frame{Function: readable(s.name), Symbol: s.name}
	}
	if f.inStub(address) {
		return Frame{Function: Stub, Symbol: Stub}
	}
	if entry, ok := find(f.callFrames(), address); ok {
		address = entry.start
	}
	return Frame{Function: fmt.Sprintf("%s+%#x", filepath.Base(f.path), address)}
}

func (f *File) inStub(address uint64) bool {
	return slices.ContainsFunc(f.elf.Sections, func(s *elf.Section) bool {
		return strings.HasPrefix(s.Name, ".plt") && span{s.Addr, s.Addr + s.Size}.holds(address)
	})
}

func (f *File) readSymbols() {
	if f.symbolsRead {
		return
	}
	f.symbolsRead = true
	f.debug = f.openDebugFile()
	// Any of the tables may be missing. Exported names come first, so that they
	// win over their private aliases.
	all, _ := f.elf.DynamicSymbols()
	private, _ := cmp.Or(f.debug, f.elf).Symbols()
	for _, s := range append(all, private...) {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF && s.Size > 0 && s.Name != "" {
			f.symbols = append(f.symbols, symbol{span{s.Value, s.Value + s.Size}, s.Name})
		}
	}
	slices.SortStableFunc(f.symbols, byStart)
	f.symbols = slices.CompactFunc(f.symbols, func(a, b symbol) bool { return a.start == b.start })
}
