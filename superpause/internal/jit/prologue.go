package jit

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// PrologueBytes is as far into a function as FrameRule looks.
const PrologueBytes = 96

// Instructions of x86-64, or their first bytes.
const (
	pushRBP         = 0x55
	lowerStackShort = "\x48\x83\xec"     // sub rsp, and one byte
	lowerStackLong  = "\x48\x81\xec"     // sub rsp, and four
	saveRBP         = "\x48\x89\x2c\x24" // mov [rsp], rbp
	saveRBPAt       = "\x48\x89\x6c\x24" // mov [rsp+one byte], rbp
	pointRBPShort   = "\x48\x8d\x6c\x24" // lea rbp, [rsp+one byte]
	pointRBPLong    = "\x48\x8d\xac\x24" // lea rbp, [rsp+four]
)

// enterFrame is push rbp and mov rbp, rsp, in its two encodings.
var enterFrame = []string{"\x55\x48\x89\xe5", "\x55\x48\x8b\xec"}

// FrameRule says how to find the caller of x86-64 code that has no tables, from the start
// of its function as far as that has run. The base is unknown if it shows no frame.
func FrameRule(ran []byte) symbols.Rule {
	const word, savedRegisters = 8, 32 // the bytes of the moves with which Mono saves them
	switch {
	case len(ran) == 0:
		return symbols.Rule{Base: symbols.StackPointer, Offset: word}
	case len(ran) == 1 && ran[0] == pushRBP:
		return symbols.Rule{Base: symbols.StackPointer, Offset: 2 * word}
	// .NET pushes other registers before it sets rbp, and V8 makes some checks first.
	case ran[0] == pushRBP || slices.ContainsFunc(enterFrame, func(code string) bool { return bytes.Contains(ran, []byte(code)) }):
		return symbols.Rule{Base: symbols.FramePointer, Offset: 2 * word, Saves: true, Saved: -2 * word}
	}
	// Mono mostly does without a frame pointer, and uses rbp as any other register.
	rule := symbols.Rule{Base: symbols.StackPointer, Offset: word}
	if rest, ok := bytes.CutPrefix(ran, []byte(lowerStackShort)); ok && len(rest) >= 1 {
		rule.Offset, ran = word+int64(rest[0]), rest[1:]
	} else if rest, ok := bytes.CutPrefix(ran, []byte(lowerStackLong)); ok && len(rest) >= 4 {
		rule.Offset, ran = word+int64(binary.LittleEndian.Uint32(rest)), rest[4:]
	} else {
		return symbols.Rule{}
	}
	ran = ran[:min(len(ran), savedRegisters)]
	if _, rest, ok := bytes.Cut(ran, []byte(saveRBPAt)); ok && len(rest) >= 1 {
		rule.Saves, rule.Saved = true, int64(rest[0])-rule.Offset
	} else if bytes.Contains(ran, []byte(saveRBP)) {
		rule.Saves, rule.Saved = true, -rule.Offset
	}
	return rule
}

// FrameHeight is how far above the stack pointer a .NET prologue puts the frame pointer.
func FrameHeight(prologue []byte) (height uint64, found bool) {
	for at := range prologue {
		if rest, ok := bytes.CutPrefix(prologue[at:], []byte(pointRBPShort)); ok && len(rest) >= 1 {
			return uint64(rest[0]), true
		}
		if rest, ok := bytes.CutPrefix(prologue[at:], []byte(pointRBPLong)); ok && len(rest) >= 4 {
			return uint64(binary.LittleEndian.Uint32(rest)), true
		}
	}
	return 0, false
}
