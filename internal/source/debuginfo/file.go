// Package debuginfo names a native game's data from its file, ELF or PE: its writable
// variables, what it imports, and the fields of its types. Names come from symbols and
// DWARF. Without those there is less to tell, and nothing fails.
//
// An address is counted from the base at which the file is loaded.
package debuginfo

import (
	"bytes"
	"debug/dwarf"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

// File is a library or an executable. It is not safe for concurrent use.
type File struct {
	image
	path  string
	index func() *index // read when first needed
}

// image is what differs between the formats.
type image struct {
	sections  []Section
	symbols   []Variable // in any order
	functions []string   // as the linker has them
	imports   []string
	constants func() []byte
	exports   map[string]uint64
	// base is what the addresses in the debug information count from.
	base uint64
	// threadBytes is the size of each thread's own variables.
	threadBytes int
	// dwarfBytes is the size of the debug information, and 0 without any.
	dwarfBytes uint64
	// dwarf reads it, and its table of addresses.
	dwarf func() (_ *dwarf.Data, addresses []byte, _ error)
	files []io.Closer
}

// Section is a stretch of memory that the game's code can write to.
type Section struct {
	Name    string
	Address uint64
	Size    int
}

func (s Section) holds(address uint64, size int) bool {
	return address >= s.Address && address-s.Address < uint64(s.Size) && size <= s.Size-int(address-s.Address)
}

// Open reads a file's headers and symbols.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, image: image{exports: map[string]uint64{}, files: []io.Closer{file}}}
	var magic [4]byte
	_, _ = file.ReadAt(magic[:], 0) // a short file is of neither format
	switch {
	case string(magic[:]) == "\x7fELF":
		err = f.readELF(path, file)
	case string(magic[:2]) == "MZ":
		err = f.readPE(path, file)
	default:
		err = errFormat
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, name := range f.imports {
		f.imports[i] = readable(name)
	}
	slices.Sort(f.imports)
	f.imports, f.index = slices.Compact(f.imports), sync.OnceValue(f.readIndex)
	return f, nil
}

// Close releases the file. The variables and types that it gave stay valid.
func (f *File) Close() {
	for _, file := range f.files {
		file.Close()
	}
}

// Sections lists where the writable variables are. It leaves out the loader's own tables.
func (f *File) Sections() []Section { return f.sections }

// ThreadBytes is the size of each thread's own variables. It is 0 for a PE file.
func (f *File) ThreadBytes() int { return f.threadBytes }

// Imports lists the symbols that the file takes from other libraries, demangled and sorted.
func (f *File) Imports() []string { return f.imports }

// Mentions reports whether a text is among the file's constants.
func (f *File) Mentions(text string) bool { return bytes.Contains(f.constants(), []byte(text)) }

// Defines reports whether the file has the symbol of a function, named with its scopes.
func (f *File) Defines(function string) bool {
	own := function[strings.LastIndex(function, ":")+1:]
	// Rust's newer symbols put a method's type in angle brackets.
	plain := strings.NewReplacer("<", "", ">", "")
	return slices.ContainsFunc(f.functions, func(symbol string) bool {
		return strings.Contains(symbol, own) && plain.Replace(readable(symbol)) == function
	})
}

// Exported returns the address of an exported symbol. Where that is in a process gives
// the base there.
func (f *File) Exported(name string) (address uint64, ok bool) {
	address, ok = f.exports[name]
	return address, ok
}
