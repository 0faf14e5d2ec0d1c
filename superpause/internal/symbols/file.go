// Package symbols names the code in a native library, ELF or PE, from its symbols
// and debug information, and says how to find the caller of any of its instructions.
//
// An offset is from the start of an ELF file, and from the base at which a PE file
// is loaded.
package symbols

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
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
	path    string
	image   image
	closer  io.Closer
	symbols func() []symbol // by address; they are read when first needed
}

// image is what differs between the formats. Its addresses are those of the file's tables.
type image interface {
	io.Closer
	address(offset uint64) uint64
	// symbols lists the functions' names. Of several for one address, the first wins.
	symbols() []symbol
	// lookup returns the calls at an address by the debug information, innermost first.
	// inFull says that their names are better than the symbols.
	lookup(address uint64) (frames []Frame, inFull bool)
	// function finds the bounds of a function without any symbols.
	function(address uint64) (_ span, ok bool)
	rule(address uint64, interrupted bool) Rule
	inStub(address uint64) bool
	exported(name string) (offset uint64, ok bool)
	// imported names the function whose address the loader puts into a slot.
	imported(slot uint64) string
	constants() []byte
	buildID() string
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

// Open reads the headers of a library.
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
func Read(name string, contents io.ReaderAt) (*File, error) {
	read := readELF
	var magic [2]byte
	if _, _ = contents.ReadAt(magic[:], 0); string(magic[:]) == "MZ" { // the reader reports any error

		read = readPE
	}
	image, err := read(name, contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &File{path: name, image: image, symbols: sync.OnceValue(func() []symbol {
		symbols := image.symbols()
		slices.SortStableFunc(symbols, byStart)
		return slices.CompactFunc(symbols, func(a, b symbol) bool { return a.start == b.start })
	})}, nil
}

// Close releases the library and its debug file.
func (f *File) Close() error {
	err := f.image.Close()
	if f.closer != nil {
		err = errors.Join(err, f.closer.Close())
	}
	return err
}

// Lookup returns the calls at an offset in the file, innermost first, inlined
// ones included. There is always one. For a return address, pass one less.
func (f *File) Lookup(fileOffset uint64) []Frame {
	outer := f.Function(fileOffset)
	frames, inFull := f.image.lookup(f.image.address(fileOffset))
	if len(frames) == 0 || outer.Function == Stub {
		return []Frame{outer}
	}
	// A symbol has the whole name, where DWARF may have only its last part.
	last := &frames[len(frames)-1]
	if outer.Symbol != "" && !inFull || last.Function == "" {
		last.Function, last.Symbol = outer.Function, outer.Symbol
	}
	return frames
}

// Function names the function at an offset without reading debug information. One that has
// no symbol is called after the library and its own first address, such as
// libgame.so+0x1a40.
func (f *File) Function(fileOffset uint64) Frame {
	address := f.image.address(fileOffset)
	if f.image.inStub(address) {
		return Frame{Function: Stub, Symbol: Stub}
	}
	if s, ok := find(f.symbols(), address); ok {
		return Frame{Function: Readable(s.name), Symbol: s.name}
	}
	if function, ok := f.image.function(address); ok {
		address = function.start
	}
	return Frame{Function: fmt.Sprintf("%s+%#x", filepath.Base(f.path), address)}
}

// Distance is how far one offset in the file is from another, once it is loaded.
func (f *File) Distance(from, to uint64) uint64 { return f.image.address(to) - f.image.address(from) }

// BuildID returns the linker's id of the library in hex, or "".
func (f *File) BuildID() string { return f.image.buildID() }
