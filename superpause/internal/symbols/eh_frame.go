package symbols

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/rbbench/rbbench/internal/machine/debugfile"
)

// DWARF's numbers for the registers of x86-64.
const (
	rbp = 6
	rsp = 7
	rip = 16
)

func (f *elfImage) rule(address uint64, _ bool) Rule {
	if f.elf.Machine != elf.EM_X86_64 {
		return Rule{}
	}
	if f.inStub(address) {
		return Rule{Base: StackPointer, Offset: wordSize}
	}
	entry, ok := find(f.callFrames(), address)
	if !ok {
		return Rule{}
	}
	return entry.ruleAt(address)
}

// ruleAt follows the function's rules as far as an address. Damaged ones give
// an Unknown base.
func (e frameEntry) ruleAt(address uint64) Rule {
	defer func() { _ = recover() }() // the interpreter panics at some damage
	row, err := e.rules.EstablishFrame(address)
	if err != nil {
		return Rule{}
	}
	if returnTo, given := row.Regs[rip]; given && returnTo.Rule == frame.RuleUndefined {
		return Rule{Base: Outermost}
	}
	rule := Rule{Offset: row.CFA.Offset, Depth: address - e.start}
	if row.CFA.Rule == frame.RuleCFA {
		rule.Base = map[uint64]Base{rsp: StackPointer, rbp: FramePointer}[row.CFA.Reg]
	}
	if saved := row.Regs[rbp]; saved.Rule == frame.RuleOffset {
		rule.Saves, rule.Saved = true, saved.Offset
	}
	return rule
}

// frameEntry says how to unwind one function.
type frameEntry struct {
	span
	rules *frame.FrameDescriptionEntry
}

// readCallFrames indexes .eh_frame, which stripping leaves in place.
func (f *elfImage) readCallFrames() []frameEntry {
	section := f.elf.Section(".eh_frame")
	if section == nil {
		return nil
	}
	return parseCallFrames(debugfile.Contents(section), f.elf.ByteOrder, section.Addr)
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
