package symbols

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"
)

// Base is the register from which a frame is found.
type Base uint8

// The bases.
const (
	Unknown Base = iota
	StackPointer
	FramePointer
	Outermost // the thread's first function, which has no caller
)

// Rule says where an instruction's caller is, on x86-64. The caller's stack
// pointer is Base plus Offset, and the return address is the word below it.
type Rule struct {
	Base   Base
	Offset int64
	// Saved is where the caller's frame pointer is, from the caller's stack
	// pointer, or 0 if it is still in its register.
	Saved int64
	// Depth is how far the instruction is into its function.
	Depth uint64
}

// wordSize is the bytes in an address. Only 64-bit libraries are loaded.
const wordSize = 8

// DWARF's numbers for the registers of x86-64.
const (
	rbp = 6
	rsp = 7
	rip = 16
)

// Unwind returns the rule at an offset in the file.
func (f *File) Unwind(fileOffset uint64) Rule {
	address := f.address(fileOffset)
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
		rule.Saved = saved.Offset
	}
	return rule
}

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
