package symbols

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
	// Saves says that the caller's frame pointer is no longer in its register, but
	// Saved bytes from the caller's stack pointer.
	Saves bool
	Saved int64
	// Depth is how far the instruction is into its function.
	Depth uint64
}

// wordSize is the bytes in an address. Only 64-bit libraries are loaded.
const wordSize = 8

// Unwind returns the rule at an offset in the file. That is the start of an instruction
// if a thread was interrupted there, and otherwise lies within a call.
func (f *File) Unwind(fileOffset uint64, interrupted bool) Rule {
	return f.image.rule(f.image.address(fileOffset), interrupted)
}
