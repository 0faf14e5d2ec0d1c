package symbols

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"slices"
	"sort"
)

// This file reads the tables that Microsoft's "x64 exception handling" describes.

// runtimeFunction is a row of .pdata. Info is the address of its UNWIND_INFO.
type runtimeFunction struct{ Begin, End, Info uint32 }

// unwindEntry is a function or, where MSVC has split one, a piece of it.
type unwindEntry struct {
	span
	info uint32
}

// unwindInfo lists what a prologue does, last step first.
type unwindInfo struct {
	frameRegister byte
	frameOffset   int64
	codes         []byte           // two bytes to a slot
	parent        *runtimeFunction // whose prologue came before, or nil
}

// The steps of a prologue.
const (
	pushRegister, allocateLarge, allocateSmall, setFrameRegister = 0, 1, 2, 3
	saveRegister, saveRegisterFar                                = 4, 5
	saveVector, saveVectorFar, pushMachineFrame                  = 8, 9, 10
)

const (
	// windowsRBP is the number of that register in these tables and in instructions.
	windowsRBP = 5
	// maxParents is more than real pieces have. A damaged chain may loop.
	maxParents = 32
	// functionAlignment is where MSVC and clang start a function.
	functionAlignment = 16
)

func (f *peImage) readUnwinds() (entries []unwindEntry) {
	if f.pe.Machine != pe.IMAGE_FILE_MACHINE_AMD64 {
		return nil
	}
	table := f.header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION]
	for _, row := range list[runtimeFunction](f, table.VirtualAddress, table.Size/uint32(binary.Size(runtimeFunction{}))) {
		entries = append(entries, unwindEntry{span{uint64(row.Begin), uint64(row.End)}, row.Info})
	}
	slices.SortFunc(entries, byStart)
	return entries
}

func (f *peImage) unwindInfo(address uint32) (info unwindInfo, ok bool) {
	const header, chained = 4, 4 << 3
	data := f.from(uint64(address))
	if len(data) < header || len(data) < header+2*int(data[2]) {
		return info, false
	}
	slots := uint32(data[2])
	info = unwindInfo{frameRegister: data[3] & 15, frameOffset: 16 * int64(data[3]>>4), codes: data[header:][:2*slots]}
	if parent := list[runtimeFunction](f, address+header+2*(slots+slots%2), 1); data[0]&chained != 0 && len(parent) == 1 {
		info.parent = &parent[0]
	}
	return info, true
}

// firstPiece returns the start of the function that an entry is a piece of.
func (f *peImage) firstPiece(entry unwindEntry) uint64 {
	start, address := entry.start, entry.info
	for range maxParents {
		info, _ := f.unwindInfo(address)
		if info.parent == nil {
			break
		}
		start, address = uint64(info.parent.Begin), info.parent.Info
	}
	return start
}

// function gives a function's first piece, with those that follow on from it.
func (f *peImage) function(address uint64) (span, bool) {
	entry, ok := find(f.unwinds(), address)
	if !ok {
		return f.leaf(address)
	}
	start := f.firstPiece(entry)
	whole := span{start, start}
	for {
		next, ok := find(f.unwinds(), whole.end)
		if !ok || f.firstPiece(next) != start {
			return whole, whole.end > start
		}
		whole.end = next.end
	}
}

// leaf finds a function that uses no stack, for which MSVC and clang write no entry.
// It lies between entries, or between the int3s that linkers pad with.
func (f *peImage) leaf(address uint64) (span, bool) {
	code, entries := f.from(address), f.unwinds()
	if len(code) == 0 {
		return span{}, false
	}
	gap := span{0, address + uint64(len(code))}
	next := sort.Search(len(entries), func(i int) bool { return entries[i].start > address })
	if next > 0 {
		gap.start = entries[next-1].end
	}
	if next < len(entries) {
		gap.end = min(gap.end, entries[next].start)
	}
	follows := func(at uint64) bool { // straight on from code of the same function
		before := f.from(at - 1)
		return gap.start+functionAlignment <= at && at < gap.end && len(before) > 0 && before[0] != 0xcc
	}
	start := address / functionAlignment * functionAlignment
	end := start + functionAlignment
	for follows(start) {
		start -= functionAlignment
	}
	for follows(end) {
		end += functionAlignment
	}
	return span{max(start, gap.start), min(end, gap.end)}, true
}

func (f *peImage) rule(address uint64, interrupted bool) Rule {
	entry, ok := find(f.unwinds(), address)
	switch {
	case f.pe.Machine != pe.IMAGE_FILE_MACHINE_AMD64:
		return Rule{}
	case !ok:
		return Rule{Base: StackPointer, Offset: wordSize}
	case entry.start == f.exports()["BaseThreadInitThunk"] || entry.start == f.exports()["RtlUserThreadStart"]:
		return Rule{Base: Outermost}
	}
	rule, ok := epilogueRule(f.from(address))
	if !ok || !interrupted {
		rule = f.prologueRule(entry, address)
	}
	if rule.Base != Unknown {
		rule.Depth = address - f.firstPiece(entry)
	}
	return rule
}

// prologueRule undoes the steps of the prologue that were taken by an address.
func (f *peImage) prologueRule(entry unwindEntry, address uint64) Rule {
	u := undoing{Rule: Rule{Base: StackPointer}}
	at, depth := entry.info, address-entry.start
	for range maxParents {
		info, ok := f.unwindInfo(at)
		if !ok || !u.undo(info, depth) {
			break
		}
		if info.parent == nil {
			return u.finish()
		}
		at, depth = info.parent.Info, ^uint64(0)
	}
	return Rule{}
}

// undoing is a rule in the making. Until finish, Offset is where the stack pointer
// has got to and Saved is from Base too.
type undoing struct {
	Rule
	frame   int64 // where the fixed part of the frame begins, from Base
	inFrame bool  // Saved is from there
}

func (u *undoing) finish() Rule {
	u.Offset += wordSize
	if u.inFrame {
		u.Saved += u.frame
	}
	if u.Saves {
		u.Saved -= u.Offset
	}
	return u.Rule
}

// undo fails for damage, and for a frame that a Rule cannot describe.
func (u *undoing) undo(info unwindInfo, depth uint64) bool {
	for codes := info.codes; len(codes) > 0; {
		end, step, detail := uint64(codes[0]), codes[1]&15, codes[1]>>4
		size := 2
		switch {
		case step == allocateLarge && detail == 0, step == saveRegister, step == saveVector:
			size = 4
		case step == allocateLarge, step == saveRegisterFar, step == saveVectorFar:
			size = 6
		}
		var amount int64
		switch {
		case size > len(codes):
			return false
		case size == 4:
			amount = wordSize * int64(le.Uint16(codes[2:]))
		case size == 6:
			amount = int64(le.Uint32(codes[2:]))
		}
		codes = codes[size:]
		switch {
		case end > depth:
		case step == pushRegister:
			u.pop(detail)
		case step == allocateLarge:
			u.Offset += amount
		case step == allocateSmall:
			u.Offset += wordSize * int64(detail+1)
		case step == setFrameRegister && info.frameRegister == windowsRBP:
			u.Base, u.Offset, u.frame = FramePointer, -info.frameOffset, -info.frameOffset
		case step == setFrameRegister || step == pushMachineFrame:
			return false
		case (step == saveRegister || step == saveRegisterFar) && detail == windowsRBP:
			u.Saves, u.Saved, u.inFrame = true, amount, true
		}
	}
	return true
}

func (u *undoing) pop(register byte) {
	if register == windowsRBP {
		u.Saves, u.Saved, u.inFrame = true, u.Offset, false
	}
	u.Offset += wordSize
}

// epilogueRule follows code that has freed its frame, and has only pops and a return
// or a tail call left. The tables say nothing of that.
func epilogueRule(code []byte) (_ Rule, ok bool) {
	const pop, highRegister = 0x58, 0x41
	u := undoing{Rule: Rule{Base: StackPointer}}
	for len(code) >= 2 {
		if code[0]&^7 == pop {
			u.pop(code[0] & 7)
			code = code[1:]
		} else if code[0] == highRegister && code[1]&^7 == pop {
			u.pop(8 + code[1]&7)
			code = code[2:]
		} else {
			break
		}
	}
	ends := []string{"\xc3", "\xf3\xc3", jumpBySlot, "\x48\xff\x25", "\x48\xff\xe0"}
	if u.Offset > 0 { // without a pop before it, such a jump is one within the function
		ends = append(ends, jump, "\xeb", "\x48\xff", "\x49\xff")
	}
	return u.finish(), slices.ContainsFunc(ends, func(end string) bool { return bytes.HasPrefix(code, []byte(end)) })
}
