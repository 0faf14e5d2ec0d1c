package memory

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// The parts of a snapshot.
const (
	GlobalsPart = "globals"
	ArenaPart   = "arena"
)

// unsavedSection is where rbbench.h's RBBENCH_UNSAVED puts a variable.
const unsavedSection = "rbbench_unsaved"

// Range is some of a library's memory, by the addresses in its file, as its symbols have them.
type Range struct{ Address, Size uint64 }

// Ranges lists what the globals part begins with, in order and with no gaps between. The
// globals of the libraries that this one needs, and thread-local variables, follow.
func Ranges(library string) ([]Range, error) {
	file, err := elf.Open(library)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", library, err)
	}
	defer file.Close()
	if len(file.Sections) == 0 {
		return nil, fmt.Errorf("%s has no section headers to say where its variables are: use a copy that still has them", library)
	}
	var ranges []Range
	for _, s := range file.Sections {
		if holdsVariables(file, s) {
			ranges = append(ranges, Range{s.Addr, s.Size})
		}
	}
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Address, b.Address) })
	return ranges, nil
}

// loaderSections are how the names begin of sections that only the loader writes. With
// lazy binding or without RELRO they stay writable.
var loaderSections = []string{".got", ".plt", ".data.rel.ro", ".bss.rel.ro", ".ctors", ".dtors", ".jcr", ".eh_frame", ".gcc_except_table", ".tm_clone_table"}

func holdsVariables(file *elf.File, s *elf.Section) bool {
	const writable = elf.SHF_ALLOC | elf.SHF_WRITE
	switch {
	case s.Flags&(writable|elf.SHF_TLS) != writable, s.Size == 0, s.Name == unsavedSection:
		return false
	case s.Type != elf.SHT_PROGBITS && s.Type != elf.SHT_NOBITS:
		return false
	case slices.ContainsFunc(loaderSections, func(name string) bool { return strings.HasPrefix(s.Name, name) }):
		return false
	}
	return !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_GNU_RELRO && p.Vaddr <= s.Addr && s.Addr < p.Vaddr+p.Memsz
	})
}
