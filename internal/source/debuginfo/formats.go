package debuginfo

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/machine/debugfile"
)

var errFormat = errors.New("names can be read only from a 64-bit ELF or PE file")

func (m *image) readELF(path string, contents io.ReaderAt) error {
	e, err := elf.NewFile(contents)
	if err != nil {
		return err
	}
	if e.Class != elf.ELFCLASS64 || e.Data != elf.ELFDATA2LSB {
		return errFormat
	}
	var sealed Section // by the loader, once it has filled in the addresses there
	for _, p := range e.Progs {
		switch p.Type {
		case elf.PT_GNU_RELRO:
			sealed = Section{Address: p.Vaddr, Size: int(p.Memsz)}
		case elf.PT_TLS:
			m.threadBytes = int(p.Memsz)
		}
	}
	for _, s := range e.Sections {
		writable := s.Flags&(elf.SHF_ALLOC|elf.SHF_WRITE|elf.SHF_TLS) == elf.SHF_ALLOC|elf.SHF_WRITE
		loaders := strings.HasPrefix(s.Name, ".got") || strings.HasPrefix(s.Name, ".data.rel.ro") || sealed.holds(s.Addr, 1)
		if writable && !loaders && int(s.Size) > 0 && (s.Type == elf.SHT_PROGBITS || s.Type == elf.SHT_NOBITS) {
			m.sections = append(m.sections, Section{s.Name, s.Addr, int(s.Size)})
		}
	}

	m.constants = func() []byte { return debugfile.Contents(e.Section(".rodata")) }

	debug := e
	if separate := debugfile.OpenELF(path, e); separate != nil {
		debug, m.files = separate, append(m.files, separate)
	}
	public, _ := e.DynamicSymbols() // either table may be missing
	private, _ := debug.Symbols()
	for i, s := range slices.Concat(public, private) {
		kind, defined := elf.ST_TYPE(s.Info), s.Section != elf.SHN_UNDEF
		if i < len(public) && defined {
			m.exports[s.Name] = s.Value
		} else if i < len(public) {
			m.imports = append(m.imports, s.Name)
		}
		if defined && kind == elf.STT_FUNC {
			m.functions = append(m.functions, s.Name)
		} else if defined && (kind == elf.STT_OBJECT || kind == elf.STT_TLS) {
			m.symbols = append(m.symbols, Variable{Name: s.Name, Address: s.Value, Size: int(s.Size), ThreadLocal: kind == elf.STT_TLS})
		}
	}
	if info := debug.Section(".debug_info"); info != nil {
		m.dwarfBytes = info.Size
		m.dwarf = func() (*dwarf.Data, []byte, error) {
			d, err := debug.DWARF()
			return d, debugfile.Contents(debug.Section(".debug_addr")), err
		}
	}
	return nil
}

func (m *image) readPE(path string, contents io.ReaderAt) error {
	p, err := pe.NewFile(contents)
	if err != nil {
		return err
	}
	header, ok := p.OptionalHeader.(*pe.OptionalHeader64)
	if !ok {
		return errFormat
	}
	m.base, m.constants = header.ImageBase, func() []byte { return debugfile.Contents(p.Section(".rdata")) }
	for _, s := range p.Sections {
		if s.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0 && s.VirtualSize > 0 && !slices.Contains([]string{".idata", ".didat", ".CRT", ".tls"}, s.Name) {
			m.sections = append(m.sections, Section{s.Name, uint64(s.VirtualAddress), int(s.VirtualSize)})
		}
	}
	imported, _ := p.ImportedSymbols() // a damaged table has none
	for _, name := range imported {
		name, _, _ = strings.Cut(name, ":") // the DLL's follows
		m.imports = append(m.imports, name)
	}
	m.readPEExports(p, header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT])

	debug := p
	if separate := debugfile.OpenPE(path, p); separate != nil {
		debug, m.files = separate, append(m.files, separate)
	}
	m.readPESymbols(debug)
	if info := debug.Section(".debug_info"); info != nil {
		m.dwarfBytes = uint64(info.VirtualSize)
		m.dwarf = func() (*dwarf.Data, []byte, error) {
			d, err := debug.DWARF()
			return d, debugfile.Contents(debug.Section(".debug_addr")), err
		}
	}
	return nil
}

// readPESymbols gives each symbol all up to the next, as they have no sizes. One that is
// named after its section begins an object file's share of it.
func (m *image) readPESymbols(p *pe.File) {
	var starts []uint64
	for _, s := range p.Symbols {
		if s.SectionNumber < 1 || int(s.SectionNumber) > len(p.Sections) {
			continue
		}
		in := p.Sections[s.SectionNumber-1]
		address := uint64(in.VirtualAddress + s.Value)
		starts = append(starts, address, uint64(in.VirtualAddress+in.VirtualSize))
		if in.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0 {
			m.functions = append(m.functions, s.Name)
		} else if linkers := strings.HasSuffix(s.Name, "_start__") || strings.HasSuffix(s.Name, "_end__"); !linkers && !strings.HasPrefix(s.Name, ".") {
			m.symbols = append(m.symbols, Variable{Name: s.Name, Address: address})
		}
	}
	slices.Sort(starts)
	for i, s := range m.symbols {
		if next, _ := slices.BinarySearch(starts, s.Address+1); next < len(starts) {
			m.symbols[i].Size = int(starts[next] - s.Address)
		}
	}
}

func (m *image) readPEExports(p *pe.File, directory pe.DataDirectory) {
	var section []byte
	var start uint32
	for _, s := range p.Sections {
		if directory.Size > 0 && directory.VirtualAddress-s.VirtualAddress < s.VirtualSize {
			section, start = debugfile.Contents(s), s.VirtualAddress
		}
	}
	from := func(address uint32) []byte { return section[min(int(address-start), len(section)):] }
	word := func(address uint32) uint32 {
		var b [4]byte
		copy(b[:], from(address))
		return binary.LittleEndian.Uint32(b[:])
	}
	// These are the last four words of an IMAGE_EXPORT_DIRECTORY.
	at := directory.VirtualAddress
	count, addresses, names, ordinals := word(at+24), word(at+28), word(at+32), word(at+36)
	for i := range min(count, uint32(len(section)/4)) {
		name, _, _ := bytes.Cut(from(word(names+4*i)), []byte{0})
		m.exports[string(name)] = uint64(word(addresses + 4*(word(ordinals+2*i)&0xffff)))
	}
}
