package symbols

import (
	"encoding/binary"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"
)

// frameEntry says how to unwind one function.
type frameEntry struct {
	span
	rules *frame.FrameDescriptionEntry
}

// readCallFrames indexes .eh_frame, which stripping leaves in place.
func (f *File) readCallFrames() []frameEntry {
	section := f.elf.Section(".eh_frame")
	if section == nil {
		return nil
	}
	return parseCallFrames(contents(f.elf, section.Name), f.elf.ByteOrder, section.Addr)
}

// parseCallFrames returns the entries by address, or none if the section is damaged.
func parseCallFrames(section []byte, order binary.ByteOrder, address uint64) []frameEntry {
	defer func() { _ = recover() }() // the parser panics at some damage
	parsed, _ := frame.Parse(section, order, 0, wordSize, address)
	entries := make([]frameEntry, len(parsed))
	for i, rules := range parsed {
		entries[i] = frameEntry{span{rules.Begin(), rules.End()}, rules}
	}
	slices.SortFunc(entries, byStart)
	return entries
}
