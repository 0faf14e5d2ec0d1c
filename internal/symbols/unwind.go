package symbols

import "debug/elf"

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
		return Rule{Base: StackPointer, Offset: 8}
	}
	entry, ok := find(f.callFrames().entries, address)
	if !ok {
		return Rule{}
	}
	depth := address - entry.start
	rule := entry.common.run(entry.program, entry.common.run(entry.common.program, Rule{}, depth), depth)
	rule.Depth = depth
	return rule
}

// run follows DWARF's call frame instructions, from a function's start to so
// many bytes into it.
func (e *commonEntry) run(program []byte, initial Rule, depth uint64) Rule {
	var (
		c          = cursor{data: program}
		rule       = initial
		remembered []Rule
	)
	save := func(register uint64, offset int64) {
		if register == rbp {
			rule.Saved = offset
		}
	}
	base := func(register uint64) {
		rule.Base = map[uint64]Base{rsp: StackPointer, rbp: FramePointer}[register]
	}
	for at := uint64(0); len(c.data) > 0 && at <= depth; {
		op := c.fixed(1)
		operand := op & 0x3f
		if op >= 0x40 {
			op -= operand
		}
		switch op {
		case 0x00: // nop
		case 0x40: // advance_loc
			at += operand * e.codeUnit
		case 0x02, 0x03, 0x04: // advance_loc1, 2 and 4
			at += c.fixed(1<<(op-2)) * e.codeUnit
		case 0x80: // offset
			save(operand, int64(c.unsigned())*e.dataUnit)
		case 0x05: // offset_extended
			save(c.unsigned(), int64(c.unsigned())*e.dataUnit)
		case 0x11: // offset_extended_sf
			save(c.unsigned(), c.signed()*e.dataUnit)
		case 0xc0: // restore
			save(operand, initial.Saved)
		case 0x06, 0x08: // restore_extended, same_value
			save(c.unsigned(), initial.Saved)
		case 0x07: // undefined
			if c.unsigned() == rip {
				return Rule{Base: Outermost}
			}
		case 0x0a: // remember_state
			remembered = append(remembered, rule)
		case 0x0b: // restore_state
			if n := len(remembered) - 1; n >= 0 {
				rule, remembered = remembered[n], remembered[:n]
			}
		case 0x0c: // def_cfa
			base(c.unsigned())
			rule.Offset = int64(c.unsigned())
		case 0x12: // def_cfa_sf
			base(c.unsigned())
			rule.Offset = c.signed() * e.dataUnit
		case 0x0d: // def_cfa_register
			base(c.unsigned())
		case 0x0e: // def_cfa_offset
			rule.Offset = int64(c.unsigned())
		case 0x13: // def_cfa_offset_sf
			rule.Offset = c.signed() * e.dataUnit
		case 0x0f: // def_cfa_expression
			c.take(c.unsigned())
			rule.Base = Unknown
		case 0x10, 0x16: // expression, val_expression
			c.unsigned()
			c.take(c.unsigned())
		case 0x09, 0x14, 0x15: // register, val_offset, val_offset_sf
			c.unsigned()
			c.unsigned()
		case 0x2e: // GNU_args_size
			c.unsigned()
		default:
			return Rule{}
		}
	}
	return rule
}
