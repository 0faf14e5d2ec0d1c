package symbols

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/machine/debugfile"
)

var le = binary.LittleEndian

// peImage is a DLL. Its addresses are offsets from its base. All but its headers
// are read when first needed.
type peImage struct {
	path     string
	pe       *pe.File
	header   *pe.OptionalHeader64
	sections map[*pe.Section][]byte
	exports  func() map[string]uint64
	unwinds  func() []unwindEntry
	source   *source  // from DWARF, as MinGW writes it
	debug    *pe.File // a separate file with that, or nil
	pdb      *pdb     // as MSVC and clang write it, or nil
}

func readPE(path string, contents io.ReaderAt) (image, error) {
	file, err := pe.NewFile(contents)
	if err != nil {
		return nil, err
	}
	header, ok := file.OptionalHeader.(*pe.OptionalHeader64)
	if !ok {
		return nil, errors.New("it is not a 64-bit DLL")
	}
	f := &peImage{path: path, pe: file, header: header, sections: map[*pe.Section][]byte{}}
	f.exports, f.unwinds = sync.OnceValue(f.readExports), sync.OnceValue(f.readUnwinds)
	return f, nil
}

func (f *peImage) Close() error {
	if f.pdb != nil {
		f.pdb.close()
	}
	if f.debug == nil {
		return nil
	}
	return f.debug.Close()
}

func (*peImage) address(offset uint64) uint64 { return offset }

// from returns the bytes from an address to the end of its section.
func (f *peImage) from(address uint64) []byte {
	for _, s := range f.pe.Sections {
		if at := address - uint64(s.VirtualAddress); at < uint64(min(s.Size, s.VirtualSize)) {
			if _, read := f.sections[s]; !read {
				f.sections[s], _ = s.Data() // a damaged one reads as empty
			}
			return f.sections[s][min(at, uint64(len(f.sections[s]))):]
		}
	}
	return nil
}

// list decodes up to count values from an address.
func list[T uint16 | uint32 | runtimeFunction](f *peImage, address, count uint32) []T {
	data := f.from(uint64(address))
	values := make([]T, min(int(count), len(data)/binary.Size(*new(T))))
	_, _ = binary.Decode(data, le, values) // they were made to fit
	return values
}

func (f *peImage) section(name string) []byte {
	if s := f.pe.Section(name); s != nil {
		return f.from(uint64(s.VirtualAddress))
	}
	return nil
}

func (f *peImage) readExports() map[string]uint64 {
	directory := f.header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]
	var table struct {
		_                          [20]byte
		FunctionCount, NameCount   uint32
		Functions, Names, Ordinals uint32
	}
	if _, err := binary.Decode(f.from(uint64(directory.VirtualAddress)), le, &table); err != nil {
		return nil
	}
	exports := map[string]uint64{}
	functions, names := list[uint32](f, table.Functions, table.FunctionCount), list[uint32](f, table.Names, table.NameCount)
	for i, ordinal := range list[uint16](f, table.Ordinals, uint32(len(names))) {
		// An address inside the directory is that of a text, which forwards to another DLL.
		if int(ordinal) < len(functions) && functions[ordinal]-directory.VirtualAddress >= directory.Size {
			name, _, _ := bytes.Cut(f.from(uint64(names[i])), []byte{0})
			exports[string(name)] = f.beyondJump(uint64(functions[ordinal]))
		}
	}
	return exports
}

// The instructions of a linker's stubs.
const jump, jumpBySlot = "\xe9", "\xff\x25"

func (f *peImage) inStub(address uint64) bool {
	if _, unwound := find(f.unwinds(), address); unwound || f.pe.Machine != pe.IMAGE_FILE_MACHINE_AMD64 {
		return false
	}
	code := f.from(address)
	if bytes.HasPrefix(code, []byte(jumpBySlot)) {
		return true
	}
	// Incremental linking makes a table of jumps. One alone is a function's own.
	const size = 5
	return bytes.HasPrefix(code, []byte(jump)) && (bytes.HasPrefix(f.from(address+size), []byte(jump)) || bytes.HasPrefix(f.from(address-size), []byte(jump)))
}

// beyondJump follows a stub that stays inside the DLL.
func (f *peImage) beyondJump(address uint64) uint64 {
	if code := f.from(address); len(code) >= 5 && code[0] == jump[0] && f.inStub(address) {
		return address + 5 + uint64(int32(le.Uint32(code[1:])))
	}
	return address
}

func (f *peImage) exported(name string) (offset uint64, ok bool) {
	offset, ok = f.exports()[name]
	return offset, ok
}

// imported is not needed: a DLL of the system's exports a function under the name
// by which it is imported.
func (*peImage) imported(uint64) string { return "" }

func (f *peImage) constants() []byte { return f.section(".rdata") }

func (*peImage) buildID() string { return "" }

// symbols also finds the debug file, and is called before lookup. A symbol has no size
// here, so it ends with its function or at the next one.
func (f *peImage) symbols() (symbols []symbol) {
	f.debug = debugfile.OpenPE(f.path, f.pe)
	const functionType = 0x20
	table := cmp.Or(f.debug, f.pe)
	for _, s := range table.Symbols {
		if s.Type == functionType && 0 < s.SectionNumber && int(s.SectionNumber) <= len(table.Sections) {
			symbols = append(symbols, symbol{span{start: uint64(table.Sections[s.SectionNumber-1].VirtualAddress + s.Value)}, s.Name})
		}
	}
	for name, address := range f.exports() {
		symbols = append(symbols, symbol{span{start: address}, name})
	}
	slices.SortFunc(symbols, func(a, b symbol) int { return cmp.Or(byStart(a, b), strings.Compare(a.name, b.name)) })
	for i, s := range symbols { // find takes the last that starts before an address
		if function, ok := f.function(s.start); ok {
			symbols[i].end = function.end
		}
	}
	return symbols
}

// lookup tries both kinds of debug information, since clang may link a runtime that has
// DWARF into a game that has a PDB. The symbols beside a PDB are only decorated exports.
func (f *peImage) lookup(address uint64) (frames []Frame, inFull bool) {
	if f.source == nil {
		f.source = readSource(cmp.Or(f.debug, f.pe).DWARF())
		if f.header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DEBUG].Size > 0 {
			f.pdb = openPDB(f.path, f.header.ImageBase)
		}
	}
	if frames = f.source.lookup(f.header.ImageBase + address); frames == nil && f.pdb != nil {
		frames, inFull = f.pdb.lookup(f.header.ImageBase+address), true
		qualifyLambdas(frames)
	}
	for i, frame := range frames {
		if frame.File != "" {
			frames[i].File = oneSpelling(withSlashes(frame.File))
		}
	}
	return frames, inFull
}
