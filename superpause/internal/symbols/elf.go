package symbols

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/machine/debugfile"
)

// elfImage is a library of Linux. All but its headers are read when first needed.
type elfImage struct {
	path       string
	elf        *elf.File
	debug      *elf.File // a separate debug file, or nil
	source     *source
	imports    map[uint64]string // by the address of their slots
	callFrames func() []frameEntry
}

func readELF(path string, contents io.ReaderAt) (image, error) {
	e, err := elf.NewFile(contents)
	if err != nil {
		return nil, err
	}
	f := &elfImage{path: path, elf: e}
	f.callFrames = sync.OnceValue(f.readCallFrames)
	return f, nil
}

func (f *elfImage) Close() error {
	if f.debug == nil {
		return nil
	}
	return f.debug.Close()
}

func (f *elfImage) address(offset uint64) uint64 {
	for _, p := range f.elf.Progs {
		if p.Type == elf.PT_LOAD && (span{p.Off, p.Off + p.Filesz}).holds(offset) {
			return offset - p.Off + p.Vaddr
		}
	}
	return offset
}

// symbols also finds the debug file, and is called before lookup.
func (f *elfImage) symbols() (symbols []symbol) {
	f.debug = debugfile.OpenELF(f.path, f.elf)
	// Any of the tables may be missing. Exported names come first, so that they
	// win over their private aliases.
	all, _ := f.elf.DynamicSymbols()
	private, _ := cmp.Or(f.debug, f.elf).Symbols()
	for _, s := range append(all, private...) {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF && s.Size > 0 && s.Name != "" {
			symbols = append(symbols, symbol{span{s.Value, s.Value + s.Size}, s.Name})
		}
	}
	return symbols
}

func (f *elfImage) lookup(address uint64) (_ []Frame, inFull bool) {
	if f.source == nil {
		f.source = readSource(cmp.Or(f.debug, f.elf).DWARF())
	}
	return f.source.lookup(address), false
}

func (f *elfImage) function(address uint64) (span, bool) {
	entry, ok := find(f.callFrames(), address)
	return entry.span, ok
}

func (f *elfImage) inStub(address uint64) bool {
	return slices.ContainsFunc(f.elf.Sections, func(s *elf.Section) bool {
		return strings.HasPrefix(s.Name, ".plt") && span{s.Addr, s.Addr + s.Size}.holds(address)
	})
}

func (f *elfImage) exported(name string) (fileOffset uint64, ok bool) {
	exported, _ := f.elf.DynamicSymbols()
	for _, s := range exported {
		if s.Name == name && s.Section != elf.SHN_UNDEF && int(s.Section) < len(f.elf.Sections) {
			section := f.elf.Sections[s.Section]
			return s.Value - section.Addr + section.Offset, true
		}
	}
	return 0, false
}

func (f *elfImage) imported(slot uint64) string {
	if f.imports == nil {
		f.imports = map[uint64]string{}
		names, _ := f.elf.DynamicSymbols()
		for _, section := range []string{".rela.plt", ".rela.dyn"} {
			data := debugfile.Contents(f.elf.Section(section))
			slots := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
			_, _ = binary.Decode(data, f.elf.ByteOrder, slots) // they were made to fit
			for _, s := range slots {
				if i := int(elf.R_SYM64(s.Info)); 0 < i && i <= len(names) {
					f.imports[s.Off] = Readable(names[i-1].Name)
				}
			}
		}
	}
	return f.imports[slot]
}

func (f *elfImage) buildID() string { return debugfile.BuildID(f.elf) }

func (f *elfImage) constants() []byte { return debugfile.Contents(f.elf.Section(".rodata")) }
