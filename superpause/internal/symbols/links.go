package symbols

import (
	"debug/elf"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// Exported returns the offset in the file of a function that the library exports.
func (f *File) Exported(name string) (fileOffset uint64, ok bool) {
	exported, _ := f.elf.DynamicSymbols()
	for _, s := range exported {
		if s.Name == name && s.Section != elf.SHN_UNDEF && int(s.Section) < len(f.elf.Sections) {
			section := f.elf.Sections[s.Section]
			return s.Value - section.Addr + section.Offset, true
		}
	}
	return 0, false
}

// Imported names the function whose address the loader puts into a slot, which lies
// so many bytes beyond the instruction at an offset. It returns "" for no such slot.
func (f *File) Imported(fileOffset, distance uint64) string {
	if f.imports == nil {
		f.imports = map[uint64]string{}
		names, _ := f.elf.DynamicSymbols()
		for _, section := range []string{".rela.plt", ".rela.dyn"} {
			data := contents(f.elf, section)
			slots := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
			_, _ = binary.Decode(data, f.elf.ByteOrder, slots) // they were made to fit
			for _, slot := range slots {
				if i := int(elf.R_SYM64(slot.Info)); 0 < i && i <= len(names) {
					f.imports[slot.Off] = readable(names[i-1].Name)
				}
			}
		}
	}
	return f.imports[f.address(fileOffset)+distance]
}

var fetchedCrate = regexp.MustCompile(`/registry/src/[^/]+/([\w-]+?)-\d+\.\d+\.\d+`)

// Crates lists the Rust crates from a registry that the library's panic messages
// name. They are there even without debug information.
func (f *File) Crates() (crates []string) {
	for _, match := range fetchedCrate.FindAllSubmatch(contents(f.elf, ".rodata"), -1) {
		crates = append(crates, strings.ReplaceAll(string(match[1]), "-", "_"))
	}
	slices.Sort(crates)
	return slices.Compact(crates)
}

// Extent says how far an offset is into its function, and how long that is. The
// size is 0 if the unwind tables do not say. Each of the linker's stubs counts as
// no function.
func (f *File) Extent(fileOffset uint64) (depth, size uint64) {
	address := f.address(fileOffset)
	if entry, ok := find(f.callFrames(), address); ok && !f.inStub(address) {
		return address - entry.start, entry.end - entry.start
	}
	return 0, 0
}

// InStub reports whether an offset is in the linker's jumps to other libraries.
func (f *File) InStub(fileOffset uint64) bool { return f.inStub(f.address(fileOffset)) }
